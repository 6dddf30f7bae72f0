//! What the head's result has to tell a collector.

use shared::episode::{CalibrationFit, HeadReport, HeadSample};
use shared::finding::Finding;
use shared::rig::Rig;

use crate::map::{Keyframe, Map};

pub fn nothing_tracked(map: &Map) -> Finding {
    if map.keyframes.is_empty() || map.keyframes.iter().any(Keyframe::has_scale) {
        return Finding::error(
            "head-not-tracked",
            "The head could not be followed: the pictures are too dark, blank or blurred, or too far apart in time.",
            "Record again with the lenses uncovered, in good light and with some furniture in view.",
        );
    }
    Finding::error(
        "no-stereo",
        "No two cameras could be matched with each other, so the head's motion has no scale.",
        "Check that at least two cameras see the same things, and that the calibration is this rig's own.",
    )
}

pub fn of_calibration(rig: &Rig, fits: &[CalibrationFit]) -> Result<Vec<Finding>, Finding> {
    let corrected = rig.cameras.iter().zip(fits).filter(|(_, fit)| fit.corrected).map(|(camera, fit)| {
        Finding::note(
            "camera-turned",
            format!(
                "Camera {} is turned by {:.2}° from its calibration, which was corrected from the pictures.",
                camera.name, fit.misfit_deg
            ),
            "Calibrate the rig again when you can: it may have been bumped.",
        )
    });
    Ok(corrected.collect())
}

pub fn of_trajectory(samples: &[Option<HeadSample>], stamps_ns: &[i64], report: &HeadReport) -> Vec<Finding> {
    /// A smaller offset is usual between an exposure and its stamp.
    const NOTABLE_OFFSET_MS: f64 = 5.0;
    let mut findings = Vec::new();
    if let Some(first) = samples.iter().position(Option::is_none) {
        let (missing, from_s) =
            (samples.iter().filter(|sample| sample.is_none()).count(), (stamps_ns[first] - stamps_ns[0]) as f64 / 1e9);
        findings.push(Finding::warning(
            "head-missing",
            format!("The head could not be placed in {missing} of {} frames, first at {from_s:.1} s.", samples.len()),
            "Keep the lenses uncovered, and avoid facing a blank wall from close by.",
        ));
    }
    if let Some(last @ 1..) = samples.iter().flatten().map(|sample| sample.segment).max() {
        findings.push(Finding::warning(
            "head-segments",
            format!(
                "The recording falls into {} stretches that show no place in common, so each has a world of its own.",
                last + 1
            ),
            "Use each segment alone, or record again without covering the cameras while you walk.",
        ));
    }
    if let Some(offset_ms) = report.imu_clock_offset_ms.filter(|offset_ms| offset_ms.abs() >= NOTABLE_OFFSET_MS) {
        let side = if offset_ms < 0.0 { "ahead of" } else { "behind" };
        findings.push(Finding::note(
            "imu-clock-offset",
            format!("The IMU's clock is {:.1} ms {side} the cameras', which was measured from the pictures and allowed for.", offset_ms.abs()),
            "Nothing needs doing.",
        ));
    }
    findings
}
