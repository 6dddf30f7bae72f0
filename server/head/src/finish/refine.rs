//! The last adjustment of the whole map, and how far off it may still be.

use nalgebra::Point3;
use shared::rig::Rig;
use shared::rig::Timing;
use vision::align::Alignment;
use vision::statistics::mean;

use crate::bundle::{Bundle, Change, Scope};
use crate::calibration::shutter;
use crate::calibration::{lenses, mounts};
use crate::map::Map;
use crate::record::Record;
use crate::settings::{CALIBRATION, DOUBT, SOLVING};

pub struct Refined {
    /// For each camera.
    pub misfits_deg: Vec<f64>,
    /// For each camera, if they had to be allowed for.
    pub timings: Option<Vec<Timing>>,
    /// The share of the map's residuals that other lenses would explain.
    pub lens_misfit: f64,
    /// How far they would move the keyframes.
    pub lens_shift_m: f64,
    /// Of each keyframe's position, once its segment is laid over the truth.
    pub variances_m2: Vec<f64>,
}

pub fn refine(map: &mut Map, records: &mut [Record], calibrated: &Rig) -> Refined {
    // What has moved may have begun to do so unnoticed, and have drawn the head along. Only its first instant is kept,
    // which still tells of the calibration.
    for landmark in map.landmarks.iter_mut().filter(|landmark| landmark.displaced) {
        landmark.confirmed = false;
        landmark.seen.retain(|&(keyframe, _)| keyframe == landmark.anchor);
    }
    let mut bundle = adjust(map);
    let mut timings = None::<Vec<Timing>>;
    for _ in 0..CALIBRATION.timing_rounds {
        let Some(more) = shutter::allow_for(map, records) else { break };
        timings = Some(timings.map_or(more.clone(), |so_far| so_far.iter().zip(more).map(|(a, b)| a + b).collect()));
        bundle = adjust(map);
    }
    let errors = bundle.probe(None).plausible_errors();
    drop(bundle);
    let misfits_deg = mounts::review(map, calibrated);
    let lenses = lenses::misfit(map);

    let by_chance = variances_m2(map, &errors);
    let by_lenses = variances_m2(map, &[lenses.change]);
    Refined {
        misfits_deg,
        timings,
        lens_misfit: lenses.explained,
        lens_shift_m: mean(by_lenses.iter().copied()).unwrap_or(0.0).sqrt(),
        variances_m2: by_chance
            .iter()
            .zip(by_lenses)
            .map(|(chance, lenses)| chance * DOUBT.resampled.powi(2) + lenses)
            .collect(),
    }
}

fn adjust(map: &mut Map) -> Bundle {
    let mut bundle = Bundle::new(map, Scope::whole(map));
    bundle.adjust(SOLVING.final_iterations);
    for _ in 0..SOLVING.reweightings {
        bundle.reweight_tracks();
        bundle.adjust(1);
    }
    bundle.apply(map);
    bundle
}

/// The mean of the changes' squared shifts, less what only moves a segment as a whole.
fn variances_m2(map: &Map, changes: &[Change]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..map.keyframes.len()).collect();
    order.sort_by_key(|&keyframe| map.keyframes[keyframe].segment);
    let mut variances = vec![0.0; order.len()];
    for segment in order.chunk_by(|&a, &b| map.keyframes[a].segment == map.keyframes[b].segment) {
        let position = |&keyframe: &usize| Point3::from(map.keyframes[keyframe].world_from_head.translation.vector);
        let positions: Vec<Point3<f64>> = segment.iter().map(position).collect();
        for change in changes {
            let shift = |keyframe: &usize| change.shifts.get(*keyframe).copied().unwrap_or_default();
            let erred: Vec<Point3<f64>> = segment.iter().map(|keyframe| position(keyframe) + shift(keyframe)).collect();
            let Some(alignment) = Alignment::rigid(&erred, &positions) else { continue };
            for (index, &keyframe) in segment.iter().enumerate() {
                variances[keyframe] +=
                    (alignment.apply(&erred[index]) - positions[index]).norm_squared() / changes.len() as f64;
            }
        }
    }
    variances
}
