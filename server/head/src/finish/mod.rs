//! After the last frame: the whole map is adjusted and frozen, and every frame is placed in it.

mod export;
pub mod findings;
mod refine;
mod segment;

use rayon::prelude::*;
use shared::episode::{CalibrationFit, HeadSample, MapObservation, MapPoint};
use shared::finding::{Finding, OfHead};
use shared::rig::{Rig, Timing};

use crate::inertial::{Imu, Measured};
use crate::locate::{Correspondence, Locator};
use crate::map::{Map, Viewpoint};
use crate::record::{Record, Tracked};
use crate::settings::{DOUBT, FOLLOWING};

pub struct Solution {
    /// One for each frame pushed. Each segment's world has z up, and its origin where the head first was.
    pub samples: Vec<Option<HeadSample>>,
    /// With any camera's turn corrected.
    pub rig: Rig,
    /// One for each camera, or none if they all expose at the frame's stamp.
    pub timings: Vec<Timing>,
    pub map: Vec<MapPoint>,
    pub observations: Vec<MapObservation>,
    /// Of segment 0.
    pub gravity_aligned: bool,
    /// One for each camera.
    pub calibration: Vec<CalibrationFit>,
    /// What had to be added to the IMU's stamps, if the motion showed it.
    pub imu_clock_offset_ms: Option<f64>,
    pub findings: Vec<Finding>,
}

/// A frame's place in the frozen map.
struct Placed {
    measured: Measured,
    segment: u16,
    keyframe: bool,
    /// The error that smoothing cannot remove: the map's own around here, and what lasts of the frame's.
    lasting_variance_m2: f64,
}

pub fn finish(mut map: Map, records: &mut [Record], calibrated: &Rig, imu: &Imu) -> Result<Solution, Finding> {
    let segments = segment::ranked(&map, records)?;
    let refined = refine::refine(&mut map, records, calibrated);
    let calibration = export::calibration_fits(&map, calibrated, &refined.misfits_deg);
    let mut findings = findings::of_cameras(&map, &calibration, refined.timings.as_deref().unwrap_or_default());
    let placed: Vec<Option<Placed>> =
        records.par_iter().map(|record| place(&map, record.tracked.as_ref()?, &refined)).collect();

    let stamps_ns: Vec<i64> = records.iter().map(|record| record.stamp_ns).collect();
    let mut samples = vec![None; records.len()];
    let mut worlds = Vec::<segment::World>::new();
    for (rank, &id) in segments.iter().enumerate() {
        let offset_s = worlds.first().and_then(|largest| largest.clock_offset_s).unwrap_or(0.0);
        worlds.push(segment::Segment { id, rank: rank as u16, stamps_ns: &stamps_ns, placed: &placed }.solve(
            &map.rig,
            imu,
            offset_s,
            &mut samples,
        ));
    }
    match &worlds[0].imu_refused {
        Some(refusal) => findings.push(refusal.clone()),
        None => {
            let unlevelled = (0..worlds.len()).filter(|&rank| worlds[rank].imu_refused.is_some());
            findings.extend(unlevelled.map(|segment| OfHead::SegmentNotLevel { segment }.finding()));
        }
    }
    findings.extend(findings::of_misfit(&calibration, &refined, worlds[0].scale)?);
    let (points, observations) = export::points(&map, &segments, &worlds);
    let imu_clock_offset_ms = worlds[0].clock_offset_s.map(|offset_s| offset_s * 1e3);
    findings.extend(findings::of_trajectory(&samples, &stamps_ns, imu_clock_offset_ms));
    let gravity_aligned = !imu.is_empty() && worlds[0].imu_refused.is_none();
    Ok(Solution {
        samples,
        rig: map.rig,
        timings: refined.timings.unwrap_or_default(),
        map: points,
        observations,
        gravity_aligned,
        calibration,
        imu_clock_offset_ms,
        findings,
    })
}

/// Pose-only PnP, on the landmarks that stayed put where there are enough of them.
fn place(map: &Map, tracked: &Tracked, refined: &refine::Refined) -> Option<Placed> {
    let keyframe = &map.keyframes[tracked.keyframe];
    let start = keyframe.world_from_head * tracked.keyframe_from_head;
    let viewpoints = Viewpoint::of_rig(&map.rig, &start);
    let observations = tracked.observations.as_deref().unwrap_or(&keyframe.observations);
    let known = || {
        observations
            .iter()
            .map(|observation| (observation, map.landmark(observation.landmark)))
            .filter(|(_, landmark)| !landmark.seen.is_empty() && !landmark.displaced)
    };
    let choosy = known().filter(|(_, landmark)| landmark.confirmed).count() >= 3 * FOLLOWING.min_observations;
    let correspondences = known().filter(|(_, landmark)| landmark.confirmed || !choosy);
    let correspondences: Vec<Correspondence> = correspondences
        .map(|(&observation, landmark)| Correspondence::new(observation, &landmark.shape, &viewpoints, landmark.trust))
        .collect();
    let locator = Locator { rig: &map.rig, correspondences: &correspondences };
    let located = (correspondences.len() >= FOLLOWING.min_observations / 2).then(|| locator.settle(&start))?;
    let measured = Measured {
        world_from_head: located.world_from_head,
        information: locator.information(&located.world_from_head, located.noise),
    };
    let lasting = if refined.timings.is_some() { DOUBT.rolling } else { DOUBT.lasting };
    Some(Placed {
        measured,
        segment: keyframe.segment,
        keyframe: tracked.observations.is_none(),
        lasting_variance_m2: refined.variances_m2[tracked.keyframe] + lasting * lasting * measured.position_variance(),
    })
}
