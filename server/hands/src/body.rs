//! Where the wearer's neck and shoulders probably are. No camera need see them.

use nalgebra::{Point3, Vector3};
use shared::hand::Side;
use shared::pose::Pose;
use shared::rig::Rig;

/// From cameras on an adult's brow to the base of the neck, and from there to a shoulder joint.
const NECK_BEHIND_M: f64 = 0.12;
const NECK_BELOW_M: f64 = 0.2;
const SHOULDER_M: f64 = 0.18;

/// In the head's frame. The directions are level or plumb in the world, however the head is tilted.
pub struct Body {
    pub neck: Point3<f64>,
    pub right: Vector3<f64>,
    pub facing: Vector3<f64>,
    pub up: Vector3<f64>,
}

impl Body {
    /// `rightward` is a direction in the head's frame from the left ear to the right.
    pub fn new(rig: &Rig, world_from_head: &Pose, rightward: &Vector3<f64>) -> Self {
        let up = world_from_head.inverse_transform_vector(&Vector3::z());
        let facing = up.cross(rightward).try_normalize(1e-9).unwrap_or(rig.forward());
        Self { neck: rig.centre() - facing * NECK_BEHIND_M - up * NECK_BELOW_M, right: facing.cross(&up), facing, up }
    }

    /// One frame's guess at the wearer's right, in the head's frame. Their sum over a clip is a good one.
    pub fn rightward(rig: &Rig, world_from_head: &Pose) -> Vector3<f64> {
        rig.forward().cross(&world_from_head.inverse_transform_vector(&Vector3::z()))
    }

    /// With the trunk turned by `twist_rad` from where the head faces.
    pub fn shoulder(&self, side: Side, twist_rad: f64) -> Point3<f64> {
        let outward = if side == Side::Right { SHOULDER_M } else { -SHOULDER_M };
        self.neck + (self.right * twist_rad.cos() + self.facing * twist_rad.sin()) * outward
    }
}
