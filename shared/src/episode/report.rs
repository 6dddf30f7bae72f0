//! How good an episode is, by what can be known without a reference.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Gate;
use crate::finding::Finding;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub verdict: Verdict,
    /// 0 to 1: the share of frames with a measured head and at least one measured hand.
    pub quality: f32,
    pub findings: Vec<Finding>,
    pub head: HeadReport,
    /// Left and right.
    pub hands: [HandReport; 2],
    /// Frames in which someone else's hand was seen and ignored.
    pub frames_with_other_hands: usize,
    /// In order of their first frame.
    pub doubts: Vec<Doubt>,
    /// CPU time of each part of the reconstruction.
    pub cpu_s: BTreeMap<String, f64>,
}

/// What the collector should do with the recording.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "advice", rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    Keep,
    RecordAgain {
        reason: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HeadReport {
    pub measured_frames: usize,
    pub bridged_frames: usize,
    pub keyframes: usize,
    pub map_points: usize,
    pub path_m: f64,
    pub median_sigma_mm: f32,
    /// One for each camera.
    pub calibration: Vec<CalibrationFit>,
    /// What had to be added to the IMU's stamps, beyond the calibration's own shift, to agree with the pictures.
    pub imu_clock_offset_ms: Option<f64>,
}

/// How well a camera's calibration fits its pictures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CalibrationFit {
    /// The median reprojection error of map points, after any correction.
    pub reprojection_px: f32,
    /// The turn from the calibrated mounting that the pictures suggest.
    pub misfit_deg: f32,
    /// Whether that turn was applied.
    pub corrected: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HandReport {
    pub measured_frames: usize,
    pub bridged_frames: usize,
    pub median_sigma_mm: f32,
    /// The mean second difference of the joints, in mm per frame².
    pub jitter_mm: f32,
    /// The share of frames in which a joint is bent as no hand bends.
    pub violation_rate: f32,
    /// How many observations failed each test.
    pub gated: BTreeMap<Gate, usize>,
}

/// A stretch that a reviewer should look at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt {
    pub frames: Range<usize>,
    pub reason: String,
}
