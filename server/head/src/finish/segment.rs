//! The frames that share a world, from their places in the map to their samples.

use std::collections::BTreeMap;

use nalgebra::{Point3, Translation3, Vector3};
use shared::episode::{HeadSample, State};
use shared::finding::Finding;
use shared::pose::Pose;
use shared::rig::Rig;
use vision::align::centroid;

use super::{Placed, findings};
use crate::inertial::{Fused, Imu, Measured, fuse, levelling, up_by_mounting};
use crate::map::Map;
use crate::record::Record;
use crate::settings::{CALIBRATION, KEYFRAMES};

/// The segments that are worth keeping, the one with most frames first. A scrap is kept only if it is much of the clip.
pub fn ranked(map: &Map, records: &[Record]) -> Result<Vec<u16>, Finding> {
    let mut stamps: BTreeMap<u16, Vec<i64>> = BTreeMap::new();
    for record in records {
        if let Some(tracked) = &record.tracked {
            stamps.entry(map.keyframes[tracked.keyframe].segment).or_default().push(record.stamp_ns);
        }
    }
    let lasts = |stamps: &[i64]| (stamps[stamps.len() - 1] - stamps[0]) as f64 / 1e9 >= KEYFRAMES.shortest_segment_s;
    let has_scale = |id: u16| map.keyframes.iter().any(|keyframe| keyframe.segment == id && keyframe.has_scale());
    let mut kept: Vec<(u16, usize)> = (stamps.iter())
        .filter(|&(&id, stamps)| 2 * stamps.len() >= records.len() || lasts(stamps) && has_scale(id))
        .map(|(&id, stamps)| (id, stamps.len()))
        .collect();
    kept.sort_by_key(|&(_, frames)| std::cmp::Reverse(frames));
    if kept.is_empty() {
        return Err(findings::nothing_tracked(map));
    }
    Ok(kept.into_iter().map(|(id, _)| id).collect())
}

pub struct Segment<'a> {
    pub id: u16,
    /// Its number in the result.
    pub rank: u16,
    pub stamps_ns: &'a [i64],
    pub placed: &'a [Option<Placed>],
}

#[derive(Default)]
pub struct World {
    pub world_from_map: Pose,
    pub clock_offset_s: Option<f64>,
    pub scale: Option<f64>,
    pub imu_refused: Option<Finding>,
}

impl Segment<'_> {
    fn own(&self, frame: usize) -> Option<&Placed> {
        self.placed[frame].as_ref().filter(|placed| placed.segment == self.id)
    }

    /// Writes its frames into `samples`, over any that a larger segment only bridged.
    pub fn solve(&self, rig: &Rig, imu: &Imu, assumed_offset_s: f64, samples: &mut [Option<HeadSample>]) -> World {
        let mut own = (0..self.placed.len()).filter(|&frame| self.own(frame).is_some());
        let Some(first) = own.next() else { return World::default() };
        let frames = first..own.next_back().unwrap_or(first) + 1;
        let measured: Vec<Option<Measured>> = frames.clone().map(|frame| Some(self.own(frame)?.measured)).collect();
        let (fused, imu_refused) =
            match (!imu.is_empty()).then(|| fuse(imu, &self.stamps_ns[frames.clone()], &measured, assumed_offset_s)) {
                Some(Ok(fused)) => (fused, None),
                refused => (unaided(rig, &measured), refused.and_then(Result::err)),
            };
        let start = fused.poses[0].map_or(Pose::identity(), |(pose, _)| pose);
        let world_from_map =
            levelling(&fused.up, &(start * rig.forward())) * Translation3::from(-start.translation.vector);
        let positions: Vec<Point3<f64>> =
            fused.poses.iter().flatten().map(|(pose, _)| pose.translation.vector.into()).collect();
        let middle = centroid(&positions).unwrap_or_default().coords;
        let stretch_squared =
            fused.scale.map_or(0.0, |scale| ((scale - 1.0).powi(2) - CALIBRATION.accel_scale_error.powi(2)).max(0.0));
        let mut lasting_variance_m2 = 0.0;
        for (frame, fused) in frames.zip(fused.poses) {
            let placed = self.own(frame);
            let Some((pose, variance_m2)) = fused.filter(|_| placed.is_some() || samples[frame].is_none()) else {
                continue;
            };
            lasting_variance_m2 = placed.map_or(lasting_variance_m2, |placed| placed.lasting_variance_m2);
            let stretched_m2 = (pose.translation.vector - middle).norm_squared() * stretch_squared;
            samples[frame] = Some(HeadSample {
                world_from_head: world_from_map * pose,
                state: if placed.is_some() { State::Measured } else { State::Bridged },
                segment: self.rank,
                sigma_mm: ((variance_m2 + lasting_variance_m2 + stretched_m2).sqrt() * 1e3) as f32,
                keyframe: placed.is_some_and(|placed| placed.keyframe),
            });
        }
        World { world_from_map, clock_offset_s: fused.clock_offset_s, scale: fused.scale, imu_refused }
    }
}

/// The poses as the pictures give them, with up where the rig's top mostly points.
fn unaided(rig: &Rig, measured: &[Option<Measured>]) -> Fused {
    let top = up_by_mounting(rig);
    let up = measured.iter().flatten().map(|measured| measured.world_from_head * top).sum::<Vector3<f64>>();
    let poses = measured
        .iter()
        .map(|measured| measured.map(|measured| (measured.world_from_head, measured.position_variance())));
    Fused { poses: poses.collect(), up: up.try_normalize(1e-6).unwrap_or(top), clock_offset_s: None, scale: None }
}
