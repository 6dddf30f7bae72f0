//! What the head's result has to tell a collector.

use shared::episode::{CalibrationFit, HeadSample};
use shared::finding::Finding;
use vision::statistics::median;

use super::refine::Refined;
use crate::calibration::shutter::Timing;
use crate::map::{Keyframe, Map};
use crate::settings::{CALIBRATION, DOUBT};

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
        "Check that at least two cameras see the same things, in enough light, and that the calibration is this rig's own.",
    )
}

/// The warning or the refusal for a calibration that the lenses' residuals or the accelerometer's scale speak against.
/// Two doubts make a refusal, since they are independent.
pub fn of_misfit(
    fits: &[CalibrationFit],
    refined: &Refined,
    accel_scale: Option<f64>,
) -> Result<Option<Finding>, Finding> {
    let residual_px = f64::from(fits.iter().map(|fit| fit.reprojection_px).fold(0.0, f32::max));
    let stretch = accel_scale.map_or(0.0, |scale| scale - 1.0);
    let side = if stretch > 0.0 { "longer" } else { "shorter" };
    let lens_px = residual_px * refined.lens_misfit.sqrt();
    let lenses_matter = refined.lens_misfit > CALIBRATION.lens_share && refined.lens_shift_m > CALIBRATION.lens_shift_m;
    let lenses = (lens_px > CALIBRATION.lens_misfit_px[0] || lenses_matter)
        .then(|| format!("points miss by {residual_px:.1} px, in a pattern that other lenses would explain"));
    let scale = (stretch.abs() > CALIBRATION.scale_misfit[0]).then(|| {
        format!("by the accelerometer the head's path is {:.0} % {side} than by the pictures", stretch.abs() * 100.0)
    });
    let doubts: Vec<String> = lenses.into_iter().chain(scale).collect();
    let causes = doubts.join(", and ");
    let advice = "Check that the calibration is this rig's own, and calibrate the rig again.";
    if doubts.len() > 1 || lens_px > CALIBRATION.lens_misfit_px[1] || stretch.abs() > CALIBRATION.scale_misfit[1] {
        return Err(Finding::error(
            "calibration-mismatch",
            format!("The calibration does not fit, and probably belongs to another unit: {causes}."),
            advice,
        ));
    }
    let message =
        format!("The calibration fits poorly, and may belong to another unit: {causes}. The result is less certain.");
    Ok((!doubts.is_empty()).then(|| Finding::warning("calibration-poor", message, advice)))
}

pub fn of_cameras(map: &Map, fits: &[CalibrationFit], timings: &[Timing]) -> Vec<Finding> {
    let turns = map.rig.cameras.iter().zip(fits).filter(|(_, fit)| fit.corrected).map(|(camera, fit)| {
        Finding::note(
            "camera-turned",
            format!(
                "Camera {} is turned by {:.2}° from its calibration, which was corrected from the pictures.",
                camera.name, fit.misfit_deg
            ),
            "Calibrate the rig again when you can: it may have been bumped.",
        )
    });
    let strays = (0..fits.len()).filter(|&camera| is_stray(map, camera)).map(|camera| {
        let message = format!(
            "What camera {} shows does not move as the rest of the rig does, so it did not help to place the head.",
            map.rig.cameras[camera].name
        );
        Finding::warning(
            "camera-misfit",
            message,
            "Check that its lens is clear, its video is its own, and the calibration is this rig's.",
        )
    });
    turns.chain(strays).chain(of_timings(timings)).collect()
}

/// Whether a camera keeps giving corners that are never found again.
fn is_stray(map: &Map, camera: usize) -> bool {
    let own = || map.landmarks.iter().filter(|landmark| usize::from(landmark.camera) == camera);
    let kept = own().filter(|landmark| landmark.confirmed).count();
    let others_kept = map.landmarks.iter().filter(|landmark| landmark.confirmed).count() - kept;
    own().count().min(others_kept) >= CALIBRATION.stray_min_corners
        && (kept as f64) < CALIBRATION.stray_kept_share * own().count() as f64
}

fn of_timings(timings: &[Timing]) -> Vec<Finding> {
    let longest_ms = |of: fn(&Timing) -> f64, min_s: f64| {
        timings.iter().map(of).reduce(f64::max).filter(|&s| s > min_s).map(|s| s * 1e3)
    };
    let outcome = "The head's path allows for that, but it and the hands are less certain in fast motion.";
    let rolling = longest_ms(|timing| timing.yz().norm(), CALIBRATION.min_readout_s).map(|ms| {
        let message =
            format!("The cameras have a rolling shutter, which takes about {ms:.0} ms over a picture. {outcome}");
        Finding::warning("rolling-shutter", message, "Move slowly, or use cameras with a global shutter.")
    });
    let apart = longest_ms(|timing| timing.x.abs(), CALIBRATION.min_delay_s).map(|ms| {
        let message = format!("The cameras take their pictures up to {ms:.0} ms apart. {outcome}");
        Finding::warning("cameras-not-synchronised", message, "Trigger the cameras together.")
    });
    rolling.into_iter().chain(apart).collect()
}

pub fn not_level(segment: usize) -> Finding {
    Finding::warning(
        "segment-not-level",
        format!("The IMU does not cover or does not fit segment {segment}, so that segment is not gravity-aligned."),
        "Use segment 0 wherever up matters.",
    )
}

pub fn median_sigma_mm(samples: &[Option<HeadSample>]) -> f32 {
    median(samples.iter().flatten().map(|sample| f64::from(sample.sigma_mm))).unwrap_or(0.0) as f32
}

pub fn of_trajectory(
    samples: &[Option<HeadSample>],
    stamps_ns: &[i64],
    imu_clock_offset_ms: Option<f64>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(first) = samples.iter().position(Option::is_none) {
        let missing = samples.iter().filter(|sample| sample.is_none()).count();
        let from_s = (stamps_ns[first] - stamps_ns[0]) as f64 / 1e9;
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
    let median_sigma_mm = median_sigma_mm(samples);
    if median_sigma_mm > DOUBT.notable_mm {
        findings.push(Finding::warning(
            "head-uncertain",
            format!("The head's position is only known to about {median_sigma_mm:.0} mm."),
            "More light, slower turns, more to see in the room and a fresh calibration all help.",
        ));
    }
    if let Some(offset_ms) = imu_clock_offset_ms.filter(|offset_ms| offset_ms.abs() >= DOUBT.notable_offset_ms) {
        let side = if offset_ms < 0.0 { "ahead of" } else { "behind" };
        findings.push(Finding::note(
            "imu-clock-offset",
            format!("The IMU's clock is {:.1} ms {side} the cameras', which was measured from the pictures and allowed for.", offset_ms.abs()),
            "Nothing needs doing.",
        ));
    }
    findings
}
