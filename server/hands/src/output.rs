//! From samples a few times a second to a hand at every frame.

use rayon::prelude::*;
use shared::episode::{Frame, HandSample, OtherHand, State};

use crate::Clip;
use crate::fit::{Fitted, Knot};
use crate::model::Articulated;
use crate::spline::Spline;
use crate::track::Trail;

/// The frames from a run's first knot to its last, and a little beyond.
pub fn fill_run(clip: Clip, run: &[(&Knot, &Fitted)], hand: &Articulated, frames: &mut [Frame]) {
    let grips: Vec<_> = run.iter().map(|(_, fitted)| fitted.grip).collect();
    let spline = Spline::through(run.iter().map(|(knot, _)| knot.time_s).collect(), &grips);
    let (side, step, settings) = (hand.side as usize, clip.step, clip.settings);
    let [first, last] = [0, run.len() - 1].map(|knot| run[knot].0.sample.frame);
    let segment = |frame: usize| frames[frame].head.map(|head| head.segment);
    let overhangs = |end: usize, frame: usize| {
        clip.seconds_between(end, frame) <= settings.overhang_s && segment(frame) == segment(end)
    };
    let start = (0..first).rev().take_while(|&frame| overhangs(first, frame)).last().unwrap_or(first);
    let end = (last..frames.len()).take_while(|&frame| overhangs(last, frame)).last().unwrap_or(last);
    frames[start..=end].par_iter_mut().enumerate().for_each(|(offset, frame)| {
        let index = start + offset;
        let before = run[run.partition_point(|(knot, _)| knot.sample.frame <= index).saturating_sub(1)];
        let after = run[run.partition_point(|(knot, _)| knot.sample.frame < index).min(run.len() - 1)];
        let (from, to) = (before.0.sample.frame, after.0.sample.frame);
        let share = index.saturating_sub(from) as f64 / (to - from).max(1) as f64;
        let bridged = to - from > step || !(first..=last).contains(&index);
        let unseen_s =
            if bridged { clip.seconds_between(from, index).min(clip.seconds_between(index, to)) } else { 0.0 };
        let sigma_m = before.1.quality.sigma_m() * (1.0 - share) + after.1.quality.sigma_m() * share;
        let sigma_m = sigma_m.hypot(settings.drift_m_s * unseen_s);
        let views = before.0.admitted.sightings.len().min(after.0.admitted.sightings.len());
        frame.hands[side] = (sigma_m <= settings.most_sigma_m).then(|| HandSample {
            pose: hand.pose(&spline.at(clip.seconds_between(0, index))),
            state: if bridged { State::Bridged } else { State::Measured },
            views: if bridged { 0 } else { views as u8 },
            sigma_mm: 1e3 * sigma_m as f32,
            seen: None,
        });
        frame.gated[side] = frame.gated[side].or(before.1.failed.filter(|_| from == index));
    });
}

/// Someone else's hand is only shown, so its landmarks are carried straight from sample to sample.
pub fn fill_other(trail: &Trail, frames: &mut [Frame]) {
    for pair in trail.0.windows(2) {
        let (from, to) = (&pair[0], &pair[1]);
        let ends_here = usize::from(to.frame == trail.last().frame);
        for (offset, frame) in frames[from.frame..to.frame + ends_here].iter_mut().enumerate() {
            let Some(head) = frame.head else { continue };
            let share = offset as f64 / (to.frame - from.frame) as f64;
            let (start, end) = (&from.observation.landmarks, &to.observation.landmarks);
            let joints =
                std::array::from_fn(|joint| (head.world_from_head * start[joint].lerp(&end[joint], share)).cast());
            frame.others.push(OtherHand { joints });
        }
    }
}
