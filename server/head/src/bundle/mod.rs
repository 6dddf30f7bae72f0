//! Bundle adjustment over the rig, by Gauss-Newton steps that Levenberg-Marquardt's damping shortens.
//!
//! The unknowns are the free keyframes' poses, each landmark's direction and inverse depth, and the free cameras'
//! rotations on their mounts; lenses and baselines stay fixed. The cost is `Σ trust · Cauchy(‖r‖²)` over observations,
//! where the residual `r` is the whitened error of the bearing, plus a faint prior on each inverse depth.

mod linearise;
mod probe;
mod reduced;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::Matrix2x3;
use rayon::prelude::*;
use shared::pose::{Pose, exp};
use vision::solve::{LevenbergMarquardt, Loss, Problem};
use vision::statistics::median;

use crate::locate::noise_of;
use crate::map::{Map, Place, Viewpoint, stepped};
use crate::settings::{FITTING, SOLVING};
pub use linearise::Seen;
pub use probe::{Change, is_certain};
use reduced::{ReducedSystem, Step};

/// What an adjustment may move.
pub struct Scope {
    /// Rising. Other keyframes that saw the landmarks hold them in place.
    pub keyframes: Vec<usize>,
    pub landmarks: Vec<u32>,
    /// Cameras that may turn on their mounts.
    pub cameras: Vec<usize>,
    /// Of a landmark's observations in fixed keyframes, at most about this many are used.
    pub fixed_observations: usize,
}

impl Scope {
    /// Some keyframes and all that they saw.
    pub fn of(map: &Map, keyframes: Vec<usize>) -> Self {
        let mut landmarks = map.seen_by(keyframes.iter().copied());
        landmarks.retain(|&id| map.landmark(id).seen.len() > 1);
        Self { keyframes, landmarks, cameras: Vec::new(), fixed_observations: usize::MAX }
    }

    /// The whole map, but for each segment's first keyframe, which holds its world.
    pub fn whole(map: &Map) -> Self {
        let mut scope = Self::of(map, (0..map.keyframes.len()).collect());
        let mut held = BTreeSet::new();
        scope.keyframes.retain(|&keyframe| !held.insert(map.keyframes[keyframe].segment));
        scope
    }
}

/// An observation as a term of the cost.
struct Factor {
    /// An index into [`State::poses`].
    pose: u32,
    camera: u8,
    across: Matrix2x3<f32>,
}

struct Track {
    /// Those of one keyframe are adjacent, and the free keyframes rise.
    factors: Vec<Factor>,
    trust: f64,
}

#[derive(Clone)]
pub struct State {
    /// The free keyframes, and then the fixed ones.
    poses: Vec<Pose>,
    mounts: Vec<Pose>,
    places: Vec<Place>,
}

impl State {
    /// For each pose, those of its cameras.
    fn viewpoints(&self) -> Vec<Vec<Viewpoint>> {
        self.poses.iter().map(|pose| self.mounts.iter().map(|mount| Viewpoint::new(pose, mount)).collect()).collect()
    }
}

pub struct Bundle {
    scope: Scope,
    /// The keyframe of each of the state's poses.
    keyframes: Vec<usize>,
    tracks: Vec<Track>,
    state: State,
    /// How much larger the residuals are than the observations claim.
    pub noise: f64,
}

impl Bundle {
    pub fn new(map: &Map, scope: Scope) -> Self {
        let mut slots: BTreeMap<usize, u32> = scope.keyframes.iter().copied().zip(0..).collect();
        let mut keyframes = scope.keyframes.clone();
        let landmarks = || scope.landmarks.iter().map(|&id| map.landmark(id));
        let tracks = landmarks().map(|landmark| {
            let stride = landmark.seen.len().div_ceil(scope.fixed_observations);
            let used = map.observations(landmark).enumerate().filter(|&(index, (keyframe, _))| {
                index % stride == 0
                    || keyframe == landmark.anchor as usize
                    || scope.keyframes.binary_search(&keyframe).is_ok()
            });
            let factors = used.map(|(_, (keyframe, observation))| {
                let pose = *slots.entry(keyframe).or_insert_with(|| {
                    keyframes.push(keyframe);
                    keyframes.len() as u32 - 1
                });
                let hurry = map.keyframes[keyframe].turning_rad_s / FITTING.hurried_rad_s;
                Factor {
                    pose,
                    camera: observation.camera,
                    across: observation.across / (1.0 + hurry * hurry).sqrt() as f32,
                }
            });
            Track { factors: factors.collect(), trust: landmark.trust }
        });
        let tracks = tracks.collect();
        let mounts = map.rig.cameras.iter().map(|camera| camera.head_from_camera).collect();
        let poses = keyframes.iter().map(|&keyframe| map.keyframes[keyframe].world_from_head).collect();
        let state = State { poses, mounts, places: landmarks().map(|landmark| landmark.shape.place).collect() };
        Self { scope, keyframes, tracks, state, noise: 1.0 }
    }

