//! Finds where the reference's hand solver failed, from the reference alone.

use serde::Serialize;
use shared::hand::{Side, joint};
use vision::align::Alignment;
use vision::statistics::{mean, median};

use crate::clock::Clock;
use crate::settings::AUDIT;
use crate::track::Track;
use crate::truth::{Markers, TrueHand};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    FrozenFingers,
    Spike,
    FarMarker,
    Incomplete,
}

impl Fault {
    pub const ALL: [Self; 4] = [Self::FrozenFingers, Self::Spike, Self::FarMarker, Self::Incomplete];

    pub fn reason(self) -> String {
        match self {
            Self::FrozenFingers => {
                format!("fingers frozen relative to the wrist (under {} mm a row)", AUDIT.frozen_mm)
            }
            Self::Spike => format!("a spike over {} times the baseline", AUDIT.spike_ratio),
            Self::FarMarker => format!("a fingertip over {} mm from its marker", AUDIT.marker_mm),
            Self::Incomplete => "no wrist, or under half of the joints".into(),
        }
    }
}

/// Rows in a row with one fault. Its times are seconds into the episode.
#[derive(Serialize)]
pub struct LeftOut {
    pub side: Side,
    pub fault: Fault,
    pub first_s: f64,
    pub last_s: f64,
    pub rows: usize,
}

impl LeftOut {
    pub(crate) fn touches(&self, times_s: &[f64]) -> bool {
        self.last_s >= 0.0 && times_s.last().is_some_and(|&end_s| self.first_s <= end_s)
    }
}

/// The hand without its faulty rows, and what those were.
pub fn audit(hand: &Track<TrueHand>, markers: &Markers, side: Side, clock: Clock) -> (Track<TrueHand>, Vec<LeftOut>) {
    let mut sound = hand.clone();
    let mut left_out = Vec::new();
    let incomplete = hand.values.iter().map(Option::is_none).collect();
    for (fault, rows) in Fault::ALL.into_iter().zip([frozen(hand), spikes(hand), far(hand, markers), incomplete]) {
        for run in runs(&rows, 1) {
            let [first_s, last_s] = [run.start, run.end - 1].map(|row| clock.episode_s(hand.times_s[row]));
            left_out.push(LeftOut { side, fault, first_s, last_s, rows: run.len() });
            sound.values[run].fill(None);
        }
    }
    (sound, left_out)
}

/// The spans of the marked rows, where a marked row within `reach` of the last carries a span on.
fn runs(marked: &[bool], reach: usize) -> Vec<std::ops::Range<usize>> {
    let rows: Vec<usize> = (0..marked.len()).filter(|&row| marked[row]).collect();
    rows.chunk_by(|a, b| b - a <= reach).map(|run| run[0]..run[run.len() - 1] + 1).collect()
}

fn frozen(hand: &Track<TrueHand>) -> Vec<bool> {
    let step_mm = |row: usize| {
        let [before, now] = hand.run(row.checked_sub(1)?)?;
        let (before, now): (Vec<_>, Vec<_>) =
            before.joints.iter().zip(&now.joints).filter_map(|(a, b)| a.zip(*b)).unzip();
        let as_one_body = Alignment::rigid(&before, &now)?;
        mean(before.iter().zip(&now).map(|(before, now)| 1e3 * (as_one_body.apply(before) - now).norm()))
    };
    let steps_mm: Vec<Option<f64>> = (0..hand.values.len()).map(step_mm).collect();
    let mut marked: Vec<bool> = steps_mm.iter().map(|step| step.is_some_and(|mm| mm < AUDIT.frozen_mm)).collect();
    for run in runs(&marked, 1) {
        let is_long = hand.times_s[run.end - 1] - hand.times_s[run.start - 1] >= AUDIT.frozen_s;
        let mut edges_mm = [run.start - 1, run.end].into_iter().filter_map(|row| *steps_mm.get(row)?);
        let is_abrupt = run.len() >= AUDIT.abrupt.0 && edges_mm.any(|mm| mm > AUDIT.abrupt.1);
        marked[run].fill(is_long || is_abrupt);
    }
    marked
}

fn spikes(hand: &Track<TrueHand>) -> Vec<bool> {
    let jump_mm = |row: usize| {
        let [before, now, after] = hand.run(row.checked_sub(1)?)?;
        // Weighted by time, so that a lost row is not taken for a jump.
        let [start_s, now_s, end_s] = [row - 1, row, row + 1].map(|row| hand.times_s[row]);
        let expected = |joint: usize| {
            Some(before.joints[joint]?.lerp(&after.joints[joint]?, (now_s - start_s) / (end_s - start_s)))
        };
        (0..now.joints.len())
            .filter_map(|joint| Some(2e3 * (now.joints[joint]? - expected(joint)?).norm()))
            .reduce(f64::max)
    };
    let jumps_mm: Vec<Option<f64>> = (0..hand.values.len()).map(jump_mm).collect();
    let is_jump = |row: usize| {
        let around =
            &jumps_mm[row.saturating_sub(AUDIT.baseline_rows)..(row + AUDIT.baseline_rows + 1).min(jumps_mm.len())];
        let over_baseline =
            |mm: f64| median(around.iter().flatten().copied()).is_some_and(|usual| mm > AUDIT.spike_ratio * usual);
        jumps_mm[row].is_some_and(|mm| mm > AUDIT.spike_mm && over_baseline(mm))
    };
    let mut marked: Vec<bool> = (0..jumps_mm.len()).map(is_jump).collect();
    for run in runs(&marked, AUDIT.spike_rows) {
        // The sound row on each side of an excursion has a large second difference too.
        let sound = usize::from(run.len() >= 3);
        marked[run.clone()].fill(false);
        marked[run.start + sound..run.end - sound].fill(true);
    }
    marked
}

fn far(hand: &Track<TrueHand>, markers: &Markers) -> Vec<bool> {
    let distance_mm = |row: usize, finger: usize| {
        let (from, to, share) = markers[finger].around(hand.times_s[row])??;
        Some(1e3 * (hand.values[row].as_ref()?.joints[joint::THUMB_TIP * (finger + 1)]? - from.lerp(to, share)).norm())
    };
    let is_far = |row| (0..markers.len()).any(|finger| distance_mm(row, finger).is_some_and(|mm| mm > AUDIT.marker_mm));
    (0..hand.values.len()).map(is_far).collect()
}
