//! One frame's surfaces and joints in the world.

use shared::episode::{Frame, HeadSample, State};
use shared::hand::{HandMesh, JOINTS, JointSet, Side};

use crate::Point;

#[derive(Default)]
pub struct Posed {
    pub head: Option<HeadSample>,
    pub hands: Vec<PosedHand>,
    pub others: Vec<[Point; JOINTS]>,
}

pub struct PosedHand {
    pub side: Side,
    pub bridged: bool,
    pub joints: [Point; JOINTS],
    pub hidden: JointSet,
    pub vertices: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// For each vertex, from 0 where it was seen to 1 where it was hidden.
    pub fades: Vec<f32>,
}

impl Posed {
    /// `meshes` are left and right.
    pub fn of(frame: &Frame, meshes: &[HandMesh; 2]) -> Self {
        let hand = |side: Side| {
            let sample = frame.hands[side as usize]?;
            let mesh = &meshes[side as usize];
            let vertices = mesh.posed_vertices(&sample.pose);
            let bridged = sample.state == State::Bridged;
            Some(PosedHand {
                side,
                bridged,
                joints: mesh.posed_joints(&sample.pose).map(|joint| joint.cast()),
                hidden: sample.hidden(),
                // A bridged hand is hatched instead, which would not show on a faint surface.
                fades: mesh.shares_of(if bridged { JointSet::default() } else { sample.hidden() }),
                normals: mesh.normals(&vertices).into_iter().map(Into::into).collect(),
                vertices: vertices.into_iter().map(Into::into).collect(),
            })
        };
        let others = frame.others.iter().map(|other| other.joints).collect();
        Self { head: frame.head, hands: Side::BOTH.into_iter().filter_map(hand).collect(), others }
    }
}
