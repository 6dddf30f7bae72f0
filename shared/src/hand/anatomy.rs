//! How far a hand's joints bend, judged from their positions alone.

use nalgebra::Vector3;

use super::{JOINT_PARENTS, Joints, Side, joint};
use crate::settings::SETTINGS;

/// The largest angle between the two segments that meet at a joint; `None` at the wrist and the tips.
pub fn bend_limit_rad(joint: usize) -> Option<f64> {
    let limits = if joint <= joint::THUMB_TIP { SETTINGS.thumb_deg } else { SETTINGS.finger_deg };
    Some(limits.get(joint.checked_sub(1)? % 4)?.to_radians())
}

/// The segments into and out of a joint that has a bend limit.
pub fn segments(joints: &Joints, joint: usize) -> [Vector3<f64>; 2] {
    [joints[joint] - joints[JOINT_PARENTS[joint]], joints[joint + 1] - joints[joint]]
}

/// Whether a joint is bent further than any hand's, or a finger is bent backwards.
pub fn violates(joints: &Joints, side: Side) -> bool {
    let to_thumb = (joints[joint::INDEX_KNUCKLE] - joints[joint::LITTLE_KNUCKLE]).normalize();
    let flexion_axis = if side == Side::Right { to_thumb } else { -to_thumb };
    (0..joints.len()).filter_map(|joint| Some((joint, bend_limit_rad(joint)?))).any(|(joint, limit)| {
        let [inner, outer] = segments(joints, joint);
        let flexion = inner.cross(&outer).dot(&flexion_axis).atan2(inner.dot(&outer));
        let backwards = joint > joint::THUMB_TIP && flexion < -SETTINGS.backwards_deg[(joint - 1) % 4].to_radians();
        backwards || inner.angle(&outer) > limit
    })
}

#[cfg(test)]
mod tests {
    use nalgebra::Point3;

    use super::*;

    /// A flat right hand with the index finger's middle joint bent toward the palm.
    fn index_bent(degrees: f64) -> Joints {
        let mut joints: Joints = std::array::from_fn(|joint| match joint {
            0 => Point3::origin(),
            _ => Point3::new(-0.09 - 0.03 * ((joint - 1) % 4) as f64, 0.0, 0.04 - 0.02 * ((joint - 1) / 4) as f64),
        });
        let along = -0.02 * Vector3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0);
        joints[7] = joints[6] + along;
        joints[8] = joints[6] + 2.0 * along;
        joints
    }

    #[test]
    fn a_finger_bends_forwards_and_only_so_far() {
        assert!(!violates(&index_bent(0.0), Side::Right) && !violates(&index_bent(100.0), Side::Right));
        assert!(violates(&index_bent(140.0), Side::Right) && violates(&index_bent(-40.0), Side::Right));
        assert!(violates(&index_bent(100.0), Side::Left));
    }
}
