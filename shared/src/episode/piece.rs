//! A piece of the tracks, in every format that was ever released.

use serde::Deserialize;

use super::{Frame, Gate, HandSample, HeadSample, Manifest, OtherHand, State};
use crate::binary;
use crate::hand::HandPose;

impl Manifest {
    /// The frames in one of this episode's [`super::files::track_piece`] files.
    pub fn decode_piece(&self, bytes: &[u8]) -> Result<Vec<Frame>, binary::Error> {
        if self.has_seen_joints() {
            return binary::decode(bytes);
        }
        Ok(binary::decode::<Vec<Format1Frame>>(bytes)?.into_iter().map(Frame::from).collect())
    }
}

#[derive(Deserialize)]
struct Format1Frame {
    stamp_ns: i64,
    head: Option<HeadSample>,
    hands: [Option<Format1Hand>; 2],
    gated: [Option<Gate>; 2],
    others: Vec<OtherHand>,
}

#[derive(Deserialize)]
struct Format1Hand {
    pose: HandPose,
    state: State,
    views: u8,
    sigma_mm: f32,
}

impl From<Format1Frame> for Frame {
    fn from(Format1Frame { stamp_ns, head, hands, gated, others }: Format1Frame) -> Self {
        Self { stamp_ns, head, hands: hands.map(|hand| hand.map(HandSample::from)), gated, others }
    }
}

impl From<Format1Hand> for HandSample {
    fn from(Format1Hand { pose, state, views, sigma_mm }: Format1Hand) -> Self {
        Self { pose, state, views, sigma_mm, seen: None }
    }
}
