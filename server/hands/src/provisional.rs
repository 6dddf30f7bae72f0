//! A quick look at the hands while the recording is still being read: no gates, no pixels, the mean shape.

use shared::episode::{Frame, HandSample, State};

use crate::Clip;
use crate::fit::{LIFTED_SIGMA_M, grip_on};
use crate::model::Articulated;
use crate::spline::Spline;
use crate::track::{Sample, Tracker};

pub struct Provisional<'a> {
    clip: Clip<'a>,
    hands: [Articulated<'a>; 2],
}

impl<'a> Provisional<'a> {
    pub fn new(clip: Clip<'a>) -> Self {
        Self { clip, hands: clip.models.hands() }
    }

    /// Fills in the hands of `frames`, which begin at frame `first`, from what `tracker` has followed so far.
    pub fn fill(&self, tracker: &Tracker, first: usize, frames: &mut [Frame]) {
        let (clip, step) = (self.clip, self.clip.step);
        let near = first.saturating_sub(step)..first + frames.len() + step;
        for (side, samples) in tracker.wearers_samples(near) {
            let hand = &self.hands[side as usize];
            let shaped = hand.shaped(&hand.usual_wearer());
            let grip = |sample: &Sample| grip_on(&shaped, &sample.in_world(), LIFTED_SIGMA_M, &clip.settings.terms);
            let times_s = samples.iter().map(|sample| clip.seconds_between(0, sample.frame)).collect();
            let spline = Spline::through(times_s, &samples.iter().map(grip).collect::<Vec<_>>());
            let spanned = samples[0].frame..=samples[samples.len() - 1].frame;
            for (index, frame) in
                (first..).zip(&mut *frames).filter(|(index, frame)| spanned.contains(index) && frame.head.is_some())
            {
                let pose = hand.pose(&spline.at(clip.seconds_between(0, index)));
                frame.hands[side as usize] = Some(HandSample {
                    pose,
                    state: State::Measured,
                    views: 0,
                    sigma_mm: 1e3 * LIFTED_SIGMA_M as f32,
                    seen: None,
                });
            }
        }
    }
}
