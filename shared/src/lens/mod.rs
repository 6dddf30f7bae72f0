//! Projection between rays and pixels, past 90° off axis where the model allows.

mod models;
#[cfg(test)]
mod tests;

use nalgebra::{Matrix2x3, Point2, Vector2, Vector3};
use num_dual::DualSVec64;
use serde::{Deserialize, Serialize};

pub use models::LensModel;

pub type Pixel = Point2<f64>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intrinsics {
    pub focal_px: [f64; 2],
    pub centre_px: [f64; 2],
    pub model: LensModel,
}

/// Intrinsics with the field in which they are one-to-one. Outside it a polynomial folds back, and
/// would draw what is behind the camera in the middle of the picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Intrinsics", into = "Intrinsics")]
pub struct Lens {
    intrinsics: Intrinsics,
    /// Distance from the centre of the normalised plane, every [`PROFILE_STEP_RAD`] off axis; rising.
    profile: Vec<f64>,
    min_cosine: f64,
}

const PROFILE_STEP_RAD: f64 = std::f64::consts::PI / 720.0;
const UNPROJECTED_WITHIN_PX: f64 = 1e-8;

impl From<Intrinsics> for Lens {
    fn from(intrinsics: Intrinsics) -> Self {
        let mut profile = vec![0.0];
        for step in 1..720 {
            let (sine, cosine) = (f64::from(step) * PROFILE_STEP_RAD).sin_cos();
            let [right, left] = [sine, -sine].map(|x| intrinsics.model.to_plane([x, 0.0, cosine])[0]);
            let radius = (right - left) / 2.0;
            // 100 focal lengths is off any sensor, and short of a pinhole's pole.
            if !(radius > profile[profile.len() - 1] && radius < 100.0) {
                break;
            }
            profile.push(radius);
        }
        // The last sample may already lie just past the fold.
        profile.truncate((profile.len() - 1).max(1));
        Self { intrinsics, min_cosine: ((profile.len() - 1) as f64 * PROFILE_STEP_RAD).cos(), profile }
    }
}

impl From<Lens> for Intrinsics {
    fn from(lens: Lens) -> Self {
        lens.intrinsics
    }
}

impl Lens {
    pub fn new(focal_px: [f64; 2], centre_px: [f64; 2], model: LensModel) -> Self {
        Intrinsics { focal_px, centre_px, model }.into()
    }

    pub fn intrinsics(&self) -> &Intrinsics {
        &self.intrinsics
    }

    /// How far off axis the model holds; the sensor usually ends sooner.
    pub fn half_field_rad(&self) -> f64 {
        self.min_cosine.acos()
    }

    /// Pixels to the radian at the centre of the picture.
    pub fn px_per_rad(&self) -> f64 {
        let slope = self.profile.get(1).map_or(1.0, |radius| radius / PROFILE_STEP_RAD);
        slope * (self.intrinsics.focal_px[0] * self.intrinsics.focal_px[1]).sqrt()
    }

    /// The lens of the same picture resampled by `scale` along each axis.
    pub fn scaled(&self, scale: [f64; 2]) -> Self {
        let Intrinsics { focal_px, centre_px, model } = self.intrinsics;
        let centre_px = [0, 1].map(|axis| (centre_px[axis] + 0.5) * scale[axis] - 0.5);
        Self::new([0, 1].map(|axis| focal_px[axis] * scale[axis]), centre_px, model)
    }

    /// The lens of the same picture, `width_px` wide, turned a quarter anticlockwise. The camera's frame turns
    /// with it: what was the ray (x, y, z) is (y, -x, z).
    pub fn turned(&self, width_px: u32) -> Self {
        let Intrinsics { focal_px: [fx, fy], centre_px: [cx, cy], model } = self.intrinsics;
        Self::new([fy, fx], [cy, f64::from(width_px) - 1.0 - cx], model.turned())
    }

    #[inline]
    fn covers(&self, ray: &Vector3<f64>) -> bool {
        ray.z > self.min_cosine * ray.norm()
    }

    #[inline]
    fn pixel(&self, [u, v]: [f64; 2]) -> Pixel {
        let Intrinsics { focal_px, centre_px, .. } = self.intrinsics;
        Pixel::new(u * focal_px[0] + centre_px[0], v * focal_px[1] + centre_px[1])
    }

    /// The pixel of a ray of any length in the camera's frame. It may lie outside the picture.
    #[inline]
    pub fn project(&self, ray: &Vector3<f64>) -> Option<Pixel> {
        self.covers(ray).then(|| self.pixel(self.intrinsics.model.to_plane([ray.x, ray.y, ray.z])))
    }

    /// As [`Self::project`], with the pixel's derivative by the ray.
    #[inline]
    pub fn project_with_jacobian(&self, ray: &Vector3<f64>) -> Option<(Pixel, Matrix2x3<f64>)> {
        self.covers(ray).then(|| {
            let plane =
                self.intrinsics.model.to_plane([0, 1, 2].map(|i| DualSVec64::<3>::from_re(ray[i]).derivative(i)));
            let rows = [0, 1].map(|axis| {
                plane[axis].eps.unwrap_generic(nalgebra::U3, nalgebra::U1).transpose() * self.intrinsics.focal_px[axis]
            });
            (self.pixel(plane.map(|value| value.re)), Matrix2x3::from_rows(&rows))
        })
    }

    /// The unit bearing that projects to `pixel`, by Gauss-Newton on the squared pixel residual.
    pub fn unproject(&self, pixel: &Pixel) -> Option<Vector3<f64>> {
        let mut bearing = self.rough_bearing(pixel)?;
        for _ in 0..12 {
            let (reached, jacobian) = self.project_with_jacobian(&bearing)?;
            let residual = pixel - reached;
            if residual.norm() < UNPROJECTED_WITHIN_PX {
                return Some(bearing);
            }
            let step = jacobian.transpose() * (jacobian * jacobian.transpose()).try_inverse()? * residual;
            bearing = (bearing + step).normalize();
        }
        None
    }

    fn rough_bearing(&self, pixel: &Pixel) -> Option<Vector3<f64>> {
        let Intrinsics { focal_px, centre_px, .. } = self.intrinsics;
        let plane = Vector2::from_fn(|axis, _| (pixel[axis] - centre_px[axis]) / focal_px[axis]);
        let radius = plane.norm();
        let below = self.profile.partition_point(|&sample| sample <= radius).checked_sub(1)?;
        let inner = self.profile[below];
        let outer = self.profile.get(below + 1)?;
        let (sine, cosine) = ((below as f64 + (radius - inner) / (outer - inner)) * PROFILE_STEP_RAD).sin_cos();
        Some((plane * sine / radius.max(f64::MIN_POSITIVE)).push(cosine))
    }
}
