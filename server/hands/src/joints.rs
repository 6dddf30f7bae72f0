//! Measures of a hand that need only its 21 joints.

use nalgebra::{Point3, Vector3};
use shared::hand::{JOINT_PARENTS, JOINTS, Joints, joint};

/// About the length of the open hand, whatever its grip: a fixed share of the length of all its segments.
pub fn size(joints: &Joints) -> f64 {
    const SHARE: f64 = 0.235;
    SHARE * (1..JOINTS).map(|joint| (joints[joint] - joints[JOINT_PARENTS[joint]]).norm()).sum::<f64>()
}

pub fn centre(joints: &Joints) -> Point3<f64> {
    vision::align::centroid(joints).expect("a hand has joints")
}

/// From the wrist to the middle of the knuckles.
pub fn palm_axis(joints: &Joints) -> Vector3<f64> {
    let knuckles = [joint::INDEX_KNUCKLE, joint::MIDDLE_KNUCKLE, joint::MIDDLE_KNUCKLE, joint::RING_KNUCKLE];
    knuckles.iter().map(|&knuckle| joints[knuckle] - joints[joint::WRIST]).sum::<Vector3<f64>>() / 4.0
}

/// The mean distance between like joints.
pub fn distance(a: &Joints, b: &Joints) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).norm()).sum::<f64>() / JOINTS as f64
}
