//! The map as an episode carries it.

use rayon::prelude::*;
use shared::episode::{CalibrationFit, MapObservation, MapPoint};
use shared::rig::Rig;
use vision::statistics::median;

use super::segment::World;
use crate::map::{Landmark, Map, Viewpoint};
use crate::settings::{DOUBT, KEYFRAMES};

/// The landmarks that stayed put, or in a clip too short to tell, all of them; and where keyframes saw them.
pub fn points(map: &Map, segments: &[u16], worlds: &[World]) -> (Vec<MapPoint>, Vec<MapObservation>) {
    let choosy = map.landmarks.iter().filter(|landmark| landmark.confirmed).count() >= KEYFRAMES.min_stereo;
    let shown = |landmark: &&Landmark| {
        let known = landmark.shape.inverse_depth_sigma < DOUBT.shown_range_share * landmark.shape.place.inverse_depth;
        known && !landmark.displaced && landmark.seen.len() > 1 && (landmark.confirmed || !choosy)
    };
    let ranked = map.landmarks.iter().filter(shown).filter_map(|landmark| {
        Some((landmark, segments.iter().position(|&id| id == map.keyframes[landmark.anchor as usize].segment)?))
    });
    let ranked: Vec<(&Landmark, usize)> = ranked.collect();
    let points = ranked.iter().map(|&(landmark, rank)| MapPoint {
        position: (worlds[rank].world_from_map * landmark.shape.place.position()).cast(),
        rgb: landmark.rgb,
        segment: rank as u16,
    });
    let observations = ranked.par_iter().enumerate().flat_map_iter(|(point, (landmark, _))| {
        map.observations(landmark).filter_map(move |(keyframe, observation)| {
            let pixel = map.rig.cameras[usize::from(observation.camera)].lens.project(&observation.bearing())?.cast();
            Some(MapObservation {
                point: point as u32,
                frame: map.keyframes[keyframe].frame as u32,
                camera: observation.camera,
                pixel,
            })
        })
    });
    (points.collect(), observations.collect())
}

pub fn calibration_fits(map: &Map, calibrated: &Rig, misfits_deg: &[f64]) -> Vec<CalibrationFit> {
    let fits = map.rig.cameras.par_iter().zip(&calibrated.cameras).enumerate().map(|(index, (camera, calibrated))| {
        let residuals_px = map.keyframes.iter().flat_map(|keyframe| {
            let viewpoint = Viewpoint::new(&keyframe.world_from_head, &camera.head_from_camera);
            keyframe.observations.iter().filter(|observation| usize::from(observation.camera) == index).filter_map(
                move |observation| {
                    let landmark =
                        Some(map.landmark(observation.landmark)).filter(|landmark| landmark.seen.len() > 1)?;
                    Some(
                        (camera.lens.project(&viewpoint.ray(&landmark.shape.place))?
                            - camera.lens.project(&observation.bearing())?)
                        .norm(),
                    )
                },
            )
        });
        CalibrationFit {
            reprojection_px: median(residuals_px).unwrap_or(0.0) as f32,
            misfit_deg: misfits_deg[index] as f32,
            corrected: camera.head_from_camera != calibrated.head_from_camera,
        }
    });
    fits.collect()
}
