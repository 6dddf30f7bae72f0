//! Relocalisation: after a loss, to join two segments, and to close a loop. Descriptors and RANSAC only propose a
//! pose; it counts once the place's own patch templates are found from it.

use std::cell::OnceCell;

use nalgebra::Matrix2;
use rayon::prelude::*;
use shared::pose::{Pose, interpolate};
use vision::image::RigFrame;

use super::follow::{Fix, Target, follow};
use crate::bundle::{Bundle, Scope};
use crate::locate::{Correspondence, Locator};
use crate::map::{Keyframe, Map, Observation, distance_m};
use crate::pairs::describe;
use crate::patch::{Descriptor, Feature, finest_level};
use crate::settings::{FITTING, FOLLOWING, KEYFRAMES, MATCHING, RELOCALISATION, SOLVING};

/// A frame that asks where it is.
pub struct Query<'a> {
    frame: &'a RigFrame,
    /// For each camera.
    features: OnceCell<Vec<Vec<Feature>>>,
}

impl<'a> Query<'a> {
    pub fn new(frame: &'a RigFrame) -> Self {
        Self { frame, features: OnceCell::new() }
    }

    /// The pose among `landmarks`, by descriptors.
    pub fn locate(&self, map: &Map, landmarks: &[u32]) -> Option<Fix> {
        let correspondences = self.correspondences(map, landmarks);
        let locator = Locator { rig: &map.rig, correspondences: &correspondences };
        let pose = locator.fit(&locator.ransac(MATCHING.ransac_iterations, FITTING.gate)?, 1.0);
        let inliers = locator.residual_norms(&pose).filter(|&norm| norm < FITTING.gate).count();
        (inliers >= MATCHING.min_inliers).then(|| self.confirm(map, landmarks, &pose))?
    }

    /// The pose among `landmarks`, by their patches from a guess.
    fn confirm(&self, map: &Map, landmarks: &[u32], guess: &Pose) -> Option<Fix> {
        let usable = landmarks.iter().filter(|&&id| map.landmark(id).has_range());
        let cameras = 0..map.rig.cameras.len() as u8;
        let targets = usable.flat_map(|&landmark| cameras.clone().map(move |camera| Target { landmark, camera }));
        let mut fix = follow(map, self.frame, &Target::shuffled(targets), &[*guess], FOLLOWING.patches_a_frame[1])?;
        fix.taken = 0;
        (fix.observations.len() >= RELOCALISATION.min_observations && fix.share >= RELOCALISATION.min_share)
            .then_some(fix)
    }

    /// The likeliest first.
    fn correspondences(&self, map: &Map, landmarks: &[u32]) -> Vec<Correspondence> {
        let described = landmarks
            .iter()
            .filter(|&&id| map.landmark(id).has_range())
            .filter_map(|&id| Some((id, map.landmark(id).template.as_ref()?.descriptor?)));
        let described: Vec<(u32, Descriptor)> = described.collect();
        if described.len() < RELOCALISATION.min_observations {
            return Vec::new();
        }
        let features = self.features.get_or_init(|| describe(&map.rig, self.frame, MATCHING.cells));
        let correspondences = described.par_iter().flat_map_iter(|&(id, descriptor)| {
            map.rig.cameras.iter().zip(features).enumerate().filter_map(move |(index, (camera, features))| {
                let (feature, bits) = descriptor.best_match(features)?;
                let covariance = Matrix2::identity() * (MATCHING.sigma_px * (1 << finest_level(camera)) as f32).powi(2);
                let observation = Observation::new(id, index, &camera.lens, &features[feature].pixel, &covariance)?;
                Some((bits, Correspondence::exact(observation, map.landmark(id).shape.place)))
            })
        });
        let mut correspondences: Vec<(u32, Correspondence)> = correspondences.collect();
        correspondences.sort_by_key(|(bits, _)| *bits);
        correspondences
            .into_iter()
            .take(MATCHING.max_correspondences)
            .map(|(_, correspondence)| correspondence)
            .collect()
    }
}

