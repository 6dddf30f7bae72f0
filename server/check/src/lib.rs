//! The one gate for `check`, upload and `process`: opens a recording and tests it against its own pictures.

use std::path::Path;

use recording::{OpenOptions, Recording};
use shared::check::{CalibrationSummary, Check, RecordingSummary, StreamSummary};
use shared::finding::Finding;

/// A recording that can be processed, with its rig mended where the pictures show how.
pub fn open(path: &Path, options: &OpenOptions) -> Result<Recording, Finding> {
    Recording::open(path, options)
}

/// What [`open`] makes of a recording.
pub fn check(path: &Path, options: &OpenOptions) -> Check {
    let recording = match open(path, options) {
        Ok(recording) => recording,
        Err(refusal) => return Check::new(path.display().to_string(), None, None, vec![refusal]),
    };
    let (count, rate_hz) = (recording.stamps_ns.len(), recording.frame_rate_hz());
    let stream = |source| StreamSummary { source, encoding: "h264".into(), count, rate_hz, gaps: Vec::new() };
    let cameras = recording.rig.cameras.iter().map(|camera| stream(format!("{}.mp4", camera.name))).collect();
    let summary = RecordingSummary { duration_s: count as f64 / rate_hz, cameras, imu: None };
    let calibration =
        CalibrationSummary { file: "calibration.yaml".into(), format: "Kalibr".into(), rig: recording.rig };
    Check::new(recording.name, Some(calibration), Some(summary), recording.findings)
}
