//! The 22 angles by which fingers really move, their ranges and their prior.
//!
//! Four for each finger in MANO's order (index, middle, little, ring): knuckle flexion, spread toward the
//! thumb, and the flexions of its two other joints. Then the thumb's six: flexion, spread and twist at its
//! base, flexion and spread at its knuckle, and the flexion of its last joint.

use nalgebra::{SVector, Vector3};
use shared::hand::{BONE_JOINTS, Joints, joint};
use shared::pose::{self, Rotation};

pub const ANGLES: usize = 22;
pub type Angles = SVector<f64, ANGLES>;

/// The bone that each angle turns.
pub(super) const TURNED_BONES: [usize; ANGLES] =
    [1, 1, 2, 3, 4, 4, 5, 6, 7, 7, 8, 9, 10, 10, 11, 12, 13, 13, 13, 14, 14, 15];
pub(super) const THUMB_BASE_BONE: usize = 13;
/// The tip of each digit, in the order of their angles.
pub const TIPS: [usize; 5] = [8, 12, 20, 16, 4];
/// The flexions of a finger's knuckle and middle joint, about halfway closed, as on everyday things.
pub const GRASP_DEG: [f64; 2] = [30.0, 40.0];

#[rustfmt::skip]
pub const RANGES_DEG: [(f64, f64); ANGLES] = [
    (-35.0, 95.0), (-25.0, 35.0), (-8.0, 115.0), (-15.0, 85.0),
    (-35.0, 95.0), (-25.0, 25.0), (-8.0, 115.0), (-15.0, 85.0),
    (-35.0, 95.0), (-45.0, 25.0), (-8.0, 115.0), (-15.0, 85.0),
    (-35.0, 95.0), (-30.0, 25.0), (-8.0, 115.0), (-15.0, 85.0),
    (-50.0, 50.0), (-45.0, 45.0), (-45.0, 45.0), (-25.0, 70.0), (-30.0, 30.0), (-35.0, 90.0),
];

/// A combination of angles that stays near a value in most poses.
pub struct Synergy {
    pub terms: &'static [(usize, f64)],
    pub usual_deg: f64,
    pub sigma_deg: f64,
}

const fn synergy(terms: &'static [(usize, f64)], usual_deg: f64, sigma_deg: f64) -> Synergy {
    Synergy { terms, usual_deg, sigma_deg }
}

#[rustfmt::skip]
pub const POSE_PRIOR: [Synergy; 20] = [
    // One tendon bends both outer joints of a finger.
    synergy(&[(3, 1.0), (2, -0.6)], 0.0, 8.0), synergy(&[(7, 1.0), (6, -0.6)], 0.0, 8.0),
    synergy(&[(11, 1.0), (10, -0.6)], 0.0, 8.0), synergy(&[(15, 1.0), (14, -0.6)], 0.0, 8.0),
    // Fingers spread little.
    synergy(&[(1, 1.0)], 0.0, 6.0), synergy(&[(5, 1.0)], 0.0, 5.0), synergy(&[(9, 1.0)], 0.0, 7.0), synergy(&[(13, 1.0)], 0.0, 5.0),
    // Neighbours bend together, the index finger least so.
    synergy(&[(0, 1.0), (4, -1.0)], 0.0, 25.0), synergy(&[(4, 1.0), (12, -1.0)], 0.0, 17.0), synergy(&[(12, 1.0), (8, -1.0)], 0.0, 17.0),
    synergy(&[(2, 1.0), (6, -1.0)], 0.0, 34.0), synergy(&[(6, 1.0), (14, -1.0)], 0.0, 21.0), synergy(&[(14, 1.0), (10, -1.0)], 0.0, 21.0),
    // The thumb.
    synergy(&[(16, 1.0)], 0.0, 39.0), synergy(&[(17, 1.0)], 0.0, 39.0), synergy(&[(18, 1.0)], 0.0, 22.0),
    synergy(&[(19, 1.0)], 15.0, 34.0), synergy(&[(20, 1.0)], 0.0, 13.0), synergy(&[(21, 1.0)], 15.0, 39.0),
];

/// For a right hand at rest, the axis of each angle.
pub(super) fn axes(rest: &Joints) -> [Vector3<f64>; ANGLES] {
    std::array::from_fn(|angle| {
        let bone = TURNED_BONES[angle];
        let pivot = BONE_JOINTS[bone];
        let along = (rest[pivot + 1] - rest[pivot]).normalize();
        // A finger curls toward the palm, and the thumb toward the little finger.
        let inward = if bone < THUMB_BASE_BONE { -Vector3::y() } else { rest[joint::LITTLE_KNUCKLE] - rest[2] };
        let flexion = along.cross(&inward).normalize();
        let earlier = TURNED_BONES[..angle].iter().filter(|&&other| other == bone).count();
        [flexion, along.cross(&flexion), along][earlier]
    })
}

/// The turn of a right thumb's base from rest to the middle of its range. Models rest their thumbs differently.
pub(super) fn thumb_to_middle(rest: &Joints) -> Vector3<f64> {
    let middle = Vector3::new(-0.7, -0.38, 0.6);
    Rotation::rotation_between(&(rest[2] - rest[1]), &middle).map_or(Vector3::zeros(), |turn| pose::log(&turn))
}
