//! Whether a camera has been bumped: the map is adjusted with the cameras free to turn on their mounts, and a turn is
//! kept only where the pictures leave no doubt of it.

use std::cell::LazyCell;

use nalgebra::Vector3;
use shared::pose::{Rotation, log};
use shared::rig::Rig;

use crate::bundle::{Bundle, Change, Scope, is_certain};
use crate::map::Map;
use crate::settings::{CALIBRATION, SOLVING};

/// Gives each camera's turn from its `calibrated` mounting as the pictures suggest it, in degrees, and leaves the map
/// adjusted with those applied that are certain.
pub fn review(map: &mut Map, calibrated: &Rig) -> Vec<f64> {
    let cameras = || 0..calibrated.cameras.len();
    let mounting = |camera: usize| calibrated.cameras[camera].head_from_camera.rotation;
    let held = cameras().find(|&camera| map.rig.cameras[camera] == calibrated.cameras[camera]).unwrap_or(0);
    let mut bundle =
        Bundle::new(map, Scope { cameras: cameras().filter(|&camera| camera != held).collect(), ..Scope::whole(map) });
    bundle.adjust(SOLVING.extrinsics_iterations);
    // In the head's frame.
    let turns: Vec<Rotation> =
        cameras().map(|camera| bundle.mount(camera).rotation * mounting(camera).inverse()).collect();
    let steady = steadiest(&turns, held);
    let misfits: Vec<Vector3<f64>> = turns.iter().map(|turn| log(&(turns[steady].inverse() * turn))).collect();
    let errors = LazyCell::new(|| bundle.probe(None).plausible_errors());
    let is_turned = |&camera: &usize| {
        let between = |error: &Change| {
            mounting(camera) * error.cameras[camera].xyz() - mounting(steady) * error.cameras[steady].xyz()
        };
        misfits[camera].norm().to_degrees() > CALIBRATION.min_turn_deg && is_certain(&misfits[camera], &errors, between)
    };
    let turned: Vec<usize> = cameras().filter(is_turned).collect();
    if !turned.is_empty() || map.rig != *calibrated {
        bundle.apply(map);
        map.keyframes.iter_mut().for_each(|keyframe| keyframe.world_from_head.rotation *= turns[steady]);
        map.rig = calibrated.clone();
        for &camera in &turned {
            map.rig.cameras[camera].head_from_camera.rotation =
                turns[steady].inverse() * turns[camera] * mounting(camera);
        }
        let mut bundle = Bundle::new(map, Scope { cameras: turned, ..Scope::whole(map) });
        bundle.adjust(SOLVING.extrinsics_iterations);
        bundle.apply(map);
    }
    misfits.iter().map(|misfit| misfit.norm().to_degrees()).collect()
}

/// Only turns between cameras show in the pictures, so the camera that agrees best with the others is trusted.
fn steadiest(turns: &[Rotation], if_tied: usize) -> usize {
    let disagreement = |camera: usize| turns.iter().map(|other| other.angle_to(&turns[camera])).sum::<f64>();
    (0..turns.len()).fold(if_tied, |best, camera| {
        if disagreement(camera) < CALIBRATION.steadier_share * disagreement(best) { camera } else { best }
    })
}
