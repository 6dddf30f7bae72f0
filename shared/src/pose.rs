//! Rigid transforms, named `a_from_b` wherever they are held, and the calculus of rotations.

use nalgebra::{Isometry3, Matrix3, UnitQuaternion, Vector3};

pub type Pose = Isometry3<f64>;
pub type Rotation = UnitQuaternion<f64>;

/// The rotation vector of `rotation`, at most π long, and exact for tiny angles too.
pub fn log(rotation: &Rotation) -> Vector3<f64> {
    let axis = rotation.imag() * 1f64.copysign(rotation.w);
    let cosine = rotation.w.abs();
    let sine = axis.norm();
    axis * if sine < 1e-9 { 2.0 } else { 2.0 * sine.atan2(cosine) / sine }
}

pub fn exp(rotation_vector: &Vector3<f64>) -> Rotation {
    Rotation::new_eps(*rotation_vector, 0.0)
}

/// `exp(v + d) ≈ exp(v) * exp(right_jacobian(v) * d)` for a small `d`.
pub fn right_jacobian(rotation_vector: &Vector3<f64>) -> Matrix3<f64> {
    let angle = rotation_vector.norm();
    let cross = rotation_vector.cross_matrix();
    let (first, second) = if angle < 1e-4 {
        (0.5, 1.0 / 6.0)
    } else {
        ((1.0 - angle.cos()) / angle.powi(2), (angle - angle.sin()) / angle.powi(3))
    };
    Matrix3::identity() - cross * first + cross * cross * second
}

/// `log(exp(v) * exp(d)) ≈ v + inverse_right_jacobian(v) * d` for a small `d`.
pub fn inverse_right_jacobian(rotation_vector: &Vector3<f64>) -> Matrix3<f64> {
    let angle = rotation_vector.norm();
    let cross = rotation_vector.cross_matrix();
    let second = if angle < 1e-4 { 1.0 / 12.0 } else { (1.0 - 0.5 * angle / (0.5 * angle).tan()) / angle.powi(2) };
    Matrix3::identity() + cross * 0.5 + cross * cross * second
}

/// The pose `fraction` of the way from `from` to `to`; outside 0 to 1 the motion carries on.
pub fn interpolate(from: &Pose, to: &Pose, fraction: f64) -> Pose {
    let turn = log(&(from.rotation.inverse() * to.rotation));
    let position = from.translation.vector.lerp(&to.translation.vector, fraction);
    Pose::from_parts(position.into(), from.rotation * exp(&(turn * fraction)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rotation_vectors() -> [Vector3<f64>; 4] {
        [Vector3::zeros(), Vector3::new(1e-11, 0.0, -2e-11), Vector3::new(0.3, -0.2, 0.5), Vector3::new(-2.0, 1.5, 1.0)]
    }

    #[test]
    fn log_undoes_exp() {
        for vector in rotation_vectors() {
            assert!((log(&exp(&vector)) - vector).norm() <= 1e-12 * vector.norm());
        }
    }

    #[test]
    fn jacobians_agree_with_finite_differences() {
        let step = Vector3::new(1e-7, -2e-7, 3e-7);
        for vector in rotation_vectors() {
            let moved = log(&(exp(&vector).inverse() * exp(&(vector + step))));
            assert!((moved - right_jacobian(&vector) * step).norm() < 1e-12);
            assert!((right_jacobian(&vector) * inverse_right_jacobian(&vector) - Matrix3::identity()).norm() < 1e-9);
        }
    }

    #[test]
    fn interpolation_keeps_a_steady_pace() {
        let at = |time: f64| Pose::new(Vector3::new(1.0, 2.0, 3.0) * time, Vector3::new(0.2, 0.0, 0.4) * time);
        let error = interpolate(&at(1.0), &at(2.0), 1.5).inverse() * at(2.5);
        assert!(error.translation.vector.norm() < 1e-12 && log(&error.rotation).norm() < 1e-12);
    }
}
