//! One hand through time.

use nalgebra::{Point3, Vector3};
use shared::hand::{Joints, Side};
use shared::pose::Pose;
use vision::statistics::{mean, median};

use super::observe::Observation;
use crate::sighting::{self, Sighting};
use crate::spool::Spooled;

#[derive(Clone, Debug)]
pub struct Sample {
    pub frame: usize,
    /// As the head's tracker had it at the time.
    pub world_from_head: Pose,
    pub observation: Observation,
    /// How many cameras should agree on it: two, unless only one shows all of it.
    pub views_owed: usize,
    /// The hand in each camera that shows it, the one between the others first.
    pub windows: Vec<Spooled>,
    /// The unit direction from wrist to elbow in the head's frame, where stereo found it.
    pub forearm: Option<Vector3<f64>>,
}

impl Sample {
    pub fn in_world(&self) -> Joints {
        self.observation.landmarks.map(|point| self.world_from_head * point)
    }

    /// 0 to 1: that it is a hand of this side.
    pub fn likeness(&self, side: Side) -> f64 {
        mean(self.observation.sightings.iter().map(|sighting: &Sighting| f64::from(sighting.likeness(side))))
            .unwrap_or(0.5)
    }

    /// The hand's size, if more than one camera measured it.
    pub fn size_m(&self) -> Option<f64> {
        (self.observation.sightings.len() > 1).then(|| sighting::size(&self.observation.landmarks))
    }
}

/// Samples in the order that they were followed in; never empty.
#[derive(Clone, Debug)]
pub struct Trail(pub Vec<Sample>);

impl Trail {
    pub fn last(&self) -> &Sample {
        &self.0[self.0.len() - 1]
    }

    /// The latest sample up to `frame`, if the trail spans it.
    pub fn at(&self, frame: usize) -> Option<&Sample> {
        self.0[..self.0.partition_point(|sample| sample.frame <= frame)].last().filter(|_| frame <= self.last().frame)
    }

    pub fn shares_time_with(&self, other: &Trail) -> bool {
        self.0[0].frame <= other.last().frame && other.0[0].frame <= self.last().frame
    }

    /// Enough to judge by, and few enough to judge at every step.
    pub fn recent(&self) -> &[Sample] {
        &self.0[self.0.len().saturating_sub(30)..]
    }

    pub fn size_m(&self) -> Option<f64> {
        median(self.0.iter().rev().filter_map(Sample::size_m).take(30))
    }

    /// The side that it has looked like, once that is clear.
    pub fn side(&self) -> Option<Side> {
        const CLEAR_VOTES: f64 = 1.0;
        Side::BOTH
            .into_iter()
            .find(|&side| self.recent().iter().map(|sample| sample.likeness(side) - 0.5).sum::<f64>() > CLEAR_VOTES)
    }

    /// Where the hand will be in the world if it keeps most of its speed. One camera's range is too unsteady to
    /// give a speed toward `eye`, which is in the head's frame.
    pub fn predicted(&self, frame: usize, eye: Point3<f64>) -> Joints {
        const KEPT: f64 = 0.8;
        let (last, ahead) = (self.last(), frame.abs_diff(self.last().frame));
        let before = self.0.iter().rev().take(3).find(|sample| sample.frame.abs_diff(last.frame) >= ahead);
        let before = before.unwrap_or(&self.0[self.0.len().saturating_sub(2)]);
        let middle = sighting::centre(&last.in_world());
        let mut step = middle - sighting::centre(&before.in_world());
        if last.size_m().and(before.size_m()).is_none() {
            let sight = (middle - last.world_from_head * eye).normalize();
            step -= sight * sight.dot(&step);
        }
        let steps = (ahead as f64 / last.frame.abs_diff(before.frame).max(1) as f64).min(1.5);
        last.in_world().map(|point| point + step * KEPT * steps)
    }

    /// A trail that goes astray ends on what the cameras do not agree on, which must not count against the trail that
    /// finds its hand again.
    pub fn without_unsure_end(mut self) -> Self {
        let last_sure = self.0.iter().rposition(|sample| sample.observation.sightings.len() >= sample.views_owed);
        self.0.truncate(last_sure.map_or(usize::MAX, |last| last + 1));
        self
    }

    /// Takes off the last `count` samples if they all look like the other side than those before: the crop has
    /// slipped onto another hand.
    pub fn split_at_change_of_side(&mut self, count: usize) -> Option<Trail> {
        let at = self.0.len().checked_sub(count).filter(|&at| at > 0)?;
        let tail = Trail(self.0.split_off(at));
        if self.side().is_some_and(|side| tail.0.iter().all(|sample| sample.likeness(side) < 0.25)) {
            return Some(tail);
        }
        self.0.extend(tail.0);
        None
    }
}
