//! From the trails that were followed and the head's final path, to the hands at every frame.

use shared::episode::{Frame, Gate};
use shared::finding::Finding;
use shared::hand::Side;
use vision::statistics::median;

use crate::fit::{Fitted, Fitter, Knot, Progress};
use crate::gating::Gates;
use crate::model::Articulated;
use crate::pixels::Pixels;
use crate::track::{Followed, Sample, Trail};
use crate::{Clip, output};

pub struct Solution {
    /// The wearer's shape coefficients.
    pub shape: Vec<f64>,
    /// The median distance in the pictures between the fitted hands' landmarks and the network's.
    pub reprojection_px: Option<f64>,
}

/// Fills in the hands of `frames`, whose heads are final. The clip's rig may be a corrected one.
pub fn solve(clip: Clip, followed: &Followed, frames: &mut [Frame], progress: &Progress) -> Result<Solution, Finding> {
    let hands = clip.models.hands();
    let knots = vouched_for(admit(clip, followed, &hands[0], frames), frames);
    let pixels =
        Pixels { rig: clip.rig, spool: &followed.spool, matcher: &clip.models.matcher, settings: clip.settings };
    let (wearer, fitted) = Fitter { hands: &hands, pixels }.fit(&knots, progress)?;
    let results: Vec<(&Knot, &Fitted)> = knots.iter().zip(&fitted).collect();
    for run in results.chunk_by(|a, b| a.0.run == b.0.run) {
        output::fill_run(clip, run, &hands[run[0].0.side as usize], frames);
    }
    followed.trails_of(None).for_each(|trail| output::fill_other(trail, frames));
    let views =
        results.iter().flat_map(|(knot, fitted)| knot.admitted.sightings.iter().zip(&fitted.quality.misses_rad));
    let misses_px = views
        .flat_map(|(sighting, misses)| misses.map(|miss| miss * clip.rig.cameras[sighting.camera].lens.px_per_rad()));
    Ok(Solution { shape: wearer.as_slice()[..hands[0].shape_count()].to_vec(), reprojection_px: median(misses_px) })
}

impl Followed {
    fn trails_of(&self, owner: Option<Side>) -> impl Iterator<Item = &Trail> {
        self.trails.iter().filter(move |(_, side)| *side == owner).map(|(trail, _)| trail)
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
            let near = last.side == side
                && clip.seconds_between(last.sample.frame, sample.frame) <= clip.settings.longest_bridge_s;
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

/// A trail that goes astray does so at its ends, so each run must begin and end on a knot that the cameras agree on.
fn vouched_for<'a>(knots: Vec<Knot<'a>>, frames: &mut [Frame]) -> Vec<Knot<'a>> {
    let is_sure = |knot: &Knot| knot.admitted.sightings.len() >= knot.sample.views_owed;
    let sure_spans: Vec<_> = knots
        .chunk_by(|a, b| a.run == b.run)
        .map(|run| {
            let (first, last) = (run.iter().find(|knot| is_sure(knot))?, run.iter().rfind(|knot| is_sure(knot))?);
            Some(first.sample.frame..=last.sample.frame).filter(|_| run.len() > 1 || frames.len() == 1)
        })
        .collect();
    let (kept, left_out): (Vec<_>, Vec<_>) = knots
        .into_iter()
        .partition(|knot| sure_spans[knot.run].as_ref().is_some_and(|span| span.contains(&knot.sample.frame)));
    for knot in left_out {
        frames[knot.sample.frame].gated[knot.side as usize].get_or_insert(Gate::Confidence);
    }
    kept
}
