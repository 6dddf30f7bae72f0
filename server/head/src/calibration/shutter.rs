//! Rolling shutters, and cameras that are not triggered together: a pixel's own instant is fitted as a plane over each
//! picture, and observations are moved to the frame's stamp.

use std::cell::LazyCell;

use nalgebra::{Vector3, Vector6};
use rayon::prelude::*;
use shared::pose::{Pose, Rotation, log};
use shared::rig::{Camera, Timing};

use crate::bundle::{Change, Seen, is_certain};
use crate::map::{Landmark, Map, Observation, Viewpoint, stepped};
use crate::record::Record;
use crate::settings::{CALIBRATION, INERTIAL};

/// Measures the cameras' timings and, if any is certain, takes them out of every observation. The map then needs
/// adjusting.
pub fn allow_for(map: &mut Map, records: &mut [Record]) -> Option<Vec<Timing>> {
    let velocities = velocities(map, records);
    let timings = measure(map, records, &velocities)?;
    let Map { rig, keyframes, landmarks } = map;
    let retime = |observations: &mut [Observation], pose: &Pose, velocity: &Vector6<f64>| {
        for observation in observations {
            let camera = usize::from(observation.camera);
            retime(
                observation,
                &landmarks[observation.landmark as usize],
                &rig.cameras[camera],
                &timings[camera],
                pose,
                velocity,
            );
        }
    };
    records.par_iter_mut().zip(&velocities).for_each(|(record, velocity)| {
        let Some(tracked) = &mut record.tracked else { return };
        let pose = keyframes[tracked.keyframe].world_from_head * tracked.keyframe_from_head;
        retime(tracked.observations.as_deref_mut().unwrap_or_default(), &pose, velocity);
    });
    for (keyframe, velocity) in keyframes.iter_mut().zip(at_keyframes(records, &velocities)) {
        retime(&mut keyframe.observations, &keyframe.world_from_head, &velocity);
    }
    Some(timings)
}

fn measure(map: &Map, records: &[Record], velocities: &[Vector6<f64>]) -> Option<Vec<Timing>> {
    let velocities = at_keyframes(records, velocities);
    // Only motion that is brisk and varied tells a late row from a lens that is slightly off.
    let brisk = velocities.iter().filter(|velocity| velocity.fixed_rows::<3>(3).norm() > INERTIAL.min_turning);
    if brisk.count() < CALIBRATION.min_brisk_keyframes {
        return None;
    }
    let timing_jacobian = |seen: &Seen| {
        Some(
            seen.pose_jacobian
                * velocities[seen.keyframe]
                * map.rig.cameras[seen.camera].timing_terms(&seen.bearing)?.transpose()
                * CALIBRATION.timing_sigma_s,
        )
    };
    let of = |change: &Change, camera: usize| {
        (change.cameras[camera].fixed_rows::<3>(3) - Vector3::x() * change.cameras[0][3]) * CALIBRATION.timing_sigma_s
    };
    let bundle = super::with_free_extrinsics(map);
    let probe = bundle.probe(Some(&timing_jacobian));
    let (change, explained) = probe.best();
    let errors = LazyCell::new(|| probe.plausible_errors());
    let timings: Vec<Timing> = (0..map.rig.cameras.len()).map(|camera| of(&change, camera)).collect();
    let is_off = |(camera, timing): (usize, &Timing)| {
        (timing.x.abs() > CALIBRATION.min_delay_s || timing.yz().norm() > CALIBRATION.min_readout_s)
            && is_certain(timing, &errors, |error| of(error, camera))
    };
    (explained > CALIBRATION.min_explained && timings.iter().enumerate().any(is_off)).then_some(timings)
}

fn retime(
    observation: &mut Observation,
    landmark: &Landmark,
    camera: &Camera,
    timing: &Timing,
    pose: &Pose,
    velocity: &Vector6<f64>,
) -> Option<()> {
    let delay_s = camera.timing_terms(&observation.bearing())?.dot(timing);
    let [stamped, exposed] = [*pose, stepped(pose, &(velocity * delay_s))]
        .map(|pose| Viewpoint::new(&pose, &camera.head_from_camera).ray(&landmark.shape.place));
    observation.across *= Rotation::rotation_between(&stamped, &exposed)?.to_rotation_matrix().matrix().cast::<f32>();
    Some(())
}

/// At each frame, as a step of [`stepped`] a second; from the frames on either side, or from the one that there is.
fn velocities(map: &Map, records: &[Record]) -> Vec<Vector6<f64>> {
    let posed = |frame: usize| {
        let tracked = records.get(frame)?.tracked.as_ref()?;
        let keyframe = &map.keyframes[tracked.keyframe];
        Some((records[frame].stamp_ns, keyframe.world_from_head * tracked.keyframe_from_head, keyframe.segment))
    };
    let between = |[earlier, later]: [usize; 2]| {
        let (from_ns, from, segment) = posed(earlier)?;
        let (to_ns, to, same) = posed(later)?;
        let shift = to.translation.vector - from.translation.vector;
        let turn = log(&(to.rotation * from.rotation.inverse()));
        (segment == same && from_ns < to_ns)
            .then(|| Vector6::from_iterator(shift.iter().chain(&turn).copied()) * 1e9 / (to_ns - from_ns) as f64)
    };
    let around =
        |frame: usize| [[frame.saturating_sub(1), frame + 1], [frame, frame + 1], [frame.saturating_sub(1), frame]];
    (0..records.len()).map(|frame| around(frame).into_iter().find_map(between).unwrap_or_default()).collect()
}

fn at_keyframes(records: &[Record], velocities: &[Vector6<f64>]) -> Vec<Vector6<f64>> {
    let is_keyframe = |record: &Record| record.tracked.as_ref().is_some_and(|tracked| tracked.observations.is_none());
    records.iter().zip(velocities).filter(|(record, _)| is_keyframe(record)).map(|(_, velocity)| *velocity).collect()
}
