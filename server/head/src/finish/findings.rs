//! What the head's result has to tell a collector.

use shared::episode::{CalibrationFit, HeadSample};
use shared::finding::{Finding, Misfit, OfHead};
use shared::rig::Timing;
use vision::statistics::median;

use super::refine::Refined;
use crate::map::{Keyframe, Map};
use crate::settings::{CALIBRATION, DOUBT};

pub fn nothing_tracked(map: &Map) -> Finding {
    if map.keyframes.is_empty() || map.keyframes.iter().any(Keyframe::has_scale) {
        return OfHead::NotTracked.finding();
    }
    OfHead::NoStereo.finding()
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
    let lens_px = residual_px * refined.lens_misfit.sqrt();
    let lenses_matter = refined.lens_misfit > CALIBRATION.lens_share && refined.lens_shift_m > CALIBRATION.lens_shift_m;
    let lenses = (lens_px > CALIBRATION.lens_misfit_px[0] || lenses_matter).then_some(Misfit::Lenses { residual_px });
    let scale = (stretch.abs() > CALIBRATION.scale_misfit[0]).then_some(Misfit::Scale { stretch });
    let misfits = &lenses.into_iter().chain(scale).collect::<Vec<_>>();
    if misfits.len() > 1 || lens_px > CALIBRATION.lens_misfit_px[1] || stretch.abs() > CALIBRATION.scale_misfit[1] {
        return Err(OfHead::CalibrationMismatch { misfits }.finding());
    }
    Ok((!misfits.is_empty()).then(|| OfHead::CalibrationPoor { misfits }.finding()))
}

pub fn of_cameras(map: &Map, fits: &[CalibrationFit], timings: &[Timing]) -> Vec<Finding> {
    let turned = map.rig.cameras.iter().zip(fits).filter(|(_, fit)| fit.corrected);
    let turns = turned.map(|(camera, fit)| OfHead::CameraTurned { camera: &camera.name, angle_deg: fit.misfit_deg });
    let strays = (0..fits.len()).filter(|&camera| is_stray(map, camera));
    let strays = strays.map(|camera| OfHead::CameraMisfit { camera: &map.rig.cameras[camera].name });
    turns.chain(strays).map(OfHead::finding).chain(of_timings(timings)).collect()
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
    let rolling = longest_ms(|timing| timing.yz().norm(), CALIBRATION.min_readout_s)
        .map(|readout_ms| OfHead::RollingShutter { readout_ms });
    let apart = longest_ms(|timing| timing.x.abs(), CALIBRATION.min_delay_s)
        .map(|apart_ms| OfHead::NotSynchronised { apart_ms });
    rolling.into_iter().chain(apart).map(OfHead::finding).collect()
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
        let first_s = (stamps_ns[first] - stamps_ns[0]) as f64 / 1e9;
        findings.push(OfHead::Missing { missing, frames: samples.len(), first_s });
    }
    if let Some(last @ 1..) = samples.iter().flatten().map(|sample| sample.segment).max() {
        findings.push(OfHead::Segments { count: last + 1 });
    }
    let sigma_mm = median_sigma_mm(samples);
    if sigma_mm > DOUBT.notable_mm {
        findings.push(OfHead::Uncertain { sigma_mm });
    }
    if let Some(offset_ms) = imu_clock_offset_ms.filter(|offset_ms| offset_ms.abs() >= DOUBT.notable_offset_ms) {
        findings.push(OfHead::ImuClockOffset { offset_ms });
    }
    findings.into_iter().map(OfHead::finding).collect()
}
