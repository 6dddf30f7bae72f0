//! Asking an adjusted bundle "what if", without changing it.

use nalgebra::{Vector3, Vector6};
use rayon::prelude::*;

use super::Bundle;
use super::linearise::ExtraParameters;
use super::reduced::ReducedSystem;
use crate::settings::CALIBRATION;

pub struct Probe<'a> {
    bundle: &'a Bundle,
    reduced: ReducedSystem,
}

pub struct Change {
    /// Of each of the map's keyframes.
    pub shifts: Vec<Vector3<f64>>,
    /// For each of the rig's cameras, its turn and then the extra parameters.
    pub cameras: Vec<Vector6<f64>>,
}

impl Bundle {
    pub fn probe(&self, extra: Option<ExtraParameters>) -> Probe<'_> {
        Probe { bundle: self, reduced: ReducedSystem::new(self, &self.state, extra) }
    }
}

impl Probe<'_> {
    /// The change that would fit best, and the share of the cost that it would remove.
    pub fn best(&self) -> (Change, f64) {
        let step = self.reduced.step();
        (self.change(&step.blocks), step.gain / self.reduced.cost)
    }

    /// Errors that the fit might well have: the changes that follow from giving each landmark's gradient a random sign.
    /// Whatever a track's observations have in common is kept that way, which a covariance would average away.
    pub fn plausible_errors(&self) -> Vec<Change> {
        (0..CALIBRATION.resamples).into_par_iter().map(|seed| self.change(&self.reduced.resampled(seed))).collect()
    }

    fn change(&self, blocks: &[Vector6<f64>]) -> Change {
        let Bundle { scope, keyframes, state, .. } = self.bundle;
        let mut change = Change {
            shifts: vec![Vector3::zeros(); keyframes.iter().max().map_or(0, |last| last + 1)],
            cameras: vec![Vector6::zeros(); state.mounts.len()],
        };
        let (of_keyframes, of_cameras) = blocks.split_at(scope.keyframes.len());
        keyframes.iter().zip(of_keyframes).for_each(|(&keyframe, block)| change.shifts[keyframe] = block.xyz());
        scope.cameras.iter().zip(of_cameras).for_each(|(&camera, block)| change.cameras[camera] = *block);
        change
    }
}

/// Whether `found` stands clear of what `of` makes of plausible errors.
pub fn is_certain(found: &Vector3<f64>, errors: &[Change], of: impl Fn(&Change) -> Vector3<f64>) -> bool {
    let sigma = vision::statistics::root_mean_square(errors.iter().map(|error| of(error).dot(&found.normalize())));
    sigma.is_some_and(|sigma| found.norm() > CALIBRATION.min_sigmas * sigma)
}
