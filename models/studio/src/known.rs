//! Observations of joints that are known, to see which poses and motions the fit allows.

use hands::joints::centre;
use hands::{Landmark, Observation, View};
use nalgebra::Vector3;
use shared::hand::{JOINT_PARENTS, Joints};

/// As three cameras at right angles would see them from a metre away, each joint to within `sigma_m`. One that is not
/// finite is unseen; it is no wrist and no tip.
pub fn observation(frame: usize, known: &Joints, sigma_m: f64) -> Observation {
    let is_known = |joint: usize| known[joint].x.is_finite();
    let between = |joint: usize| nalgebra::center(&known[JOINT_PARENTS[joint]], &known[joint + 1]);
    let joints: Joints = std::array::from_fn(|joint| if is_known(joint) { known[joint] } else { between(joint) });
    let view = |axis: usize| {
        let origin = centre(&joints) + Vector3::ith(axis, 1.0);
        let landmarks = std::array::from_fn(|joint| Landmark {
            offset: (joints[joint] - origin).cast(),
            sigma: if is_known(joint) { sigma_m as f32 } else { 1.0 },
            depth_sigma: 1.0,
            visibility: f32::from(is_known(joint)),
            covered: 0.0,
        });
        View { camera: 0, origin, landmarks, presence: 9.0, forearm: Vector3::x(), outline: Vec::new() }
    };
    Observation {
        frame,
        views: (0..3).map(view).collect(),
        second_opinions: Vec::new(),
        joints,
        surface: None,
        doubt: None,
    }
}
