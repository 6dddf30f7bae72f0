//! The last adjustment of the whole map, and how far off it may still be.

use nalgebra::{Point3, Vector3};
use shared::rig::Rig;
use vision::align::Alignment;

use crate::bundle::{Bundle, Scope};
use crate::calibration;
use crate::map::Map;
use crate::settings::CALIBRATION;

pub struct Refined {
    /// For each camera.
    pub misfits_deg: Vec<f64>,
    /// Of each keyframe's position, once its segment is laid over the truth.
    pub variances_m2: Vec<f64>,
}

pub fn refine(map: &mut Map, calibrated: &Rig) -> Refined {
    let mut bundle = Bundle::new(map, Scope::whole(map));
    bundle.adjust(2);
    for _ in 0..2 {
        bundle.judge_tracks();
        bundle.adjust(1);
    }
    bundle.apply(map);
    let mut errors = vec![vec![Vector3::zeros(); map.keyframes.len()]; CALIBRATION.draws as usize];
    for (errors, drawn) in errors.iter_mut().zip(bundle.plausible_errors(CALIBRATION.draws)) {
        bundle.keyframes().iter().zip(drawn).for_each(|(&keyframe, error)| errors[keyframe] = error.xyz());
    }
    drop(bundle);
    Refined { misfits_deg: calibration::review(map, calibrated), variances_m2: variances_m2(map, &errors) }
}

fn variances_m2(map: &Map, errors: &[Vec<Vector3<f64>>]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..map.keyframes.len()).collect();
    order.sort_by_key(|&keyframe| map.keyframes[keyframe].segment);
    let mut variances = vec![0.0; order.len()];
    for segment in order.chunk_by(|&a, &b| map.keyframes[a].segment == map.keyframes[b].segment) {
        let positions: Vec<Point3<f64>> =
            segment.iter().map(|&keyframe| map.keyframes[keyframe].world_from_head.translation.vector.into()).collect();
        for drawn in errors {
            let erred: Vec<Point3<f64>> =
                segment.iter().zip(&positions).map(|(&keyframe, position)| position + drawn[keyframe]).collect();
            let Some(alignment) = Alignment::rigid(&erred, &positions) else { continue };
            for (index, &keyframe) in segment.iter().enumerate() {
                variances[keyframe] +=
                    (alignment.apply(&erred[index]) - positions[index]).norm_squared() / errors.len() as f64;
            }
        }
    }
    variances
}
