//! The calibration among a recording's files, known by its content.

use shared::finding::{Code, Finding, OfCalibration, listed};

use super::{Calibration, document, euroc, imu_at_origin};
use crate::files::layout::distance;
use crate::files::{Entry, Kind};
use crate::limits::LIMITS;
use crate::tree::Node;
use crate::words::numbers_in;

/// `camera` is any file with the recording's pictures.
pub fn search(files: &[Entry], camera: &Entry) -> Result<Option<Calibration>, Finding> {
    let is_named = |file: &Entry| {
        ["calib", "camchain", "imucam", "sensor.y"].iter().any(|sign| file.base().to_lowercase().contains(sign))
    };
    let mut documents: Vec<&Entry> = files.iter().filter(|file| file.kind == Kind::Document).collect();
    documents.sort_by_cached_key(|file| (!is_named(file), distance(camera, file)));
    documents.truncate(LIMITS.documents_opened);

    let mut whole = Vec::new();
    let mut single = Vec::new();
    let mut stranger = None;
    for &file in &documents {
        match document::text(file).and_then(|text| Calibration::parse(&file.name, &text)) {
            Ok(Some(calibration)) if calibration.format == "EuRoC" => single.push((file, calibration)),
            Ok(Some(calibration)) => whole.push((distance(camera, file).0, calibration)),
            Ok(None) => stranger = stranger.or(is_named(file).then_some(file)),
            Err(refusal) if is_named(file) || refusal.code == Code::CalibrationInvalid => return Err(refusal),
            Err(_) => {}
        }
    }
    // A calibration of the whole rig among EuRoC's own files was put there to be used.
    if whole.is_empty() && !single.is_empty() {
        return join_sensors(single, &documents).map(Some);
    }
    match stranger {
        Some(file) if whole.is_empty() && camera.kind != Kind::Mcap => {
            Err(OfCalibration::Unknown { file: &file.name }.into())
        }
        _ => choose(whole),
    }
}

/// The nearest and fullest: Kalibr leaves a chain without the IMU beside the one with it.
fn choose(mut found: Vec<(usize, Calibration)>) -> Result<Option<Calibration>, Finding> {
    let rank = |(distance, one): &(usize, Calibration)| (one.cameras.len() < 2, one.imus.is_empty(), *distance);
    let best = found.iter().map(rank).min();
    found.retain(|one| Some(rank(one)) == best);
    found.dedup_by(|(_, a), (_, b)| a.cameras == b.cameras);
    if found.len() > 1 {
        return Err(OfCalibration::Ambiguous { files: listed(found.iter().map(|(_, one)| &one.file)) }.into());
    }
    Ok(found.pop().map(|(_, calibration)| calibration))
}

fn join_sensors(mut single: Vec<(&Entry, Calibration)>, documents: &[&Entry]) -> Result<Calibration, Finding> {
    let sensor_name =
        |file: &Entry| file.stem().rsplit('/').find(|part| *part != "sensor").unwrap_or("cam0").to_owned();
    single.sort_by_cached_key(|(file, _)| (numbers_in(&sensor_name(file)), file.name.clone()));
    let shown = listed(single.iter().map(|(file, _)| &file.name)).to_string();
    let cameras = single.into_iter().filter_map(|(file, mut calibration)| {
        let mut mounted = calibration.cameras.pop()?;
        mounted.camera.name = sensor_name(file);
        Some(mounted)
    });
    let imus = documents.iter().filter_map(|file| {
        let value = document::parse(&file.name, &document::text(file).ok()?).ok()?;
        Some(euroc::imu(&Node::root(&value))?.map(|pose| (sensor_name(file), pose)))
    });
    let imus = imus.collect::<Result<Vec<_>, _>>().map(|imus| if imus.is_empty() { imu_at_origin() } else { imus });
    Calibration::new(&shown, "EuRoC", imus.map(|imus| (cameras.collect(), imus)))
}
