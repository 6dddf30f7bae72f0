//! Where the head will be at the next frame.

use nalgebra::Vector3;
use shared::pose::{Pose, Rotation, exp, log};
use shared::rig::Rig;

use crate::inertial::{Imu, levelling, up_by_mounting};
use crate::settings::FOLLOWING;

#[derive(Default)]
pub struct Motion {
    last: Option<(i64, Pose)>,
    velocity_m_s: Vector3<f64>,
    /// In the head's frame.
    pub turning_rad_s: Vector3<f64>,
    gyro_bias_rad_s: Vector3<f64>,
    learnt_s: f64,
    /// How much worse the gyro has lately predicted than a steady turn; positive if its clock or axes are wrong.
    gyro_lag_rad: f64,
}

impl Motion {
    /// One or two poses, the likelier first. The very first sets the world: z up, and the origin at the head.
    pub fn guesses(&self, imu: &Imu, rig: &Rig, stamp_ns: i64) -> Vec<Pose> {
        let Some((last_ns, last)) = self.last else {
            let up = imu.up_at(imu.time_s(stamp_ns)).unwrap_or_else(|| up_by_mounting(rig));
            return vec![Pose::from_parts(Default::default(), levelling(&up, &rig.forward()))];
        };
        let interval_s = (stamp_ns - last_ns) as f64 / 1e9;
        let coasted_s = interval_s.min(FOLLOWING.coasting_s);
        let turned = |turn: Rotation| {
            Pose::from_parts((last.translation.vector + self.velocity_m_s * coasted_s).into(), last.rotation * turn)
        };
        let steady = turned(exp(&(self.turning_rad_s * coasted_s)));
        match imu.between(imu.time_s(last_ns), imu.time_s(stamp_ns), &self.gyro_bias_rad_s) {
            Some(preintegrated) if self.gyro_lag_rad <= 0.0 || interval_s > coasted_s => {
                vec![turned(preintegrated.rotation), steady]
            }
            Some(preintegrated) => vec![steady, turned(preintegrated.rotation)],
            None => vec![steady],
        }
    }

    /// Takes in a measured pose, and gives the accelerometer's energy since the last one.
    pub fn learn(&mut self, imu: &Imu, stamp_ns: i64, pose: &Pose) -> f64 {
        let Some((last_ns, last)) = self.last.filter(|(last_ns, _)| *last_ns < stamp_ns) else { return 0.0 };
        let interval_s = (stamp_ns - last_ns) as f64 / 1e9;
        let turn = last.rotation.inverse() * pose.rotation;
        let steady_residual = (log(&turn) - self.turning_rad_s * interval_s).norm();
        self.velocity_m_s = (pose.translation.vector - last.translation.vector) / interval_s;
        self.turning_rad_s = log(&turn) / interval_s;
        let Some(preintegrated) = imu.between(imu.time_s(last_ns), imu.time_s(stamp_ns), &self.gyro_bias_rad_s) else {
            return 0.0;
        };
        self.learnt_s = (self.learnt_s + interval_s).min(FOLLOWING.memory_s).max(interval_s);
        let excess = log(&(turn.inverse() * preintegrated.rotation));
        self.gyro_bias_rad_s += excess / self.learnt_s;
        self.gyro_lag_rad += (excess.norm() - steady_residual - self.gyro_lag_rad) * interval_s / self.learnt_s;
        preintegrated.shake
    }

    /// Predicts from `pose` from now on. Adjusting the map moves the head without its having any speed.
    pub fn rebase(&mut self, stamp_ns: i64, pose: &Pose) {
        self.last = Some((stamp_ns, *pose));
    }
}
