//! The IMU's samples, integrated between any two instants.

use nalgebra::{Matrix3, Vector3};
use shared::imu::ImuSample;
use shared::pose::{Rotation, exp};
use vision::statistics::median;

use crate::settings::{COMPARING, INERTIAL};

pub const GRAVITY_M_S2: f64 = 9.81;

pub struct Imu {
    samples: Vec<ImuSample>,
    /// From the first sample.
    times_s: Vec<f64>,
    /// How far its clock may be from the cameras', if the two were never tied together.
    pub clock_doubt_s: f64,
}

/// The IMU preintegrated over an interval, in the head's frame at its start, gravity's reaction included.
#[derive(Clone, Copy, Default)]
pub struct Preintegrated {
    pub rotation: Rotation,
    pub velocity: Vector3<f64>,
    pub position: Vector3<f64>,
    /// How much a constant added to the accelerometer would add to the velocity, and to the position.
    pub velocity_bias_jacobian: Matrix3<f64>,
    pub position_bias_jacobian: Matrix3<f64>,
    /// The integral of (‖a‖ − g)².
    pub shake: f64,
}

impl Imu {
    pub fn new(samples: &[ImuSample]) -> Self {
        let times_s = samples.iter().map(|sample| (sample.stamp_ns - samples[0].stamp_ns) as f64 / 1e9).collect();
        Self { samples: samples.to_vec(), times_s, clock_doubt_s: 0.0 }
    }

    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    pub fn time_s(&self, stamp_ns: i64) -> f64 {
        stamp_ns.saturating_sub(self.samples.first().map_or(0, |first| first.stamp_ns)) as f64 / 1e9
    }

    /// The sample that starts the step which holds `time_s`, unless that step is a hole. The ends reach half a step
    /// out.
    fn step_at(&self, time_s: f64) -> Option<usize> {
        let step =
            self.times_s.partition_point(|&at| at <= time_s).saturating_sub(1).min(self.samples.len().checked_sub(2)?);
        let (start_s, end_s) = (self.times_s[step], self.times_s[step + 1]);
        (end_s - start_s <= INERTIAL.longest_step_s && (time_s - (start_s + end_s) / 2.0).abs() <= end_s - start_s)
            .then_some(step)
    }

    /// The gyro and the accelerometer at a time in a step.
    fn within(&self, step: usize, time_s: f64) -> (Vector3<f64>, Vector3<f64>) {
        let (before, after) = (&self.samples[step], &self.samples[step + 1]);
        let share = (time_s - self.times_s[step]) / (self.times_s[step + 1] - self.times_s[step]).max(1e-9);
        (before.gyro_rad_s.lerp(&after.gyro_rad_s, share), before.accel_m_s2.lerp(&after.accel_m_s2, share))
    }

    /// By the midpoint rule; `None` unless the IMU covers the whole interval.
    pub fn between(&self, from_s: f64, to_s: f64, gyro_bias: &Vector3<f64>) -> Option<Preintegrated> {
        let first = self.step_at(from_s)?;
        let last = self.step_at(to_s)?;
        let mut preintegrated = Preintegrated::default();
        for step in first..=last {
            let start_s = if step == first { from_s } else { self.times_s[step] };
            let length_s = if step == last { to_s } else { self.times_s[step + 1] } - start_s;
            if length_s > INERTIAL.longest_step_s {
                return None;
            }
            let (gyro, accel) = self.within(step, start_s + length_s / 2.0);
            let half_turn = exp(&((gyro - gyro_bias) * (length_s / 2.0)));
            let push = (preintegrated.rotation * half_turn).to_rotation_matrix().into_inner() * length_s;
            preintegrated.position += (preintegrated.velocity + push * accel / 2.0) * length_s;
            preintegrated.position_bias_jacobian += (preintegrated.velocity_bias_jacobian + push / 2.0) * length_s;
            preintegrated.velocity += push * accel;
            preintegrated.velocity_bias_jacobian += push;
            preintegrated.rotation *= half_turn * half_turn;
            preintegrated.shake += (accel.norm() - GRAVITY_M_S2).powi(2) * length_s;
        }
        Some(preintegrated)
    }

    /// Whether the accelerometer mostly reads about one g, as a worn one does.
    pub fn feels_gravity(&self) -> bool {
        median(self.samples.iter().map(|sample| sample.accel_m_s2.norm()))
            .is_some_and(|usual| (usual / GRAVITY_M_S2 - 1.0).abs() < COMPARING.max_gravity_error)
    }

    /// Whether up stays within a degree of where it first was.
    pub fn keeps_its_tilt(&self) -> bool {
        let seconds = 0..=self.times_s.last().map_or(0, |last_s| *last_s as u32);
        let ups: Vec<Vector3<f64>> = seconds.filter_map(|second| self.up_at(f64::from(second))).collect();
        ups.iter().all(|up| up.angle(&ups[0]) < COMPARING.steady_tilt_deg.to_radians())
    }

    /// Up in the head's frame from the IMU alone: the accelerometer over the next half second, carried back by the
    /// gyro and weighted down as its size departs from gravity's.
    pub fn up_at(&self, time_s: f64) -> Option<Vector3<f64>> {
        let first = self.times_s.partition_point(|&at| at < time_s - INERTIAL.longest_step_s);
        let mut turned = Rotation::identity();
        let mut sum = Vector3::zeros();
        let mut last_s = time_s;
        for (sample, &at_s) in self.samples[first..]
            .iter()
            .zip(&self.times_s[first..])
            .take_while(|(_, at_s)| **at_s < time_s + INERTIAL.up_span_s)
        {
            turned *= exp(&(sample.gyro_rad_s * (at_s - std::mem::replace(&mut last_s, at_s))));
            sum += turned * sample.accel_m_s2
                / (1.0 + ((sample.accel_m_s2.norm() - GRAVITY_M_S2) / INERTIAL.up_loss_scale_m_s2).powi(2));
        }
        sum.try_normalize(1e-6)
    }
}
