//! Cameras fixed to one head.

use nalgebra::{Point3, Vector3};
use serde::{Deserialize, Serialize};

use crate::finding::{Finding, OfEpisodes};
use crate::lens::{Lens, Pixel};
use crate::pose::Pose;
use crate::settings::SETTINGS;

/// For one camera, in seconds: how long after the first camera it exposes, and how long it takes from left to right
/// and from top to bottom.
pub type Timing = Vector3<f64>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    pub name: String,
    /// Width and height.
    pub size_px: [u32; 2],
    pub lens: Lens,
    pub head_from_camera: Pose,
}

impl Camera {
    /// The optical centre in the head's frame.
    pub fn centre(&self) -> Point3<f64> {
        self.head_from_camera.translation.vector.into()
    }

    /// The optical axis in the head's frame.
    pub fn axis(&self) -> Vector3<f64> {
        self.head_from_camera.rotation * Vector3::z()
    }

    /// Whether `pixel` lies at least `margin_px` inside the outermost pixel centres.
    #[inline]
    pub fn contains(&self, pixel: &Pixel, margin_px: f64) -> bool {
        (0..2).all(|axis| pixel[axis] >= margin_px && pixel[axis] <= f64::from(self.size_px[axis]) - 1.0 - margin_px)
    }

    /// The pixel of a point in the head's frame. It may lie outside the picture.
    #[inline]
    pub fn project(&self, in_head: &Point3<f64>) -> Option<Pixel> {
        self.lens.project(&self.head_from_camera.inverse_transform_point(in_head).coords)
    }

    /// The pixel of a point in the head's frame, if it lies in the picture.
    pub fn sees(&self, in_head: &Point3<f64>) -> Option<Pixel> {
        self.project(in_head).filter(|pixel| self.contains(pixel, 0.0))
    }

    /// The unit direction of `pixel` in the head's frame.
    pub fn direction(&self, pixel: &Pixel) -> Option<Vector3<f64>> {
        Some(self.head_from_camera.rotation * self.lens.unproject(pixel)?)
    }

    /// What a [`Timing`] is multiplied by to give the delay of a direction in the camera's frame.
    pub fn timing_terms(&self, bearing: &Vector3<f64>) -> Option<Vector3<f64>> {
        let pixel = self.lens.project(bearing)?;
        let [across, down] = [0, 1].map(|axis| (pixel[axis] + 0.5) / f64::from(self.size_px[axis]) - 0.5);
        Some(Vector3::new(1.0, across, down))
    }

    /// The same camera with its picture resampled to `size_px`.
    pub fn resized(&self, size_px: [u32; 2]) -> Self {
        let scale = [0, 1].map(|axis| f64::from(size_px[axis]) / f64::from(self.size_px[axis]));
        Self { size_px, lens: self.lens.scaled(scale), ..self.clone() }
    }

    /// The solid angle, in steradians, that both cameras see of a distant scene.
    pub fn shared_view_sr(&self, other: &Camera) -> f64 {
        const DIRECTIONS: usize = 2000;
        const FAR_M: f64 = 1e3;
        let far_points = spread_directions(DIRECTIONS).map(|direction| Point3::from(direction * FAR_M));
        let both = far_points.filter(|point| self.sees(point).is_some() && other.sees(point).is_some()).count();
        4.0 * std::f64::consts::PI * both as f64 / DIRECTIONS as f64
    }
}

/// `count` unit vectors spread evenly over the sphere, on a Fibonacci spiral.
pub fn spread_directions(count: usize) -> impl Iterator<Item = Vector3<f64>> {
    let golden_angle = std::f64::consts::PI * (3.0 - 5f64.sqrt());
    (0..count).map(move |index| {
        let z = 1.0 - (2 * index + 1) as f64 / count as f64;
        let (sine, cosine) = (golden_angle * index as f64).sin_cos();
        Vector3::new(cosine * (1.0 - z * z).sqrt(), sine * (1.0 - z * z).sqrt(), z)
    })
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rig {
    pub cameras: Vec<Camera>,
}

impl Rig {
    /// The camera that a user asked for by its number.
    pub fn camera(&self, index: usize) -> Result<&Camera, Finding> {
        let last = self.cameras.len().saturating_sub(1);
        self.cameras.get(index).ok_or_else(|| OfEpisodes::NoSuchCamera { camera: index, last }.finding())
    }

    /// MID: the camera that shares most view with the others, the first of them in a tie.
    pub fn middle(&self) -> usize {
        let shared: Vec<f64> =
            (0..self.cameras.len()).map(|camera| self.neighbours(camera).iter().map(|(_, sr)| sr).sum()).collect();
        let most = shared.iter().copied().fold(0.0, f64::max);
        shared.iter().position(|&sr| sr >= most * SETTINGS.view_tie).unwrap_or(0)
    }

    /// The other cameras that share view with `camera`, and how many steradians; the most first.
    pub fn neighbours(&self, camera: usize) -> Vec<(usize, f64)> {
        let mut found: Vec<(usize, f64)> = (0..self.cameras.len())
            .filter(|&other| other != camera)
            .map(|other| (other, self.cameras[camera].shared_view_sr(&self.cameras[other])))
            .filter(|&(_, sr)| sr > 0.0)
            .collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found
    }

    /// The mean of the optical centres, in the head's frame.
    pub fn centre(&self) -> Point3<f64> {
        (self.cameras.iter().map(|camera| camera.centre().coords).sum::<Vector3<f64>>() / self.cameras.len() as f64)
            .into()
    }

    /// Where the wearer faces, in the head's frame: the mean of the optical axes, or the first of them on
    /// a rig that looks all round.
    pub fn forward(&self) -> Vector3<f64> {
        let sum: Vector3<f64> = self.cameras.iter().map(Camera::axis).sum();
        sum.try_normalize(SETTINGS.min_forward).or(self.cameras.first().map(Camera::axis)).unwrap_or(Vector3::z())
    }
}
