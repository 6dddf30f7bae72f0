//! What is fixed for a whole recording: the rig, the head's path, and the frames that hands are looked for in.

use nalgebra::{Point3, Translation3, Vector3};
use shared::episode::HeadSample;
use shared::finding::Finding;
use shared::pose::{self, Pose};
use shared::rig::{Rig, Timing};

use crate::Models;
use crate::settings::Settings;

/// Is told the share that is done, and may end the work with an error.
pub type Progress<'a> = dyn Fn(f32) -> Result<(), Finding> + Sync + 'a;

#[derive(Clone, Copy)]
pub struct Clip<'a> {
    pub rig: &'a Rig,
    /// Empty if all cameras expose at the frame's stamp.
    timings: &'a [Timing],
    pub stamps_ns: &'a [i64],
    pub heads: &'a [Option<HeadSample>],
    pub models: &'a Models,
    pub settings: &'a Settings,
    /// Frames between observations of a calm hand, and of a fast one. The first is a multiple of the second.
    pub step: usize,
    pub stride: usize,
    rate_hz: f64,
}

impl<'a> Clip<'a> {
    pub fn new(
        rig: &'a Rig,
        stamps_ns: &'a [i64],
        heads: &'a [Option<HeadSample>],
        models: &'a Models,
        settings: &'a Settings,
    ) -> Self {
        /// A very short clip is looked at more densely, to have this many steps.
        const MIN_STEPS: usize = 9;
        let intervals_ns = stamps_ns.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
        let rate_hz = 1e9 / vision::statistics::median(intervals_ns).unwrap_or(1e9);
        let frames_at =
            |wanted_hz: f64| (rate_hz / wanted_hz + 0.25).min((stamps_ns.len() / MIN_STEPS) as f64) as usize;
        let stride = frames_at(settings.following.fast_rate_hz).max(1);
        let step = (frames_at(settings.following.calm_rate_hz) / stride).max(1) * stride;
        Self { rig, timings: &[], stamps_ns, heads, models, settings, step, stride, rate_hz }
    }

    /// With one timing for each camera.
    pub fn timed(self, timings: &'a [Timing]) -> Self {
        Self { timings, ..self }
    }

    pub(crate) fn last_frame(&self) -> usize {
        self.stamps_ns.len() - 1
    }

    pub(crate) fn frames_in(&self, span_s: f64) -> usize {
        (span_s * self.rate_hz).round() as usize
    }

    /// The multiples of `every` from `first` to `last`, and the clip's last frame if it is among them.
    pub(crate) fn every(&self, every: usize, first: usize, last: usize) -> Vec<usize> {
        let is_taken = |frame: &usize| frame.is_multiple_of(every) || *frame == self.last_frame();
        (first..=last.min(self.last_frame())).filter(is_taken).collect()
    }

    pub fn time_s(&self, frame: usize) -> f64 {
        (self.stamps_ns[frame] - self.stamps_ns[0]) as f64 / 1e9
    }

    pub(crate) fn seconds_between(&self, a: usize, b: usize) -> f64 {
        (self.time_s(b) - self.time_s(a)).abs()
    }

    /// The identity where the head is missing. No hand is looked for there.
    pub(crate) fn world_from_head(&self, frame: usize) -> Pose {
        self.heads[frame].map(|head| head.world_from_head).unwrap_or_default()
    }

    /// Whether the head has poses in one world at two frames and at all between them.
    pub(crate) fn one_world(&self, a: usize, b: usize) -> bool {
        let segment = |head: &Option<HeadSample>| head.map(|head| head.segment);
        self.heads[a].is_some()
            && self.heads[a.min(b)..=a.max(b)].iter().all(|head| segment(head) == segment(&self.heads[a]))
    }

    /// A camera's pose when it exposed the row that shows `target`. It is moved back along the target's `velocity`, so
    /// that the picture counts as one of the target at the frame's stamp.
    pub(crate) fn world_from_camera(
        &self,
        frame: usize,
        camera: usize,
        target: &Point3<f64>,
        velocity: &Vector3<f64>,
    ) -> Pose {
        let own = &self.rig.cameras[camera];
        let stamped = self.world_from_head(frame) * own.head_from_camera;
        let exposed = || {
            let delay_s =
                self.timings.get(camera)?.dot(&own.timing_terms(&stamped.inverse_transform_point(target).coords)?);
            let before = frame.checked_sub(1);
            let after = Some(frame + 1).filter(|_| frame < self.last_frame());
            let nearest_first = if delay_s < 0.0 { [before, after] } else { [after, before] };
            let other = nearest_first.into_iter().flatten().find(|&other| self.one_world(frame, other))?;
            let fraction = delay_s / (self.time_s(other) - self.time_s(frame));
            let head = pose::interpolate(&self.world_from_head(frame), &self.world_from_head(other), fraction);
            Some(Translation3::from(-velocity * delay_s) * head * own.head_from_camera)
        };
        exposed().unwrap_or(stamped)
    }
}
