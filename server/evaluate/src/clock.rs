//! The reference's clock, from how far the head turned: an angle is the same in any frame fixed to the head, so
//! this needs no hand-eye transform.

use serde::Serialize;
use shared::pose::Pose;

use crate::track::{Track, angle_rad};

/// Turns are measured over this long: enough to rise above noise, and short enough to tell instants apart.
const WINDOW_S: f64 = 0.3;
/// The spacing of the offsets that are all tried.
const GRID_S: f64 = 0.02;
/// No more turns than this are compared, however long the episode.
const MOST_TURNS: usize = 1000;
/// Motion that repeats matches in several places on the grid; this many of the best are looked at closely.
const CANDIDATES: usize = 8;
/// Two quartz clocks differ by less than a tenth of this.
const MOST_DRIFT: f64 = 2e-3;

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
        let places = (own.span_s()[1] / GRID_S) as usize;
        let turns = (0..places).step_by(places / MOST_TURNS + 1);
        Self { reference, turns: turns.filter_map(|place| Some((place, turn(own, place as f64 * GRID_S)?))).collect() }
    }

    /// From 0, where the turns agree exactly, to about 1, where they have nothing in common or do not overlap.
    pub fn misfit(&self, clock: Clock) -> f64 {
        self.misfit_of(|place| turn(self.reference, clock.reference_s(place as f64 * GRID_S)))
    }

    /// The clock that fits best. Drift is kept only if it at least halves the misfit.
    pub fn best(&self) -> Option<Clock> {
        let refine = |offset_s| least(offset_s, 1.5 * GRID_S, |offset_s| self.misfit(Clock { offset_s, drift: 0.0 }));
        let steady = self.candidates_s().into_iter().map(|offset_s| Clock { offset_s: refine(offset_s), drift: 0.0 });
        let steady = steady.min_by(|&a, &b| self.misfit(a).total_cmp(&self.misfit(b)))?;
        // About the middle, where a change of rate leaves the best offset as it is.
        let middle_s = self.turns[self.turns.len() / 2].0 as f64 * GRID_S;
        let about_middle = |offset_s: f64, drift: f64| Clock { offset_s: offset_s - drift * middle_s, drift };
        let drift = least(0.0, MOST_DRIFT, |drift| self.misfit(about_middle(steady.offset_s, drift)));
        let drifting =
            about_middle(least(steady.offset_s, GRID_S, |offset_s| self.misfit(about_middle(offset_s, drift))), drift);
        Some(if 2.0 * self.misfit(drifting) < self.misfit(steady) { drifting } else { steady })
    }

    fn candidates_s(&self) -> Vec<f64> {
        /// A day: past that the reference has a wrong time in it, and only its start is searched.
        const LONGEST_S: f64 = 86_400.0;
        let ([first_s, last_s], Some(&(last, _))) = (self.reference.span_s(), self.turns.last()) else { return vec![] };
        let places = ((last_s - first_s).min(LONGEST_S) / GRID_S) as usize;
        let grid: Vec<_> = (0..places).map(|place| turn(self.reference, first_s + place as f64 * GRID_S)).collect();
        let misfit = |shift: usize| self.misfit_of(|place| *grid.get((place + shift).checked_sub(last)?)?);
        let misfits: Vec<f64> = (0..places + last).map(misfit).collect();
        let is_dip = |&shift: &usize| misfits[shift] < misfits[shift - 1] && misfits[shift] <= misfits[shift + 1];
        let mut dips: Vec<usize> = (1..misfits.len().saturating_sub(1)).filter(is_dip).collect();
        dips.sort_by(|&a, &b| misfits[a].total_cmp(&misfits[b]));
        dips.iter().take(CANDIDATES).map(|&shift| first_s + (shift as f64 - last as f64) * GRID_S).collect()
    }

    /// The squared differences over the turns' own variance, so that a steady turn, which fixes no time, fits nowhere.
    fn misfit_of(&self, reference_turn: impl Fn(usize) -> Option<f64>) -> f64 {
        let (mut count, mut sum, mut squares, mut differences) = (0.0, 0.0, 0.0, 0.0);
        for (own, other) in self.turns.iter().filter_map(|&(place, own)| Some((own, reference_turn(place)?))) {
            (count, sum, squares) = (count + 1.0, sum + own + other, squares + own * own + other * other);
            differences += (own - other).powi(2);
        }
        let [first_s, last_s] = self.reference.span_s();
        let own_s = self.turns.last().map_or(0.0, |&(place, _)| place as f64 * GRID_S);
        // At least half of the shorter of the two, and enough turns for a match to be more than chance.
        let least_count = (0.5 * self.turns.len() as f64 * ((last_s - first_s) / own_s).min(1.0)).max(25.0);
        let misfit = differences / (squares - sum * sum / (2.0 * count));
        if count >= least_count && misfit >= 0.0 { misfit.min(1.0) } else { 1.0 }
    }
}

fn turn(track: &Track<Pose>, from_s: f64) -> Option<f64> {
    Some(angle_rad(&track.motion(from_s, from_s + WINDOW_S)?))
}

/// Where `cost` is least within `reach` of `start`, by ever finer grids.
fn least(start: f64, reach: f64, cost: impl Fn(f64) -> f64) -> f64 {
    (0..6).fold(start, |best, round| {
        let tried = (-4..=4).map(|step| best + reach * f64::from(step) / 4f64.powi(round + 1)).map(|at| (cost(at), at));
        tried.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(best, |(_, at)| at)
    })
}