/// Joins another segment or closes a loop, if the newest keyframe shows an earlier place. It is the old part of the map
/// that moves, so the poses given out do not jump.
pub fn reconnect(map: &mut Map, frame: &RigFrame, attempts: &mut Attempts) {
    let query = Query::new(frame);
    let due = attempts.made < RELOCALISATION.eager
        || (frame.stamp_ns - attempts.last_ns) as f64 / 1e9 >= RELOCALISATION.interval_s;
    if due {
        join(map, &query, attempts.made);
        *attempts = Attempts { made: attempts.made + 1, last_ns: frame.stamp_ns };
    }
    close_loop(map, &query, due);
}

/// A segment's attempts with descriptors, which cost too much for every keyframe.
#[derive(Clone, Copy, Default)]
pub struct Attempts {
    made: usize,
    last_ns: i64,
}

/// Each attempt takes another stretch of the other segments, the latest first.
fn join(map: &mut Map, query: &Query, attempt: usize) -> Option<()> {
    let &Keyframe { world_from_head, segment, .. } = map.keyframes.last()?;
    let others: Vec<usize> = (0..map.keyframes.len())
        .rev()
        .filter(|&index| map.keyframes[index].segment != segment && map.keyframes[index].has_scale())
        .collect();
    let runs = others.chunk_by(|&a, &b| map.keyframes[a].segment == map.keyframes[b].segment);
    let stretches: Vec<&[usize]> = runs.flat_map(|run| run.chunks(RELOCALISATION.stretch)).collect();
    let stretch = stretches[attempt.checked_rem(stretches.len())?];
    let other = map.keyframes[stretch[0]].segment;
    let fix = query
        .locate(map, &map.seen_by(stretch.iter().copied().step_by(stretch.len().div_ceil(RELOCALISATION.keyframes))))?;
    let here_from_there = world_from_head * fix.world_from_head.inverse();
    map.bend(|_, keyframe| (keyframe.segment == other).then(|| here_from_there * keyframe.world_from_head));
    map.keyframes
        .iter_mut()
        .filter(|keyframe| keyframe.segment == other)
        .for_each(|keyframe| keyframe.segment = segment);
    fix.observations.into_iter().for_each(|observation| map.record(observation));
    Some(())
}

/// Where drift has kept nearby old landmarks from being found again, spreads the correction along the path since.
fn close_loop(map: &mut Map, query: &Query, by_descriptors: bool) -> Option<()> {
    let &Keyframe { world_from_head: pose, segment, .. } = map.keyframes.last()?;
    let paths_m = map.paths_back_m(segment);
    let is_old = |id: u32| map.landmark(id).last_keyframe() + KEYFRAMES.window < map.keyframes.len();
    let came_back_to = |&index: &usize| {
        let apart_m = distance_m(&map.keyframes[index].world_from_head, &pose);
        apart_m < RELOCALISATION.nearby_m + RELOCALISATION.drift * paths_m[index]
            && paths_m[index] > apart_m + RELOCALISATION.nearby_m
    };
    let old: Vec<usize> = map.nearest(&pose, segment).filter(came_back_to).take(RELOCALISATION.keyframes).collect();
    let &start = old.first()?;
    let landmarks = map.seen_by(old.iter().copied());
    let (landmarks, found_again): (Vec<u32>, Vec<u32>) = landmarks.iter().partition(|&&id| is_old(id));
    if found_again.len() as f64 > RELOCALISATION.linked_share * landmarks.len() as f64 {
        return None;
    }
    let fix =
        query.confirm(map, &landmarks, &pose).or_else(|| by_descriptors.then(|| query.locate(map, &landmarks))?)?;
    let drift_m = Some(distance_m(&fix.world_from_head, &pose))
        .filter(|&drift_m| drift_m < RELOCALISATION.drift * paths_m[start])?;
    let new_from_old = pose * fix.world_from_head.inverse();
    map.bend(|index, keyframe| {
        let old = keyframe.world_from_head;
        let share = (paths_m[index] / paths_m[start]).min(1.0);
        (keyframe.segment == segment).then(|| interpolate(&old, &(new_from_old * old), share))
    });
    fix.observations.into_iter().for_each(|observation| map.record(observation));
    if drift_m > RELOCALISATION.slight_m {
        // The newest keyframe is left out, and so holds the world where it is.
        let keyframes = (0..map.keyframes.len() - 1).filter(|&index| map.keyframes[index].segment == segment);
        let mut bundle = Bundle::new(map, Scope::of(map, keyframes.collect()));
        bundle.adjust(SOLVING.loop_iterations);
        bundle.apply(map);
    }
    Some(())
}
