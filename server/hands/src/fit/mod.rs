//! The fit of both hands in the world, by Levenberg-Marquardt: first one shape for the wearer, then every pose.
//!
//! The cost adds, for each knot, robust residuals of the landmarks, the outline and the stereo surface, and priors on
//! the pose and on its motion.

mod contacts;
mod drawn;
mod knot;
mod motion;
mod nearest;
mod problem;
mod quality;
mod rows;
mod start;
mod terms;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use nalgebra::DVector;
use rayon::prelude::*;
use shared::episode::Gate;
use shared::finding::Finding;
use shared::hand::Joints;
use vision::solve::LevenbergMarquardt;

use self::contacts::Skin;
use self::knot::{Agility, Knot};
use self::problem::{Fit, State};
use crate::model::{Articulated, PoseParameters, Posed};
use crate::settings::{Settings, Terms};
use crate::spline::Spline;
use crate::track::Track;
use crate::{Clip, Progress};

/// Poses are solved this many seconds at a time, so that memory does not grow with the clip.
const PIECE_S: f64 = 10.0;
/// Solved with a piece and then discarded. No knot's pull reaches further.
const OVERLAP_S: f64 = 0.7;

const ON_LANDMARKS: LevenbergMarquardt = LevenbergMarquardt { iterations: 3, min_gain: 0.01 };
const EACH_ROUND: LevenbergMarquardt = LevenbergMarquardt { iterations: 2, min_gain: 0.005 };

/// The result for one observation.
#[derive(Clone)]
pub struct Fitted {
    pub pose: PoseParameters,
    /// The expected mean error of the joints.
    pub sigma_m: f64,
    /// The test that its stereo surface failed.
    pub failed: Option<Gate>,
}

/// The wearer's shape, and for each track each observation's result.
pub fn fit(
    clip: Clip,
    hands: &[Articulated; 2],
    tracks: &[&Track],
    progress: &Progress,
) -> Result<(DVector<f64>, Vec<Vec<Fitted>>), Finding> {
    progress(0.0)?;
    let shape = learn_shape(clip, hands, tracks);
    let pieces = (clip.time_s(clip.last_frame()) / PIECE_S) as usize + 1;
    let done = AtomicUsize::new(0);
    let solved = (0..pieces).into_par_iter().map(|piece| {
        let kept_s = piece as f64 * PIECE_S..(piece + 1) as f64 * PIECE_S;
        let knots = knots_within(clip, tracks, kept_s.start - OVERLAP_S, kept_s.end + OVERLAP_S);
        let mut fit = Fit { hands, knots, terms: &clip.settings.terms, shape_prior: None };
        let state = fit.solve(shape.clone(), &clip.settings.schedule.pose_reaches_m);
        let shaped = fit.shaped(&state);
        let result = |(index, knot): (usize, &Knot)| {
            let sigma_m = fit.sigma_m(index, &state, &shaped);
            (knot.track, Fitted { pose: state.poses[index], sigma_m, failed: knot.failed })
        };
        let kept = fit.knots.par_iter().enumerate().filter(|(_, knot)| kept_s.contains(&knot.time_s));
        let results: Vec<_> = kept.map(result).collect();
        progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f32 / pieces as f32).map(|()| results)
    });
    let mut fitted = vec![Vec::new(); tracks.len()];
    for (track, result) in solved.collect::<Result<Vec<_>, Finding>>()?.into_iter().flatten() {
        fitted[track].push(result);
    }
    Ok((shape, fitted))
}

fn knots_within<'a>(clip: Clip, tracks: &[&'a Track], from_s: f64, to_s: f64) -> Vec<Knot<'a>> {
    let agility = Agility::repeat(clip.settings.terms.first_agility);
    let mut knots = Vec::new();
    for (index, track) in tracks.iter().enumerate() {
        let [first, end] =
            [from_s, to_s].map(|end_s| track.observations.partition_point(|seen| clip.time_s(seen.frame) < end_s));
        knots.extend(track.observations[first..end].iter().map(|observation| {
            let time_s = clip.time_s(observation.frame);
            Knot { side: track.side, track: index, time_s, observation, agility, contacts: Vec::new(), failed: None }
        }));
    }
    knots
}

