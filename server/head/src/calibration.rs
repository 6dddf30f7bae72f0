//! Whether a camera has been bumped: the map is adjusted with the cameras free to turn on their mounts, and a turn is
//! kept only where the pictures leave no doubt of it.

use nalgebra::Vector3;
use shared::pose::{Rotation, log};
use shared::rig::Rig;
use vision::statistics::root_mean_square;

use crate::bundle::{Bundle, Scope};
use crate::map::Map;
use crate::settings::CALIBRATION;

/// Gives each camera's turn from its `calibrated` mounting as the pictures suggest it, in degrees, and leaves the map
/// adjusted with those applied that are certain.
pub fn review(map: &mut Map, calibrated: &Rig) -> Vec<f64> {
    let cameras = 0..map.rig.cameras.len();
    let mounting = |rig: &Rig, camera: usize| rig.cameras[camera].head_from_camera.rotation;
    let as_calibrated = |map: &Map, camera: usize| mounting(&map.rig, camera) == mounting(calibrated, camera);
    let held = cameras.clone().find(|&camera| as_calibrated(map, camera)).unwrap_or(0);
    let mut bundle = Bundle::new(
        map,
        Scope { cameras: cameras.clone().filter(|&camera| camera != held).collect(), ..Scope::whole(map) },
    );
    bundle.adjust(2);
    bundle.adjust(1);
    // In the head's frame.
    let turns: Vec<Rotation> =
        cameras.clone().map(|camera| bundle.mount(camera).rotation * mounting(calibrated, camera).inverse()).collect();
    let errors = bundle.plausible_errors(CALIBRATION.draws);
    let error = |draw: usize, camera: usize| -> Vector3<f64> {
        let from_end = cameras.len() - camera - usize::from(camera < held);
        if camera == held {
            Vector3::zeros()
        } else {
            mounting(calibrated, camera) * errors[draw][errors[draw].len() - from_end].xyz()
        }
    };
    // Only turns between cameras show in the pictures, so the one that agrees best with the others is taken to be right.
    let disagreement = |camera: usize| turns.iter().map(|other| other.angle_to(&turns[camera])).sum::<f64>();
    let steady = cameras
        .clone()
        .fold(held, |best, camera| if disagreement(camera) < 0.9 * disagreement(best) { camera } else { best });
    let misfits: Vec<Vector3<f64>> = turns.iter().map(|turn| log(&(turns[steady].inverse() * turn))).collect();
    let is_certain = |&camera: &usize| {
        let along = |draw: usize| (error(draw, camera) - error(draw, steady)).dot(&misfits[camera].normalize());
        let sigma = root_mean_square((0..errors.len()).map(along)).unwrap_or(f64::INFINITY);
        misfits[camera].norm() > (CALIBRATION.least_turn_sigmas * sigma).max(CALIBRATION.least_turn_deg.to_radians())
    };
    let turned: Vec<usize> = cameras.clone().filter(is_certain).collect();
    if !turned.is_empty() || !cameras.clone().all(|camera| as_calibrated(map, camera)) {
        bundle.apply(map);
        map.keyframes.iter_mut().for_each(|keyframe| keyframe.world_from_head.rotation *= turns[steady]);
        for camera in cameras {
            let turn =
                if turned.contains(&camera) { turns[steady].inverse() * turns[camera] } else { Rotation::identity() };
            map.rig.cameras[camera].head_from_camera.rotation = turn * mounting(calibrated, camera);
        }
        let mut bundle = Bundle::new(map, Scope { cameras: turned, ..Scope::whole(map) });
        bundle.adjust(2);
        bundle.apply(map);
    }
    misfits.iter().map(|misfit| misfit.norm().to_degrees()).collect()
}
