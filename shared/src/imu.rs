//! One reading of a gyro and an accelerometer.

use nalgebra::Vector3;

/// In the head's frame, on the first camera's clock as far as the calibration knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImuSample {
    pub stamp_ns: i64,
    pub gyro_rad_s: Vector3<f64>,
    pub accel_m_s2: Vector3<f64>,
}
