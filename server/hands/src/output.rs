//! From the fitted observations to the hands at every frame.

use rayon::prelude::*;
use shared::episode::{Frame, HandSample, OtherHand, State};
use shared::finding::Finding;
use shared::hand::{JointSet, Joints};

use crate::fit::{Fitted, fit};
use crate::model::Shaped;
use crate::spline::Spline;
use crate::track::Track;
use crate::{Clip, Progress, joints};

pub struct Solution {
    /// One for each of the clip's.
    pub frames: Vec<Frame>,
    /// The wearer's shape coefficients.
    pub shape: Vec<f64>,
}

/// Fits the wearer's own tracks, of which no two of one side share a frame.
pub fn solve(clip: Clip, tracks: &[Track], progress: &Progress) -> Result<Solution, Finding> {
    let hands = clip.models.hands();
    let (own, others): (Vec<&Track>, Vec<&Track>) = tracks.iter().partition(|track| track.own);
    let (shape, fitted) = fit(clip, &hands, &own, progress)?;
    let shaped = hands.each_ref().map(|hand| hand.shaped(&shape));
    let frame = |(&stamp_ns, &head)| Frame { stamp_ns, head, ..Frame::default() };
    let mut frames: Vec<Frame> = clip.stamps_ns.iter().zip(clip.heads).map(frame).collect();
    for (track, fitted) in own.iter().zip(&fitted) {
        Path::new(clip, track, fitted, &shaped[track.side as usize]).fill(&mut frames);
    }
    others.iter().for_each(|track| fill_other(clip, track, &mut frames));
    Ok(Solution { frames, shape: shape.data.into() })
}

/// One of the wearer's tracks, fitted.
struct Path<'a> {
    clip: Clip<'a>,
    track: &'a Track,
    fitted: &'a [Fitted],
    shaped: &'a Shaped<'a>,
    spline: Spline,
    /// At each observation.
    joints: Vec<Joints>,
}

impl<'a> Path<'a> {
    fn new(clip: Clip<'a>, track: &'a Track, fitted: &'a [Fitted], shaped: &'a Shaped<'a>) -> Self {
        let poses: Vec<_> = fitted.iter().map(|fitted| fitted.pose).collect();
        let spline = Spline::through(track.observations.iter().map(|seen| clip.time_s(seen.frame)).collect(), &poses);
        let joints = poses.iter().map(|pose| shaped.mesh.posed_joints(&shaped.hand.pose(pose))).collect();
        Self { clip, track, fitted, shaped, spline, joints }
    }

    /// The frames from the first observation to the last, and a little beyond.
    fn fill(&self, frames: &mut [Frame]) {
        let clip = self.clip;
        let side = self.track.side as usize;
        let [first, last] = [self.track.first().frame, self.track.last().frame];
        let overhangs = |end: usize, frame: usize| {
            clip.seconds_between(end, frame) <= clip.settings.output.overhang_s
                && end.abs_diff(frame) <= clip.stride
                && clip.one_world(end, frame)
        };
        let start = (0..first).rev().take_while(|&frame| overhangs(first, frame)).last().unwrap_or(first);
        let end = (last..frames.len()).take_while(|&frame| overhangs(last, frame)).last().unwrap_or(last);
        frames[start..=end].par_iter_mut().zip(start..end + 1).for_each(|(frame, index)| {
            if frame.hands[side].is_none_or(|hand| hand.state == State::Bridged) {
                frame.hands[side] = self.sample(index).or(frame.hands[side]);
            }
        });
        for (seen, fitted) in self.track.observations.iter().zip(self.fitted) {
            frames[seen.frame].gated[side] = seen.doubt.or(fitted.failed);
        }
    }

    fn sample(&self, frame: usize) -> Option<HandSample> {
        let clip = self.clip;
        let settings = &clip.settings.output;
        let observations = &self.track.observations;
        let before = observations.partition_point(|seen| seen.frame <= frame).saturating_sub(1);
        let after = observations.partition_point(|seen| seen.frame < frame).min(observations.len() - 1);
        let [from, to] = [before, after].map(|index| observations[index].frame);
        let share = frame.saturating_sub(from) as f64 / (to - from).max(1) as f64;
        let pose = self.shaped.hand.pose(&self.spline.at(clip.time_s(frame)));
        let is_measured = (from..=to).contains(&frame) && to - from <= clip.step;
        let unseen_s =
            if is_measured { 0.0 } else { clip.seconds_between(from, frame).min(clip.seconds_between(frame, to)) };
        // Between observations, the spline is as doubtful as it is curved.
        let straight: Joints =
            std::array::from_fn(|joint| self.joints[before][joint].lerp(&self.joints[after][joint], share));
        let curve_m = joints::distance(&self.shaped.mesh.posed_joints(&pose), &straight);
        let ends_m = self.sigma_m(before) * (1.0 - share) + self.sigma_m(after) * share;
        let sigma_m = ends_m.hypot(curve_m).hypot(settings.drift_m_s * unseen_s);
        let nearest = &observations[if share < 0.5 { before } else { after }];
        (sigma_m <= settings.max_sigma_m).then(|| HandSample {
            pose,
            state: if is_measured { State::Measured } else { State::Bridged },
            views: if is_measured { nearest.views.len() as u8 } else { 0 },
            sigma_mm: 1e3 * sigma_m as f32,
            seen: Some(if is_measured { nearest.seen() } else { JointSet::default() }),
        })
    }

    /// The fit ties an observation to its neighbours, and so its error to theirs.
    fn sigma_m(&self, index: usize) -> f64 {
        const NEIGHBOURS: usize = 2;
        let near = &self.fitted[index.saturating_sub(NEIGHBOURS)..self.fitted.len().min(index + NEIGHBOURS + 1)];
        near.iter().map(|fitted| fitted.sigma_m).sum::<f64>() / near.len() as f64
    }
}

/// Someone else's hand is only shown, so its joints are carried straight from one observation to the next.
fn fill_other(clip: Clip, track: &Track, frames: &mut [Frame]) {
    for pair in track.observations.windows(2) {
        let [from, to] = [&pair[0], &pair[1]];
        let end = to.frame + usize::from(to.frame == track.last().frame);
        for (frame, filled) in (from.frame..).zip(&mut frames[from.frame..end]) {
            let share = clip.seconds_between(from.frame, frame) / clip.seconds_between(from.frame, to.frame);
            let joints = std::array::from_fn(|joint| from.joints[joint].lerp(&to.joints[joint], share).cast());
            filled.others.push(OtherHand { joints });
        }
    }
}
