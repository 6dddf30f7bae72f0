//! A recording, or a calibration alone, as `check` shows it.

use std::path::Path;

use shared::check::{CalibrationSummary, RecordingSummary, StreamSummary};
use shared::finding::{Finding, OfCalibration};

use crate::calibration::Calibration;
use crate::files::{Entry, Kind};
use crate::settings::CALIBRATION;
use crate::{Recording, timeline};

/// `None` if `path` is a folder, a zip, an MCAP file or a video, or is not there.
pub fn lone_calibration(path: &Path) -> Option<Result<(CalibrationSummary, Vec<Finding>), Finding>> {
    let file = Entry::named(path).ok().filter(|file| file.kind == Kind::Document)?;
    Some(Calibration::read(&file).map(|calibration| {
        let summary = calibration.summary(calibration.rig(""));
        let findings = calibration.findings().into_iter().chain(too_wide(&summary)).collect();
        (summary, findings)
    }))
}

/// Without pictures, this is all that shows transforms in the wrong unit.
fn too_wide(CalibrationSummary { file, rig, .. }: &CalibrationSummary) -> Option<Finding> {
    let width_m =
        rig.cameras.iter().map(|camera| (camera.centre() - rig.cameras[0].centre()).norm()).fold(0.0, f64::max);
    (width_m > CALIBRATION.max_width_m).then(|| OfCalibration::Wide { file, width_m }.into())
}

impl Recording {
    pub fn calibration_summary(&self) -> CalibrationSummary {
        self.calibration.summary(self.rig.clone())
    }

    pub fn summary(&self) -> RecordingSummary {
        let stream = |source: &str, encoding: &str, stamps_ns: &[i64], gaps: &[_]| StreamSummary {
            source: source.into(),
            encoding: encoding.into(),
            count: stamps_ns.len(),
            rate_hz: timeline::rate_hz(stamps_ns),
            gaps: gaps.into(),
        };
        let cameras = self.tracks.iter().zip(&self.timeline.camera_gaps);
        let imu_stamps_ns: Vec<i64> = self.imu.iter().map(|sample| sample.stamp_ns).collect();
        let imu = self.inertial.as_ref().filter(|_| !self.imu.is_empty());
        RecordingSummary {
            duration_s: (self.stamps_ns[self.stamps_ns.len() - 1] - self.stamps_ns[0]) as f64 * 1e-9
                + 1.0 / self.frame_rate_hz(),
            cameras: cameras
                .map(|(track, gaps)| stream(&track.source, track.codec.id.name(), &track.stamps_ns, gaps))
                .collect(),
            imu: imu.map(|imu| stream(&imu.source, imu.encoding, &imu_stamps_ns, &self.timeline.imu_gaps)),
        }
    }
}
