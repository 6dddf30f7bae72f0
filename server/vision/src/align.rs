//! Laying one set of points over another (Umeyama, 1991): the rotation, translation and scale that minimise the
//! sum of their squared distances, in closed form.

use nalgebra::{Matrix3, Point3, Rotation3, Vector3};
use shared::pose::{Pose, Rotation};

/// The rotation nearest to `matrix`.
pub fn nearest_rotation(matrix: &Matrix3<f64>) -> Option<Rotation> {
    let svd = matrix.iter().all(|value| value.is_finite()).then(|| matrix.svd(true, true))?;
    let (u, v_t) = (svd.u?, svd.v_t?);
    let flip = Matrix3::from_diagonal(&Vector3::new(1.0, 1.0, (u * v_t).determinant().signum()));
    Some(Rotation3::from_matrix_unchecked(u * flip * v_t).into())
}

/// `fixed ≈ fixed_from_moving * (scale * moving)`.
#[derive(Clone, Copy, Debug)]
pub struct Alignment {
    pub fixed_from_moving: Pose,
    pub scale: f64,
}

impl Alignment {
    pub fn rigid(moving: &[Point3<f64>], fixed: &[Point3<f64>]) -> Option<Self> {
        Self::fit(moving, fixed, false)
    }

    pub fn similar(moving: &[Point3<f64>], fixed: &[Point3<f64>]) -> Option<Self> {
        Self::fit(moving, fixed, true)
    }

    pub fn apply(&self, moving: &Point3<f64>) -> Point3<f64> {
        self.fixed_from_moving * (moving * self.scale)
    }

    fn fit(moving: &[Point3<f64>], fixed: &[Point3<f64>], with_scale: bool) -> Option<Self> {
        let (moving_mean, fixed_mean) = (centroid(moving)?, centroid(fixed)?);
        let covariance: Matrix3<f64> =
            moving.iter().zip(fixed).map(|(a, b)| (b - fixed_mean) * (a - moving_mean).transpose()).sum();
        let rotation = nearest_rotation(&covariance)?;
        let spread: f64 = moving.iter().map(|point| (point - moving_mean).norm_squared()).sum();
        let scale = if with_scale { covariance.dot(rotation.to_rotation_matrix().matrix()) / spread } else { 1.0 };
        let shift = fixed_mean - rotation * moving_mean * scale;
        scale.is_finite().then(|| Self { fixed_from_moving: Pose::from_parts(shift.into(), rotation), scale })
    }
}

pub fn centroid(points: &[Point3<f64>]) -> Option<Point3<f64>> {
    (!points.is_empty())
        .then(|| (points.iter().map(|point| point.coords).sum::<Vector3<f64>>() / points.len() as f64).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_planted_similarity_comes_back_even_from_flat_points() {
        let planted = Pose::new(Vector3::new(1.0, -2.0, 0.5), Vector3::new(2.0, 0.4, -1.0));
        let moving = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [1.5, 1.0, 0.0]].map(Point3::from);
        let fixed = moving.map(|point| planted * (point * 1.3));
        let found = Alignment::similar(&moving, &fixed).unwrap();
        assert!(moving.iter().zip(&fixed).all(|(a, b)| (found.apply(a) - b).norm() < 1e-9));
        assert!((found.scale - 1.3).abs() < 1e-9);
        assert!(
            Alignment::rigid(&moving, &fixed).unwrap().fixed_from_moving.rotation.angle_to(&planted.rotation) < 1e-7
        );
    }
}
