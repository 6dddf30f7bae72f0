//! What is fixed for a whole recording.

use shared::rig::Rig;

use crate::Models;
use crate::settings::Settings;

#[derive(Clone, Copy)]
pub struct Clip<'a> {
    pub rig: &'a Rig,
    pub stamps_ns: &'a [i64],
    pub models: &'a Models,
    pub settings: &'a Settings,
    /// Frames between samples of a hand.
    pub step: usize,
}

impl<'a> Clip<'a> {
    pub fn new(rig: &'a Rig, stamps_ns: &'a [i64], models: &'a Models, settings: &'a Settings) -> Self {
        /// A very short clip is sampled more densely, to have this many.
        const LEAST_SAMPLES: usize = 9;
        let steps_ns = stamps_ns.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
        let frames = 1e9 / vision::statistics::median(steps_ns).unwrap_or(1e9) / settings.following.rate_hz;
        Self {
            rig,
            stamps_ns,
            models,
            settings,
            step: (frames.round() as usize).min(stamps_ns.len() / LEAST_SAMPLES).max(1),
        }
    }

    pub fn seconds_between(&self, a: usize, b: usize) -> f64 {
        (self.stamps_ns[b] - self.stamps_ns[a]).abs() as f64 / 1e9
    }
}
