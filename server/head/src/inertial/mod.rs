//! What the IMU adds to a finished trajectory: its own biases and clock, gravity, less noise in each frame, and poses
//! across short gaps. It never touches the map.

mod chain;
mod clock;
mod scale;
mod stream;
#[cfg(test)]
mod tests;
mod travel;
mod turning;

use nalgebra::{Matrix3, Matrix6, Rotation3, Vector3};
use shared::finding::{Finding, OfHead, Sensor};
use shared::pose::{Pose, Rotation, log};
use shared::rig::Rig;
use vision::tangent::tangent_basis;

use crate::settings::INERTIAL;
use chain::Smoother;
use scale::Opinion;
pub use stream::{Imu, Preintegrated};
use travel::Travel;
use turning::Turning;

/// A pose from the pictures.
#[derive(Clone, Copy, Debug)]
pub struct Measured {
    pub world_from_head: Pose,
    /// The inverse covariance of a shift in metres and then a turn in radians, both along the world's axes.
    pub information: Matrix6<f64>,
}

impl Measured {
    pub(crate) fn position_variance(&self) -> f64 {
        self.information.try_inverse().map_or(1.0, |covariance| covariance.fixed_view::<3, 3>(0, 0).trace())
    }

    fn rotation(&self) -> Option<(Rotation, Matrix3<f64>)> {
        Some((self.world_from_head.rotation, self.information.try_inverse()?.fixed_view::<3, 3>(3, 3).try_inverse()?))
    }

    /// Where the pictures put the head if it has `rotation`: in a narrow view, a turn and a shift look much alike.
    fn position_at(&self, rotation: &Rotation) -> Option<(Vector3<f64>, Matrix3<f64>)> {
        let own = self.information.fixed_view::<3, 3>(0, 0);
        let mixed = self.information.fixed_view::<3, 3>(0, 3);
        let turn = log(&(rotation * self.world_from_head.rotation.inverse()));
        Some((self.world_from_head.translation.vector - own.try_inverse()? * mixed * turn, own.into()))
    }
}

pub struct Fused {
    /// Each pose and its position's variance in m²; `None` in a gap that is too long, or that the IMU does not cover.
    pub poses: Vec<Option<(Pose, f64)>>,
    /// In the poses' world.
    pub up: Vector3<f64>,
    /// What was added to the IMU's times, if the motion showed it.
    pub clock_offset_s: Option<f64>,
    /// The path's length by the accelerometer over that by the pictures, if the head accelerated enough to tell.
    pub scale: Option<f64>,
}

/// Fuses the poses of one world with the IMU. Fails, with a warning, if the IMU has nothing to say of them or
/// contradicts them.
pub fn fuse(
    imu: &Imu,
    stamps_ns: &[i64],
    measured: &[Option<Measured>],
    assumed_offset_s: f64,
) -> Result<Fused, Finding> {
    if !imu.feels_gravity() {
        return Err(disagrees(Sensor::Accelerometer));
    }
    let times_s: Vec<f64> = stamps_ns.iter().map(|&stamp_ns| imu.time_s(stamp_ns)).collect();
    let comparison =
        clock::compare(imu, &times_s, measured, assumed_offset_s).ok_or_else(|| disagrees(Sensor::Gyro))?;
    let mut turning = Turning::new(imu, &times_s, measured, &comparison);
    let offset_variance =
        turning.smooth().and_then(|solved| solved.shared_covariance()).ok_or_else(|| disagrees(Sensor::Gyro))?.x;
    let preintegrated: Vec<Option<Preintegrated>> =
        intervals_s(&times_s).map(|(frame, _)| turning.between(frame, frame + 1)).collect();
    let ups = (0..times_s.len()).step_by(10).filter(|&frame| measured[frame].is_some());
    let ups = ups.filter_map(|frame| Some(turning.rotations[frame] * imu.up_at(times_s[frame] - turning.offset_s)?));
    let up = ups.sum::<Vector3<f64>>().try_normalize(1e-6).ok_or(OfHead::ImuApart)?;
    let mut travel = Travel::new(&times_s, &turning.rotations, &preintegrated, measured, up);
    let variances = travel.smooth().ok_or_else(|| disagrees(Sensor::Accelerometer))?.variances();
    let scale = match scale::compare(&turning, &times_s, measured, &travel.bias()) {
        Opinion::Unrelated => return Err(disagrees(Sensor::Accelerometer)),
        Opinion::Scale(scale) => Some(scale),
        Opinion::None => None,
    };
    let poses = bridgeable(&times_s, measured, &preintegrated).into_iter().enumerate().map(|(frame, known)| {
        known.then(|| (Pose::from_parts(travel.states[frame].xyz().into(), turning.rotations[frame]), variances[frame]))
    });
    let clock_offset_s = (offset_variance.sqrt() < INERTIAL.known_offset_s).then_some(turning.offset_s);
    Ok(Fused { poses: poses.collect(), up: travel.reaction_m_s2.normalize(), clock_offset_s, scale })
}

/// Each frame but the last, with the time to the next.
fn intervals_s(times_s: &[f64]) -> impl Iterator<Item = (usize, f64)> {
    times_s.windows(2).map(|pair| (pair[1] - pair[0]).max(1e-4)).enumerate()
}

/// Which frames are measured, or lie in a short gap between two that are.
fn bridgeable(times_s: &[f64], measured: &[Option<Measured>], preintegrated: &[Option<Preintegrated>]) -> Vec<bool> {
    let mut known: Vec<bool> = measured.iter().map(Option::is_some).collect();
    let posed: Vec<usize> = (0..known.len()).filter(|&frame| known[frame]).collect();
    for gap in posed.windows(2).map(|pair| pair[0]..pair[1]) {
        if times_s[gap.end] - times_s[gap.start] <= INERTIAL.longest_bridge_s
            && preintegrated[gap.clone()].iter().all(Option::is_some)
        {
            known[gap].fill(true);
        }
    }
    known
}

fn disagrees(sensor: Sensor) -> Finding {
    OfHead::ImuDisagrees { sensor }.finding()
}

/// A guess at up in the head's frame, for want of an IMU: the top of the middle camera's picture.
pub(crate) fn up_by_mounting(rig: &Rig) -> Vector3<f64> {
    rig.cameras.get(rig.middle()).map_or(Vector3::z(), |camera| camera.head_from_camera * -Vector3::y())
}

/// The rotation that takes `up` to z, and `forward` to above or below x.
pub(crate) fn levelling(up: &Vector3<f64>, forward: &Vector3<f64>) -> Rotation {
    let left = up.cross(forward).try_normalize(1e-3).unwrap_or_else(|| tangent_basis(up).column(0).into());
    Rotation3::from_basis_unchecked(&[left.cross(up), left, *up]).inverse().into()
}