    /// For each landmark, its observations' residuals in standard deviations.
    fn residual_norms(&self, state: &State) -> Vec<Vec<f64>> {
        let viewpoints = state.viewpoints();
        let tracks = self.tracks.par_iter().zip(&state.places).with_min_len(linearise::MIN_PART);
        let norms = tracks.map(|(track, place)| {
            let residual = |factor: &Factor| {
                viewpoints[factor.pose as usize][usize::from(factor.camera)].residual(place, &factor.across)
            };
            track.factors.iter().map(|factor| residual(factor).norm()).collect()
        });
        norms.collect()
    }

    /// Takes up to `iterations` steps, with a loss as wide as the residuals are at the start.
    pub fn adjust(&mut self, iterations: usize) {
        let norms = self.residual_norms(&self.state).into_iter().filter(|norms| norms.len() > 1);
        self.noise = median(norms.flatten()).map_or(1.0, noise_of);
        self.state =
            LevenbergMarquardt { iterations, min_gain: SOLVING.bundle_min_gain }.minimise(self, self.state.clone()).0;
    }

    /// Trusts a landmark less the worse its track fits as a whole, as that of an edge against a far wall, a
    /// reflection or a slow mover does.
    pub fn reweight_tracks(&mut self) {
        let energy =
            |norms: &Vec<f64>| (norms.iter().map(|norm| norm * norm).sum::<f64>(), 2.0 * norms.len() as f64 - 3.0);
        let energies: Vec<(f64, f64)> = self.residual_norms(&self.state).iter().map(energy).collect();
        let variances = energies.iter().filter(|(_, freedom)| *freedom > 0.0).map(|(energy, freedom)| energy / freedom);
        let usual = median(variances).unwrap_or(1.0).max(1e-6);
        for (track, (energy, freedom)) in self.tracks.iter_mut().zip(energies) {
            track.trust = ((FITTING.track_prior + freedom.max(0.0)) / (FITTING.track_prior + energy / usual))
                .min(FITTING.max_trust);
        }
    }

    /// Writes the result into the map.
    pub fn apply(&self, map: &mut Map) {
        for (&keyframe, pose) in self.scope.keyframes.iter().zip(&self.state.poses) {
            map.keyframes[keyframe].world_from_head = *pose;
        }
        for (camera, mount) in map.rig.cameras.iter_mut().zip(&self.state.mounts) {
            camera.head_from_camera = *mount;
        }
        let sigmas = self.inverse_depth_sigmas();
        for (index, &id) in self.scope.landmarks.iter().enumerate() {
            let landmark = &mut map.landmarks[id as usize];
            landmark.shape.place = self.state.places[index];
            landmark.shape.inverse_depth_sigma = sigmas[index];
            landmark.trust = self.tracks[index].trust;
        }
    }

    pub fn mount(&self, camera: usize) -> &Pose {
        &self.state.mounts[camera]
    }

    fn loss(&self) -> Loss {
        Loss::Cauchy(FITTING.loss_scale * self.noise)
    }
}

impl Problem for Bundle {
    type State = State;
    type System = Step;

    fn cost(&self, state: &State) -> f64 {
        linearise::cost(self, state)
    }

    fn linearise(&self, state: &State) -> (Step, f64) {
        let reduced = ReducedSystem::new(self, state, None);
        (reduced.step(), reduced.cost)
    }

    /// Damping shortens the one Gauss-Newton step: solving again would cost as much as the next iteration.
    fn step(&self, state: &State, step: &Step, damping: f64) -> Option<State> {
        let share = 1.0 / (1.0 + 10.0 * damping);
        let mut next = state.clone();
        let (poses, turns) = step.blocks.split_at(self.scope.keyframes.len());
        next.poses.iter_mut().zip(poses).for_each(|(pose, step)| *pose = stepped(pose, &(step * share)));
        next.places.iter_mut().zip(&step.places).for_each(|(place, step)| *place = place.stepped(&(step * share)));
        for (&camera, turn) in self.scope.cameras.iter().zip(turns) {
            next.mounts[camera].rotation *= exp(&(turn.xyz() * share));
        }
        Some(next)
    }
}
