//! How the world reaches a pane: through a real lens and then a matrix, or through the matrix alone.

use nalgebra::{Matrix4, Point2};
use shared::lens::Lens;
use shared::pose::Pose;

use crate::Point;

const NEAR_M: f64 = 0.02;
const FAR_M: f64 = 200.0;
/// So far behind the far plane that nothing shows of a triangle with a corner there.
const NOWHERE: [f32; 3] = [0.0, 0.0, 1e9];

/// A *place* is what the graphics card is given: a pixel and its range if there is a lens, else a point of the world.
pub struct Optics<'a> {
    pub clip_from_place: Matrix4<f32>,
    pub eye: Point,
    pub size_px: [f64; 2],
    lens: Option<(&'a Lens, Pose)>,
}

impl<'a> Optics<'a> {
    /// The eye has a camera's axes, and looks through the middle of the pane.
    pub fn pinhole(world_from_eye: &Pose, focal_px: f64, size_px: [f64; 2]) -> Self {
        let mut clip_from_eye = Matrix4::zeros();
        clip_from_eye.m11 = 2.0 * focal_px / size_px[0];
        clip_from_eye.m22 = -2.0 * focal_px / size_px[1];
        clip_from_eye.m33 = (FAR_M + NEAR_M) / (FAR_M - NEAR_M);
        clip_from_eye.m34 = -2.0 * FAR_M * NEAR_M / (FAR_M - NEAR_M);
        clip_from_eye.m43 = 1.0;
        let clip_from_place = (clip_from_eye * world_from_eye.inverse().to_matrix()).cast();
        Self { clip_from_place, eye: world_from_eye.translation.vector.cast().into(), size_px, lens: None }
    }

    /// `clip_from_pixel` leaves z alone.
    pub fn through(lens: &'a Lens, world_from_camera: &Pose, clip_from_pixel: Matrix4<f64>, size_px: [f64; 2]) -> Self {
        let clip_from_place = clip_from_pixel.prepend_nonuniform_scaling(&[1.0, 1.0, 1.0 / FAR_M].into()).cast();
        let eye = world_from_camera.translation.vector.cast().into();
        Self { clip_from_place, eye, size_px, lens: Some((lens, world_from_camera.inverse())) }
    }

    #[inline]
    pub fn place(&self, world: &Point) -> Option<[f32; 3]> {
        let Some((lens, camera_from_world)) = &self.lens else { return Some((*world).into()) };
        let ray = (camera_from_world * world.cast::<f64>()).coords;
        lens.project(&ray).map(|pixel| [pixel.x as f32, pixel.y as f32, ray.norm() as f32])
    }

    pub fn places(&self, vertices: &[[f32; 3]]) -> Vec<[f32; 3]> {
        vertices.iter().map(|&vertex| self.place(&vertex.into()).unwrap_or(NOWHERE)).collect()
    }

    /// From the pane's corner.
    pub fn pane_px(&self, world: &Point) -> Option<Point2<f64>> {
        let clip = (self.clip_from_place * Point::from(self.place(world)?).to_homogeneous()).cast::<f64>();
        let [width, height] = self.size_px;
        (clip.w > NEAR_M)
            .then(|| Point2::new((1.0 + clip.x / clip.w) * width / 2.0, (1.0 - clip.y / clip.w) * height / 2.0))
    }
}
