//! The tangent plane of the unit sphere, in which a bearing's residuals and steps lie.

use nalgebra::{Matrix3x2, Vector3};

/// Two unit vectors that make a right-handed frame with the unit vector `direction`.
pub fn tangent_basis(direction: &Vector3<f64>) -> Matrix3x2<f64> {
    let axis = if direction.y.abs() < 0.9 { Vector3::y() } else { Vector3::z() };
    tangent_basis_across(direction, &axis)
}

/// The [`tangent_basis`] whose first vector is also orthogonal to `axis`, which must not lie along `direction`.
pub fn tangent_basis_across(direction: &Vector3<f64>, axis: &Vector3<f64>) -> Matrix3x2<f64> {
    let first = axis.cross(direction).normalize();
    Matrix3x2::from_columns(&[first, direction.cross(&first)])
}