fn learn_shape(clip: Clip, hands: &[Articulated; 2], tracks: &[&Track]) -> DVector<f64> {
    let Settings { terms, schedule, .. } = clip.settings;
    let knots = for_shape(knots_within(clip, tracks, 0.0, f64::INFINITY), schedule.shape_knots);
    let moments: BTreeSet<_> =
        knots.iter().map(|knot| (knot.side, (knot.time_s / terms.fresh_errors_s) as u64)).collect();
    // Errors repeat from knot to knot, so more knots are not that much more evidence, and the prior grows with them.
    let repeats = knots.len() as f64 / (moments.len() as f64).clamp(1.0, terms.independent_knots);
    let terms = &Terms { hidden_weight: terms.shape_hidden_weight, ..terms.clone() };
    let mut fit = Fit { hands, knots, terms, shape_prior: Some(repeats.max(1.0)) };
    fit.solve(DVector::zeros(hands[0].shape_count()), &schedule.shape_reaches_m).shape
}

/// Up to `count` knots spread over the clip, each on its own. To one camera, a small hand near it and a large one far
/// away look the same, so those with stereo, or else with two views, are taken if there are enough.
fn for_shape(mut knots: Vec<Knot>, count: usize) -> Vec<Knot> {
    let tests: [fn(&Knot) -> bool; 2] =
        [|knot| knot.observation.views.len() > 1, |knot| knot.observation.surface.is_some()];
    for passes in tests {
        if 8 * knots.iter().filter(|knot| passes(knot)).count() >= knots.len() {
            knots.retain(passes);
        }
    }
    let stride = knots.len().div_ceil(count.max(1)).max(1);
    knots.into_iter().step_by(stride).take(count).enumerate().map(|(track, knot)| Knot { track, ..knot }).collect()
}

impl Fit<'_> {
    /// First on the landmarks, then in rounds that each find the contacts again, nearer to the mesh.
    fn solve(&mut self, shape: DVector<f64>, reaches_m: &[f32]) -> State {
        let mut state = State { poses: Vec::new(), shape };
        let shaped = self.shaped(&state);
        let begin = |(index, knot): (usize, &Knot)| {
            let joints = start::steadied(&self.knots, index, self.terms);
            start::pose_on(&shaped[knot.side as usize], &joints, knot.observation, self.terms)
        };
        state.poses = self.knots.par_iter().enumerate().map(begin).collect();
        if self.knots.is_empty() {
            return state;
        }
        state = ON_LANDMARKS.minimise(self, state).0;
        for &reach_m in reaches_m {
            let mut first = 0;
            for track in self.knots.chunk_by_mut(|a, b| a.track == b.track) {
                motion::estimate_agility(track, &state.poses[first..][..track.len()], self.terms);
                first += track.len();
            }
            self.find_contacts(&state, reach_m);
            state = EACH_ROUND.minimise(self, state).0;
        }
        state
    }

    fn find_contacts(&mut self, state: &State, reach_m: f32) {
        let shaped = self.shaped(state);
        let others = self.other_hands(state);
        let terms = self.terms;
        (&mut self.knots, &state.poses, others).into_par_iter().for_each(|(knot, pose, other)| {
            let posed = Posed::new(&shaped[knot.side as usize], pose);
            let skin = Skin::new(&posed, terms, reach_m);
            let seen = knot.observation;
            let drawn: Vec<_> = seen.views.iter().map(|view| skin.drawn(view)).collect();
            let surface =
                seen.surface.as_ref().map(|surface| skin.on_surface(surface, &seen.views[0], &drawn[0])).transpose();
            knot.failed = surface.as_ref().err().copied();
            knot.contacts =
                seen.views.iter().zip(&drawn).flat_map(|(view, drawn)| skin.on_outline(view, drawn)).collect();
            knot.contacts.extend(surface.into_iter().flatten().flatten());
            knot.contacts.extend(other.iter().flat_map(|other| skin.out_of(other)));
            knot.contacts.retain(|contact| contact.weight > 0.0);
        });
    }

    /// For each knot, the other hand's joints at that time, if it is known.
    fn other_hands(&self, state: &State) -> Vec<Option<Joints>> {
        let shaped = self.shaped(state);
        let mut poses = state.poses.iter().copied();
        let path = |track: &[Knot]| {
            let poses: Vec<PoseParameters> = poses.by_ref().take(track.len()).collect();
            let times_s: Vec<f64> = track.iter().map(|knot| knot.time_s).collect();
            (track[0].side, times_s[0]..=times_s[track.len() - 1], Spline::through(times_s, &poses))
        };
        let paths: Vec<_> = self.knots.chunk_by(|a, b| a.track == b.track).map(path).collect();
        let at = |knot: &Knot| {
            let (side, _, spline) =
                paths.iter().find(|(side, span_s, _)| *side != knot.side && span_s.contains(&knot.time_s))?;
            Some(Posed::new(&shaped[*side as usize], &spline.at(knot.time_s)).joints)
        };
        self.knots.par_iter().map(at).collect()
    }
}
