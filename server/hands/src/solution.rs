//! From the trails that were followed and the head's final path, to the hands at every frame.

use rayon::prelude::*;
use shared::episode::{Frame, HandSample, OtherHand, State};
use shared::finding::Finding;
use shared::hand::Side;
use vision::statistics::median;

use crate::fit::{Fitted, Fitter, Knot};
use crate::gating::Gates;
use crate::model::Articulated;
use crate::pixels::Pixels;
use crate::spline::Spline;
use crate::track::{Clip, Followed, Sample, Trail};

/// Fills in the hands of `frames`, whose heads are final, and gives the wearer's shape coefficients. The clip's rig
/// may be a corrected one. `progress` is told the share that is done.
pub fn solve(
    clip: Clip,
    followed: &Followed,
    frames: &mut [Frame],
    progress: &(dyn Fn(f32) + Sync),
) -> Result<Vec<f64>, Finding> {
    let hands = Side::BOTH.map(|side| Articulated::new(&clip.models.hand, side));
    let knots = admit(clip, followed, &hands[0], frames);
    let pixels =
        Pixels { rig: clip.rig, spool: &followed.spool, matcher: &clip.models.matcher, settings: clip.settings };
    let (wearer, fitted) = Fitter { hands: &hands, pixels }.fit(&knots, progress)?;
    let results: Vec<(&Knot, &Fitted)> = knots.iter().zip(&fitted).collect();
    for run in results.chunk_by(|a, b| a.0.run == b.0.run) {
        fill_run(clip, run, &hands[run[0].0.side as usize], frames);
    }
    followed.trails_of(None).for_each(|trail| fill_other(trail, frames));
    Ok(wearer.as_slice()[..hands[0].shape_count()].to_vec())
}

impl Followed {
    fn trails_of(&self, owner: Option<Side>) -> impl Iterator<Item = &Trail> {
        self.trails.iter().zip(&self.sides).filter(move |(_, side)| **side == owner).map(|(trail, _)| trail)
    }
}

/// The wearer's samples that pass the gates, in runs. A sample that fails leaves its reason in its frame.
fn admit<'a>(clip: Clip, followed: &'a Followed, hand: &Articulated, frames: &mut [Frame]) -> Vec<Knot<'a>> {
    let samples_of = |side: Side| followed.trails_of(Some(side)).flat_map(|trail| &trail.0);
    let size_m = median(Side::BOTH.into_iter().flat_map(samples_of).filter_map(Sample::size_m));
    let gates = Gates {
        rig: clip.rig,
        settings: &clip.settings.gating,
        size_m: size_m.unwrap_or(clip.settings.following.usual_size_m),
        usual: hand.shaped(&hand.usual_wearer()).landmarks,
    };
    let mut knots: Vec<Knot> = Vec::new();
    for (side, sample) in Side::BOTH.into_iter().flat_map(|side| samples_of(side).map(move |sample| (side, sample))) {
        let (Some(head), admitted) = (frames[sample.frame].head, gates.admit(sample, side)) else { continue };
        frames[sample.frame].gated[side as usize] =
            admitted.as_ref().map_or_else(|gate| Some(*gate), |admitted| admitted.failed);
        let Ok(admitted) = admitted else { continue };
        let run = knots.last().map_or(0, |last| {
            let near =
                last.side == side && clip.seconds_between(last.sample.frame, sample.frame) <= clip.longest_bridge_s();
            let one_world = || {
                frames[last.sample.frame..sample.frame]
                    .iter()
                    .all(|frame| frame.head.is_some_and(|other| other.segment == head.segment))
            };
            last.run + usize::from(!(near && one_world()))
        });
        let time_s = clip.seconds_between(0, sample.frame);
        knots.push(Knot { side, time_s, run, world_from_head: head.world_from_head, sample, admitted });
    }
    knots
}

fn fill_run(clip: Clip, run: &[(&Knot, &Fitted)], hand: &Articulated, frames: &mut [Frame]) {
    let grips: Vec<_> = run.iter().map(|(_, fitted)| fitted.grip).collect();
    let spline = Spline::through(run.iter().map(|(knot, _)| knot.time_s).collect(), &grips);
    let (side, step, first) = (hand.side as usize, clip.step(), run[0].0.sample.frame);
    frames[first..=run[run.len() - 1].0.sample.frame].par_iter_mut().enumerate().for_each(|(offset, frame)| {
        let index = first + offset;
        let after = run.partition_point(|(knot, _)| knot.sample.frame < index);
        let [before, after] =
            [if run[after].0.sample.frame == index { after } else { after - 1 }, after].map(|knot| run[knot]);
        let (from, to) = (before.0.sample.frame, after.0.sample.frame);
        let share = (index - from) as f64 / (to - from).max(1) as f64;
        let bridged = to - from > step;
        let drift_m = if bridged {
            clip.settings.drift_m_s * clip.seconds_between(from, to) * share * (1.0 - share)
        } else {
            0.0
        };
        let sigma_m = sigma_m(before) * (1.0 - share) + sigma_m(after) * share;
        let views = before.0.admitted.sightings.len().min(after.0.admitted.sightings.len());
        frame.hands[side] = Some(HandSample {
            pose: hand.pose(&spline.at(clip.seconds_between(0, index))),
            state: if bridged { State::Bridged } else { State::Measured },
            views: if bridged { 0 } else { views as u8 },
            sigma_mm: 1e3 * sigma_m.hypot(drift_m) as f32,
        });
        frame.gated[side] = frame.gated[side].or(before.1.failed.filter(|_| from == index));
    });
}

/// The expected mean error of a knot's joints.
fn sigma_m((knot, fitted): (&Knot, &Fitted)) -> f64 {
    let unsupported = 1.0 - fitted.touching as f64 / fitted.contacts.max(1) as f64;
    (fitted.landmark_miss_m + 0.008 * unsupported) * if knot.admitted.sightings.len() > 1 { 1.0 } else { 2.0 }
}

/// Someone else's hand is only shown, so its landmarks are carried straight from sample to sample.
fn fill_other(trail: &Trail, frames: &mut [Frame]) {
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
