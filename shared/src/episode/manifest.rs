//! What an episode is, and what a reader needs before anything else in it.

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};

use super::files::PIECE_FRAMES;
use crate::rig::Rig;

/// Rises with any change to the layout of a file in an episode.
pub const FORMAT_VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    /// The program and its version.
    pub made_by: String,
    /// The name of the recording's folder or file.
    pub name: String,
    /// The calibration that the result rests on, corrections included, at the source's resolution.
    pub rig: Rig,
    pub frame_count: usize,
    pub first_stamp_ns: i64,
    pub duration_s: f64,
    /// The first camera's usual rate. Only the stamps say when a frame was taken.
    pub frame_rate_hz: f64,
    /// Without an IMU the world's z is only a guess at up.
    pub gravity_aligned: bool,
    /// The world's up in the head's frame, as a mean over the clip: which way up the rig is worn.
    pub up_in_head: Vector3<f64>,
    pub segment_count: u16,
    pub hand: HandIdentity,
    pub review: ReviewLayout,
}

impl Manifest {
    pub fn piece_count(&self) -> usize {
        self.frame_count.div_ceil(PIECE_FRAMES)
    }

    /// Whether the tracks have [`super::HandSample::seen`], which came with format 2.
    pub fn has_seen_joints(&self) -> bool {
        self.format_version >= 2
    }
}

/// The model that the hands' parameters belong to, and the wearer's shape in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandIdentity {
    pub model: String,
    pub shape: Vec<f64>,
}

/// Frame `n` of the episode is frame `n` of the review video, shown from `n / frame_rate_hz` seconds on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewLayout {
    pub size_px: [u32; 2],
    pub frame_rate_hz: u32,
    /// One for each camera: its whole picture, scaled and not turned.
    pub tiles: Vec<Tile>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tile {
    pub corner_px: [u32; 2],
    pub size_px: [u32; 2],
}
