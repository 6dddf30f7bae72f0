//! The tangent plane of the unit sphere, in which a bearing's residuals and steps lie.

use nalgebra::{Matrix3x2, Vector3};

/// Two unit vectors that make a right-handed frame with the unit vector `direction`.
pub fn tangent_basis(direction: &Vector3<f64>) -> Matrix3x2<f64> {
    let axis = if direction.y.abs() < 0.9 { Vector3::y() } else { Vector3::z() };
    let first = axis.cross(direction).normalize();
    Matrix3x2::from_columns(&[first, direction.cross(&first)])
}
