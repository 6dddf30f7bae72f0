//! From the views of one frame to joints in space, without a hand model.

use nalgebra::{Matrix3, Point3, Vector3};
use shared::hand::{JOINTS, Joints};

use crate::joints;
use crate::observation::View;

/// The standard deviation of a range that comes from the hand's size, as a share of it.
const SIZE_DOUBT: f64 = 0.12;
/// A view's landmarks share their errors, and are worth this many independent ones.
const INDEPENDENT_LANDMARKS: f64 = 3.0;

pub struct Lifted {
    pub joints: Joints,
    /// The median distance of a landmark's ray from its joint, as a share of the hand's size.
    pub disagreement: f64,
}

/// The inverse of the hand's range from the first view: linear least squares on the parallax in the others, with a
/// prior from `size_m` that decides where there is little parallax or none.
fn inverse_range(views: &[&View], size_m: f64) -> f64 {
    let by_size = views[0].size_rad() / size_m;
    let mut information = (SIZE_DOUBT * by_size).powi(-2);
    let mut sum = information * by_size;
    for other in &views[1..] {
        for (first, second) in views[0].landmarks.iter().zip(&other.landmarks) {
            let weight = INDEPENDENT_LANDMARKS / JOINTS as f64 / f64::from(first.sigma.hypot(second.sigma)).powi(2);
            let jacobian = (views[0].origin - other.origin).cross(&second.bearing());
            information += weight * jacobian.norm_squared();
            sum -= weight * jacobian.dot(&first.offset.cast().cross(&second.bearing()));
        }
    }
    (sum / information).max(by_size / 10.0)
}

/// Each joint is the mean of the views' own, weighted by their inverse covariances.
pub fn lift(views: &[&View], size_m: f64) -> Lifted {
    let middle = joints::centre(&views[0].at_range(1.0 / inverse_range(views, size_m)));
    let joints: Joints = std::array::from_fn(|joint| {
        let mut normal = Matrix3::zeros();
        let mut target = Vector3::zeros();
        for view in views {
            let landmark = &view.landmarks[joint];
            let along = landmark.bearing() * landmark.bearing().transpose();
            let weight = (Matrix3::identity() - along) / f64::from(landmark.sigma).powi(2)
                + along / f64::from(landmark.depth_sigma).powi(2);
            normal += weight;
            target += weight * (view.origin.coords + landmark.offset.cast() * (middle - view.origin).norm());
        }
        normal.try_inverse().map_or(middle, |inverse| Point3::from(inverse * target))
    });
    let off_ray_m =
        |view: &View, joint: usize| (joints[joint] - view.origin).cross(&view.landmarks[joint].bearing()).norm();
    let of_view = |view: &&View| vision::statistics::median((0..JOINTS).map(|joint| off_ray_m(view, joint)));
    let worst_m = views.iter().filter_map(of_view).fold(0.0, f64::max);
    Lifted { disagreement: worst_m / joints::size(&joints), joints }
}
