//! A recording, or a calibration alone, as it was understood: what `check --json` prints and the upload page draws.

use serde::{Deserialize, Serialize};

use crate::finding::{Finding, Severity};
use crate::rig::Rig;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The name of the folder or file.
    pub name: String,
    /// The recording can be processed, or the lone calibration loads.
    pub ok: bool,
    /// Absent if no calibration could be read.
    pub calibration: Option<CalibrationSummary>,
    /// Absent for a lone calibration, and for a recording that does not open.
    pub recording: Option<RecordingSummary>,
    /// The gravest first. Unless `ok`, the first is an error.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibrationSummary {
    pub file: String,
    /// The tool whose format it is in, such as `Kalibr`.
    pub format: String,
    /// For a recording: at the size of its pictures, and with whatever the findings say was mended.
    pub rig: Rig,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordingSummary {
    /// From the first camera's first frame to the end of its last.
    pub duration_s: f64,
    /// One for each camera of the rig, in its order.
    pub cameras: Vec<StreamSummary>,
    pub imu: Option<StreamSummary>,
}

/// The pictures of one camera, or the samples of the IMU.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StreamSummary {
    /// The file, folder or topic.
    pub source: String,
    /// Such as `h264`, `png` or `table`.
    pub encoding: String,
    /// Frames or samples.
    pub count: usize,
    /// The usual rate, which gaps do not lower.
    pub rate_hz: f64,
    /// Stretches of the recording that this stream misses, a late start and an early end included.
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    /// From the recording's first frame.
    pub start_s: f64,
    pub length_s: f64,
}

impl Check {
    /// Sorts the findings, and is `ok` unless one of them is an error.
    pub fn new(
        name: String,
        calibration: Option<CalibrationSummary>,
        recording: Option<RecordingSummary>,
        mut findings: Vec<Finding>,
    ) -> Self {
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let ok = findings.iter().all(|finding| finding.severity != Severity::Error);
        Self { name, ok, calibration, recording, findings }
    }

    /// Why the recording cannot be processed.
    pub fn refusal(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.severity == Severity::Error)
    }
}
