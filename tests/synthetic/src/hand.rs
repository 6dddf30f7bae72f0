//! A hand that needs no file.

use nalgebra::{Point3, Vector3};
use shared::hand::{HandMesh, JOINT_CARRIERS, JOINT_PARENTS, JOINTS, Joints};

/// A right hand with a six-sided spindle along each bone.
pub fn tube_hand() -> HandMesh {
    const SIDES: u16 = 6;
    const RADIUS_M: f64 = 0.009;
    let joints: Joints = std::array::from_fn(|joint| match joint {
        0 => Point3::origin(),
        1..=4 => Point3::new(-0.022, -0.004, 0.016) * joint as f64,
        _ => Point3::new(-0.09 - 0.028 * ((joint - 1) % 4) as f64, 0.0, 0.045 - 0.02 * ((joint - 1) / 4) as f64),
    });
    let mut vertices = Vec::new();
    let mut faces = Vec::new();
    let mut influences = Vec::new();
    for joint in 1..JOINTS {
        let from = joints[JOINT_PARENTS[joint]];
        let to = joints[joint];
        let first = vertices.len() as u16;
        let across = (to - from).cross(&Vector3::y()).normalize();
        let up = (to - from).normalize().cross(&across);
        vertices.extend([from, to].map(|end| end.cast::<f32>()));
        for side in 0..SIDES {
            let (sine, cosine) = (std::f64::consts::TAU * f64::from(side) / f64::from(SIDES)).sin_cos();
            vertices.push((from.lerp(&to, 0.4) + (across * cosine + up * sine) * RADIUS_M).cast());
            let this = first + 2 + side;
            let next = first + 2 + (side + 1) % SIDES;
            faces.extend([[first, next, this], [first + 1, this, next]]);
        }
        influences.resize(vertices.len(), vec![(JOINT_CARRIERS[joint] as u8, 1.0)]);
    }
    HandMesh { vertices, faces, influences, joints, pose_correctives: Vec::new(), wrist_in_model: Vector3::zeros() }
}
