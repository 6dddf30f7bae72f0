//! Keyframes and the landmarks that they saw.

mod landmark;
mod place;

pub use landmark::{Landmark, PatchTemplate, SCALES, Shape};
pub use place::{Observation, Place, Viewpoint, stepped};

use shared::pose::Pose;
use shared::rig::Rig;
use vision::image::RigFrame;

use crate::settings::{FITTING, KEYFRAMES, SEARCH};

#[derive(Clone)]
pub struct Keyframe {
    /// [`vision::image::RigFrame::index`].
    pub frame: usize,
    pub stamp_ns: i64,
    pub world_from_head: Pose,
    pub turning_rad_s: f64,
    /// Keyframes of one segment share a world.
    pub segment: u16,

    pub observations: Vec<Observation>,
}

impl Keyframe {
    pub fn new(frame: &RigFrame, world_from_head: Pose, turning_rad_s: f64, segment: u16) -> Self {
        Self {
            frame: frame.index,
            stamp_ns: frame.stamp_ns,
            world_from_head,
            turning_rad_s,
            segment,
            observations: Vec::new(),
        }
    }

    /// Whether enough of its landmarks were seen by two cameras at once.
    pub fn has_scale(&self) -> bool {
        let by_landmark = self.observations.chunk_by(|a, b| a.landmark == b.landmark);
        by_landmark.filter(|observations| observations.len() > 1).nth(KEYFRAMES.min_stereo - 1).is_some()
    }
}

pub fn distance_m(a: &Pose, b: &Pose) -> f64 {
    (a.translation.vector - b.translation.vector).norm()
}

#[derive(Clone)]
pub struct Map {
    /// With any correction made so far.
    pub rig: Rig,
    pub keyframes: Vec<Keyframe>,
    pub landmarks: Vec<Landmark>,
}

impl Map {
    pub fn new(rig: Rig) -> Self {
        Self { rig, keyframes: Vec::new(), landmarks: Vec::new() }
    }

    pub fn landmark(&self, id: u32) -> &Landmark {
        &self.landmarks[id as usize]
    }

    /// Records an observation in the newest keyframe.
    pub fn record(&mut self, observation: Observation) {
        let keyframe = self.keyframes.len() - 1;
        let observations = &mut self.keyframes[keyframe].observations;
        self.landmarks[observation.landmark as usize].seen.push((keyframe as u32, observations.len() as u32));
        observations.push(observation);
    }

    /// A landmark's observations, each with its keyframe.
    pub fn observations<'a>(
        &'a self,
        landmark: &'a Landmark,
    ) -> impl Iterator<Item = (usize, &'a Observation)> + Clone {
        let seen = landmark.seen.iter().map(|&(keyframe, index)| (keyframe as usize, index as usize));
        seen.map(|(keyframe, index)| (keyframe, &self.keyframes[keyframe].observations[index]))
    }

    /// The landmarks that some keyframes saw, each once and oldest first.
    pub fn seen_by(&self, keyframes: impl IntoIterator<Item = usize>) -> Vec<u32> {
        let observations = keyframes.into_iter().flat_map(|keyframe| &self.keyframes[keyframe].observations);
        let mut ids: Vec<u32> = observations.map(|observation| observation.landmark).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|&id| !self.landmark(id).seen.is_empty());
        ids
    }

    /// A segment's keyframes by how like their view is to that from `pose`, a radian counting as much as a metre.
    pub fn nearest(&self, pose: &Pose, segment: u16) -> impl Iterator<Item = usize> + use<> {
        let unlike = |other: &Pose| distance_m(other, pose) + other.rotation.angle_to(&pose.rotation);
        let own = self.keyframes.iter().enumerate().filter(|(_, keyframe)| keyframe.segment == segment);
        let mut ranked: Vec<(f64, usize)> =
            own.map(|(index, keyframe)| (unlike(&keyframe.world_from_head), index)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().map(|(_, index)| index)
    }

    /// The two latest keyframes, and the nearest ones that are not close to those or to each other in time.
    pub fn neighbours(&self, pose: &Pose, segment: u16) -> Vec<usize> {
        let latest = (0..self.keyframes.len()).rev().take(2);
        let mut chosen: Vec<usize> = latest.filter(|&index| self.keyframes[index].segment == segment).collect();
        for index in self.nearest(pose, segment) {
            if chosen.len() < KEYFRAMES.neighbours
                && chosen.iter().all(|other| other.abs_diff(index) > KEYFRAMES.neighbour_gap)
            {
                chosen.push(index);
            }
        }
        chosen
    }

    /// For each keyframe of a segment, how far the head has travelled since.
    pub fn paths_back_m(&self, segment: u16) -> Vec<f64> {
        let mut paths_m = vec![0.0; self.keyframes.len()];
        let mut later = None;
        for (index, keyframe) in
            self.keyframes.iter().enumerate().rev().filter(|(_, keyframe)| keyframe.segment == segment)
        {
            if let Some(later) = later.replace(index) {
                paths_m[index] =
                    paths_m[later] + distance_m(&keyframe.world_from_head, &self.keyframes[later].world_from_head);
            }
        }
        paths_m
    }

    /// Drops what does not fit the newest keyframe once it is adjusted: wrong matches, and points on the wearer.
    pub fn prune(&mut self, noise: f64) {
        let newest = self.keyframes.len() - 1;
        let viewpoints = Viewpoint::of_rig(&self.rig, &self.keyframes[newest].world_from_head);
        let mut observations = std::mem::take(&mut self.keyframes[newest].observations);
        observations.retain(|observation| {
            let landmark = &mut self.landmarks[observation.landmark as usize];
            let Shape { place, inverse_depth_sigma, .. } = landmark.shape;
            let fits = viewpoints[usize::from(observation.camera)].residual(&place, &observation.across).norm()
                < FITTING.gate * noise;
            let possible = (-FITTING.gate * inverse_depth_sigma - SEARCH.beyond_infinity..1.0 / SEARCH.nearest_m)
                .contains(&place.inverse_depth);
            landmark.seen.pop();
            if !(landmark.confirmed || fits && possible) {
                landmark.discard();
            }
            fits
        });
        for observation in observations {
            if self.landmark(observation.landmark).template.is_some() {
                self.record(observation);
            }
        }
    }

    /// Gives keyframes the poses that `new_pose` returns; landmarks go with the keyframe that they were cut from.
    pub fn bend(&mut self, new_pose: impl Fn(usize, &Keyframe) -> Option<Pose>) {
        let shifts = self.keyframes.iter_mut().enumerate().map(|(index, keyframe)| {
            let new = new_pose(index, keyframe)?;
            let old = keyframe.world_from_head;
            keyframe.world_from_head = new;
            Some(new * old.inverse())
        });
        let shifts: Vec<Option<Pose>> = shifts.collect();
        for landmark in &mut self.landmarks {
            shifts[landmark.anchor as usize].inspect(|shift| landmark.shift(shift));
        }
    }
}
