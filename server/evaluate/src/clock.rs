//! The reference's clock, from how far the head turned: an angle is the same in any frame fixed to the head, so
//! this needs no hand-eye transform.
//!
//! The unknowns are the offset and the drift. The cost is the sum of squared differences between the two tracks'
//! angles, over the angles' variance. It is minimised by exhaustive search of the offset on a grid, and then by
//! coordinate descent on ever finer grids.

use serde::Serialize;
use shared::pose::Pose;

use crate::settings::CLOCK;
use crate::track::{Track, angle_rad};

/// The reference reads `time + offset_s + drift * time` at `time` seconds into the episode, beyond the episode's
/// own first stamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Clock {
    pub offset_s: f64,
    pub drift: f64,
}

impl Clock {
    pub fn reference_s(self, episode_s: f64) -> f64 {
        self.offset_s + episode_s * (1.0 + self.drift)
    }

    pub fn episode_s(self, reference_s: f64) -> f64 {
        (reference_s - self.offset_s) / (1.0 + self.drift)
    }
}

pub struct Matcher<'a> {
    reference: &'a Track<Pose>,
    /// The episode's: a place on the grid, and the angle turned from there.
    turns: Vec<(usize, f64)>,
}

impl<'a> Matcher<'a> {
    pub fn new(own: &Track<Pose>, reference: &'a Track<Pose>) -> Self {
        let places = (own.span_s()[1] / CLOCK.grid_s) as usize;
        let turns = (0..places).step_by(places / CLOCK.max_turns + 1);
        Self {
            reference,
            turns: turns.filter_map(|place| Some((place, turn(own, place as f64 * CLOCK.grid_s)?))).collect(),
        }
    }

    /// From 0, where the turns agree exactly, to about 1, where they have nothing in common or do not overlap.
    pub fn misfit(&self, clock: Clock) -> f64 {
        self.misfit_of(|place| turn(self.reference, clock.reference_s(place as f64 * CLOCK.grid_s)))
    }

    /// The clock that fits best.
    pub fn best(&self) -> Option<Clock> {
        let refine =
            |offset_s| minimise(offset_s, 1.5 * CLOCK.grid_s, |offset_s| self.misfit(Clock { offset_s, drift: 0.0 }));
        let steady = self.candidates_s().into_iter().map(|offset_s| Clock { offset_s: refine(offset_s), drift: 0.0 });
        let steady = steady.min_by(|&a, &b| self.misfit(a).total_cmp(&self.misfit(b)))?;
        // About the middle, where a change of rate leaves the best offset as it is.
        let middle_s = self.turns[self.turns.len() / 2].0 as f64 * CLOCK.grid_s;
        let about_middle = |offset_s: f64, drift: f64| Clock { offset_s: offset_s - drift * middle_s, drift };
        let drift = minimise(0.0, CLOCK.max_drift, |drift| self.misfit(about_middle(steady.offset_s, drift)));
        let drifting = about_middle(
            minimise(steady.offset_s, CLOCK.grid_s, |offset_s| self.misfit(about_middle(offset_s, drift))),
            drift,
        );
        Some(if CLOCK.drift_gain * self.misfit(drifting) < self.misfit(steady) { drifting } else { steady })
    }

    fn candidates_s(&self) -> Vec<f64> {
        let [first_s, last_s] = self.reference.span_s();
        let Some(&(last, _)) = self.turns.last() else { return vec![] };
        let places = ((last_s - first_s).min(CLOCK.max_span_s) / CLOCK.grid_s) as usize;
        let grid: Vec<_> =
            (0..places).map(|place| turn(self.reference, first_s + place as f64 * CLOCK.grid_s)).collect();
        let misfit = |shift: usize| self.misfit_of(|place| *grid.get((place + shift).checked_sub(last)?)?);
        let misfits: Vec<f64> = (0..places + last).map(misfit).collect();
        let is_dip = |&shift: &usize| misfits[shift] < misfits[shift - 1] && misfits[shift] <= misfits[shift + 1];
        let mut dips: Vec<usize> = (1..misfits.len().saturating_sub(1)).filter(is_dip).collect();
        dips.sort_by(|&a, &b| misfits[a].total_cmp(&misfits[b]));
        dips.iter().take(CLOCK.candidates).map(|&shift| first_s + (shift as f64 - last as f64) * CLOCK.grid_s).collect()
    }

    /// The squared differences over the turns' own variance, so that a steady turn, which fixes no time, fits nowhere.
    fn misfit_of(&self, reference_turn: impl Fn(usize) -> Option<f64>) -> f64 {
        let mut count = 0.0;
        let mut sum = 0.0;
        let mut squares = 0.0;
        let mut differences = 0.0;
        for (own, other) in self.turns.iter().filter_map(|&(place, own)| Some((own, reference_turn(place)?))) {
            count += 1.0;
            sum = sum + own + other;
            squares = squares + own * own + other * other;
            differences += (own - other).powi(2);
        }
        let [first_s, last_s] = self.reference.span_s();
        let own_s = self.turns.last().map_or(0.0, |&(place, _)| place as f64 * CLOCK.grid_s);
        let min_count =
            (CLOCK.min_overlap * self.turns.len() as f64 * ((last_s - first_s) / own_s).min(1.0)).max(CLOCK.min_turns);
        let misfit = differences / (squares - sum * sum / (2.0 * count));
        if count >= min_count && misfit >= 0.0 { misfit.min(1.0) } else { 1.0 }
    }
}

fn turn(track: &Track<Pose>, from_s: f64) -> Option<f64> {
    Some(angle_rad(&track.motion(from_s, from_s + CLOCK.window_s)?))
}

/// Where `cost` is least within `reach` of `start`, by ever finer grids.
fn minimise(start: f64, reach: f64, cost: impl Fn(f64) -> f64) -> f64 {
    (0..6).fold(start, |best, round| {
        let tried = (-4..=4).map(|step| best + reach * f64::from(step) / 4f64.powi(round + 1)).map(|at| (cost(at), at));
        tried.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(best, |(_, at)| at)
    })
}
