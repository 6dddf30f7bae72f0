//! The head's pass over the pictures.

mod follow;
mod keyframe;
mod motion;
mod policy;
mod relocalisation;
mod seed;
#[cfg(test)]
mod tests;

use nalgebra::Vector3;
use shared::finding::Finding;
use shared::imu::ImuSample;
use shared::pose::Pose;
use shared::rig::Rig;
use vision::image::RigFrame;

use crate::finish::{Solution, finish};
use crate::inertial::Imu;
use crate::map::Map;
use crate::record::{Record, Tracked};
use crate::settings::{FOLLOWING, KEYFRAMES};
use follow::{Fix, Target, follow};
use motion::Motion;
use policy::Policy;

/// A pose as it is known when its frame arrives. The finished one differs by a change of world and about a millimetre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Provisional {
    pub world_from_head: Pose,
    /// Rises whenever the head is lost and a new world is begun.
    pub segment: u16,
}

pub struct Tracker {
    calibrated: Rig,
    imu: Imu,
    map: Map,
    records: Vec<Record>,
    motion: Motion,
    policy: Policy,
    /// What the last keyframe saw and no frame since has missed, in the order in which frames take turns at it.
    followed: Vec<Target>,
    segment: Option<Segment>,
}

#[derive(Clone, Copy)]
struct Segment {
    id: u16,
    first_keyframe: usize,
    attempts: relocalisation::Attempts,
    /// Where it began, for as long as no two cameras have shared a view to give it scale.
    unscaled_at: Option<Vector3<f64>>,
}

impl Tracker {
    /// `imu` is empty for a rig without one.
    pub fn new(rig: &Rig, imu: &[ImuSample]) -> Self {
        Self {
            calibrated: rig.clone(),
            imu: Imu::new(imu),
            map: Map::new(rig.clone()),
            records: Vec::new(),
            motion: Motion::default(),
            policy: Policy::default(),
            followed: Vec::new(),
            segment: None,
        }
    }

    /// For an IMU that shares no clock with the cameras: its stamps may be off by this much more than usual.
    pub fn with_clock_doubt(mut self, doubt_s: f64) -> Self {
        self.imu.clock_doubt_s = doubt_s;
        self
    }

    /// Takes the next frame, and keeps none of its pictures.
    pub fn push(&mut self, frame: &RigFrame) -> Option<Provisional> {
        let guesses = self.motion.guesses(&self.imu, &self.map.rig, frame.stamp_ns);
        let tracked = match self.find(frame, &guesses) {
            Some(fix) => Some(self.carry_on(frame, fix)),
            None => self.begin_segment(frame, &guesses[0]),
        };
        let provisional = tracked.as_ref().map(|tracked| {
            let keyframe = &self.map.keyframes[tracked.keyframe];
            Provisional {
                world_from_head: keyframe.world_from_head * tracked.keyframe_from_head,
                segment: keyframe.segment,
            }
        });
        provisional.inspect(|found| self.motion.rebase(frame.stamp_ns, &found.world_from_head));
        self.records.push(Record { stamp_ns: frame.stamp_ns, tracked });
        provisional
    }

    /// Fails if no frame could be placed, or if the calibration plainly does not fit the pictures.
    pub fn finish(mut self) -> Result<Solution, Finding> {
        finish(self.map, &mut self.records, &self.calibrated, &self.imu)
    }

    /// The head in the current segment: by following patches from a predicted pose, or else by descriptors.
    fn find(&mut self, frame: &RigFrame, guesses: &[Pose]) -> Option<Fix> {
        let segment = self.segment?;
        let last_posed = self.records.iter().rfind(|record| record.tracked.is_some())?;
        let interval_s = (frame.stamp_ns - last_posed.stamp_ns) as f64 / 1e9;
        let [min, max] = FOLLOWING.patches_a_frame;
        let count = ((FOLLOWING.patches_per_s * interval_s) as usize).clamp(min, max);
        let mut fix = follow(&self.map, frame, &self.followed, guesses, count);
        // After a gap, a weak fix may have locked on to the wrong tile of a pattern.
        if fix.as_ref().is_none_or(|fix| !fix.is_sure() && interval_s > FOLLOWING.coasting_s) {
            let near = self.map.seen_by(self.map.neighbours(&guesses[0], segment.id));
            let relocalised = relocalisation::Query::new(frame).locate(&self.map, &near);
            fix = Fix::better(fix, relocalised);
        }
        let strayed = |fix: &Fix, start: Vector3<f64>| {
            (fix.world_from_head.translation.vector - start).norm() > KEYFRAMES.unscaled_travel_m
        };
        fix.filter(|fix| !segment.unscaled_at.is_some_and(|start| strayed(fix, start)))
    }

    fn carry_on(&mut self, frame: &RigFrame, fix: Fix) -> Tracked {
        let shake = self.motion.learn(&self.imu, frame.stamp_ns, &fix.world_from_head);
        fix.displaced.iter().for_each(|&id| self.map.landmarks[id as usize].displaced = true);
        self.followed.drain(..fix.taken);
        if fix.taken > 0 {
            self.followed.extend(fix.observations.iter().map(Target::of));
        }
        let keyframe = self.map.keyframes.len() - 1;
        let keyframe_from_head = self.map.keyframes[keyframe].world_from_head.inv_mul(&fix.world_from_head);
        let wanted = self.policy.wants_keyframe(frame.stamp_ns, &keyframe_from_head, shake, &fix, self.followed.len());
        let promoted = if wanted { self.add_keyframe(frame, &fix.world_from_head) } else { None };
        promoted.unwrap_or(Tracked { keyframe, keyframe_from_head, observations: Some(fix.observations.into()) })
    }
}
