//! What is known at one frame of the first camera.

use nalgebra::Point3;
use serde::{Deserialize, Serialize};

use crate::hand::{HandPose, JOINTS, JointSet};
use crate::pose::Pose;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub stamp_ns: i64,
    /// `None` where the head is missing; so are the hands there, since they have no world to be in.
    pub head: Option<HeadSample>,
    /// The wearer's left and right, in the world of the head's segment; `None` where missing.
    pub hands: [Option<HandSample>; 2],
    /// For each side, the test that an observation at this frame failed.
    pub gated: [Option<Gate>; 2],
    pub others: Vec<OtherHand>,
}

/// The state of a sample that is not missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Measured,
    /// Carried across a short gap between measurements.
    Bridged,
}

impl State {
    /// The word for a sample's state in every table and page.
    pub fn name(state: Option<Self>) -> &'static str {
        match state {
            Some(Self::Measured) => "measured",
            Some(Self::Bridged) => "bridged",
            None => "missing",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadSample {
    pub world_from_head: Pose,
    pub state: State,
    /// Each segment has a world of its own. Segment 0 has the most frames.
    pub segment: u16,
    /// The expected error of the position.
    pub sigma_mm: f32,
    pub keyframe: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandSample {
    pub pose: HandPose,
    pub state: State,
    /// How many cameras saw the hand.
    pub views: u8,
    /// The expected mean error of the joints.
    pub sigma_mm: f32,
    /// The joints that a camera saw; the others come from the model and from other frames. Empty where bridged,
    /// and `None` where the episode does not say, as in format 1.
    pub seen: Option<JointSet>,
}

impl HandSample {
    /// The joints that are known not to have been seen.
    pub fn hidden(&self) -> JointSet {
        self.seen.map(JointSet::complement).unwrap_or_default()
    }
}

/// Why an observation of a hand was left out of the fit, or of one of its terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Confidence,
    DepthValidity,
    DepthDispersion,
    JointSpread,
    BoneRatios,
    Side,
}

impl Gate {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Confidence => "the network was unsure of the hand",
            Self::DepthValidity => "too little of the hand had a depth",
            Self::DepthDispersion => "the hand's depths disagreed",
            Self::JointSpread => "the joints were too spread out or too bunched for a hand",
            Self::BoneRatios => "the bones had lengths that no hand has",
            Self::Side => "it looked like the other hand",
        }
    }
}

/// A hand that is not the wearer's, kept only so that the viewer can show it as ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OtherHand {
    /// In the world.
    pub joints: [Point3<f32>; JOINTS],
}
