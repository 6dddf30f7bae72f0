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
    let choosy = map.landmarks.iter().filter(|landmark| landmark.confirmed).count() >= KEYFRAMES.least_stereo;
    let shown = |landmark: &&Landmark| {
        let known = landmark.shape.nearness_sigma < DOUBT.shown_range_share * landmark.shape.place.nearness;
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
        map.sightings(landmark).filter_map(move |(keyframe, sighting)| {
            let pixel = map.rig.cameras[usize::from(sighting.camera)].lens.project(&sighting.bearing())?.cast();
            Some(MapObservation {
                point: point as u32,
                frame: map.keyframes[keyframe].frame as u32,
                camera: sighting.camera,
                pixel,
            })
        })
    });
    (points.collect(), observations.collect())
}

pub fn calibration_fits(map: &Map, calibrated: &Rig, misfits_deg: &[f64]) -> Vec<CalibrationFit> {
    let fits = map.rig.cameras.par_iter().zip(&calibrated.cameras).enumerate().map(|(index, (camera, calibrated))| {
        let misses_px = map.keyframes.iter().flat_map(|keyframe| {
            let viewpoint = Viewpoint::new(&keyframe.world_from_head, &camera.head_from_camera);
            keyframe.sightings.iter().filter(|sighting| usize::from(sighting.camera) == index).filter_map(
                move |sighting| {
                    let landmark = Some(map.landmark(sighting.landmark)).filter(|landmark| landmark.seen.len() > 1)?;
                    Some(
                        (camera.lens.project(&viewpoint.ray(&landmark.shape.place))?
                            - camera.lens.project(&sighting.bearing())?)
                        .norm(),
                    )
                },
            )
        });
        CalibrationFit {
            reprojection_px: median(misses_px).unwrap_or(0.0) as f32,
            misfit_deg: misfits_deg[index] as f32,
            corrected: camera.head_from_camera != calibrated.head_from_camera,
        }
    });
    fits.collect()
}
