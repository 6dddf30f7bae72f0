//! The part of the clip that the timeline shows, and its lanes and plots as SVG paths in a unit square.

use std::fmt::Write;
use std::ops::Range;

use shared::episode::{Doubt, Lane, Overview, Span, State};

/// About one to a pixel.
const MAX_COLUMNS: usize = 1000;
const MIN_FRAMES: f64 = 30.0;

/// In frames; frame `n` covers `n` to `n + 1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    start: f64,
    length: f64,
    frame_count: f64,
}

impl Window {
    pub fn whole(frame_count: usize) -> Self {
        let frame_count = frame_count.max(1) as f64;
        Self { start: 0.0, length: frame_count, frame_count }
    }

    pub fn is_whole(&self) -> bool {
        self.length >= self.frame_count
    }

    /// How far across a time lies; outside 0 to 1 if it does not show.
    pub fn share(&self, frame: f64) -> f64 {
        (frame - self.start) / self.length
    }

    /// The start and the width of what shows of `frames`.
    pub fn extent(&self, frames: &Range<usize>) -> Option<[f64; 2]> {
        let [from, to] = [frames.start, frames.end].map(|frame| self.share(frame as f64).clamp(0.0, 1.0));
        (to > from).then_some([from, to - from])
    }

    pub fn frame_at(&self, share: f64) -> usize {
        (self.start + share * self.length).clamp(0.0, self.frame_count - 1.0) as usize
    }

    pub fn slid(self, by_share: f64) -> Self {
        Self { start: (self.start + by_share * self.length).clamp(0.0, self.frame_count - self.length), ..self }
    }

    pub fn zoomed(self, doublings: f64, about_share: f64) -> Self {
        let length = (self.length / doublings.exp2()).max(MIN_FRAMES).min(self.frame_count);
        Self { start: self.start + about_share * (self.length - length), length, ..self }.slid(0.0)
    }

    /// Turns the page if `frame` is off it.
    pub fn showing(self, frame: usize) -> Self {
        match self.share(frame as f64 + 0.5) {
            0.0..=1.0 => self,
            share => self.slid(share - if share < 0.0 { 0.9 } else { 0.1 }),
        }
    }

    /// Round times, at most `max_count` of them, as shares and seconds.
    pub fn ticks(&self, frame_rate_hz: f64, max_count: usize) -> impl Iterator<Item = (f64, f64)> {
        const STEPS_S: [f64; 14] = [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0];
        let min_s = self.length / frame_rate_hz / max_count.max(1) as f64;
        let step_s = STEPS_S.into_iter().find(|&step_s| step_s >= min_s).unwrap_or((min_s / 3600.0).ceil() * 3600.0);
        let times_s = ((self.start / frame_rate_hz / step_s).ceil() as u32..).map(move |tick| f64::from(tick) * step_s);
        times_s.map(move |time_s| (self.share(time_s * frame_rate_hz), time_s)).take_while(|(share, _)| *share < 1.0)
    }

    /// What shows of the overview, with spans merged where there are more than pixels.
    pub fn columns(&self, overview: &Overview) -> Columns {
        let span_at = |frame: f64| ((frame / overview.span_frames as f64) as usize).min(overview.spans.len());
        let shown = span_at(self.start)..(span_at(self.start + self.length) + 1).min(overview.spans.len());
        let merged = shown.len().div_ceil(MAX_COLUMNS).max(1);
        let edge = |column: usize| self.share(((shown.start + column * merged) * overview.span_frames) as f64);
        let columns = overview.spans[shown.clone()].chunks(merged).enumerate().map(|(column, spans)| {
            let mut all = Span::default();
            spans.iter().for_each(|span| all.absorb(*span));
            (edge(column)..edge(column + 1), all)
        });
        Columns(columns.collect())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Columns(Vec<(Range<f64>, Span)>);

impl Columns {
    /// The stretches that are measured, measured but less sure than `sure_mm`, and bridged.
    pub fn lane(&self, lane_of: impl Fn(&Span) -> Lane, sure_mm: f32) -> [String; 3] {
        let level = |span: &Span| match lane_of(span) {
            Lane { state: Some(State::Measured), sigma_mm } => Some(usize::from(sigma_mm > sure_mm)),
            Lane { state, .. } => state.map(|_| 2),
        };
        let mut paths: [String; 3] = Default::default();
        for run in self.0.chunk_by(|a, b| level(&a.1) == level(&b.1)) {
            if let Some(level) = level(&run[0].1) {
                _ = write!(paths[level], "M{:.4} .5H{:.4}", run[0].0.start, run[run.len() - 1].0.end);
            }
        }
        paths
    }

    /// A line that breaks where there is no value, and is cut off at `top`.
    pub fn plot(&self, value_of: impl Fn(&Span) -> Option<f32>, top: f32) -> String {
        let mut path = String::new();
        let mut pen = 'M';
        for (across, span) in &self.0 {
            let Some(value) = value_of(span) else {
                pen = 'M';
                continue;
            };
            _ = write!(path, "{pen}{:.4} {:.3}", (across.start + across.end) / 2.0, 1.0 - (value / top).min(1.0));
            pen = 'L';
        }
        path
    }
}

/// The first of `tops` that holds every value, or the last.
pub fn plot_top(overview: &Overview, values_of: impl Fn(&Span) -> [Option<f32>; 2], tops: &[f32]) -> f32 {
    let max = overview.spans.iter().flat_map(values_of).flatten().fold(0.0, f32::max);
    tops.iter().copied().find(|&top| top >= max).or(tops.last().copied()).unwrap_or(1.0)
}

/// The first frame of the next doubt after `frame`, or before it; past the last comes the first again.
pub fn next_doubt(doubts: &[Doubt], frame: usize, backward: bool) -> Option<usize> {
    let starts = || doubts.iter().map(|doubt| doubt.frames.start);
    match backward {
        false => starts().find(|&start| start > frame).or(starts().next()),
        true => starts().rfind(|&start| start < frame).or(starts().next_back()),
    }
}

#[cfg(test)]
mod tests {
    use synthetic::Synthetic;

    use super::*;

    #[test]
    fn lanes_and_plots_break_where_a_hand_is_bridged_or_missing() {
        let scene = Synthetic::new(200);
        let overview = Overview::of(&Vec::from_iter((0..200).map(|index| scene.frame(index))), &scene.hand);
        let columns = Window::whole(200).columns(&overview);
        assert_eq!(columns.lane(|span| span.hands[0], 10.0), ["M0.0000 .5H0.5000M0.6500 .5H1.0000", "", ""]);
        assert_eq!(
            columns.lane(|span| span.hands[1], 3.0),
            ["", "M0.0000 .5H0.3000M0.3300 .5H1.0000", "M0.3000 .5H0.3300"]
        );
        assert_eq!([0, 1].map(|side| columns.plot(|span| span.speed_m_s[side], 1.0).matches('M').count()), [2, 1]);
    }

    #[test]
    fn zooming_keeps_the_frame_under_the_pointer_and_the_window_inside_the_clip() {
        let window = Window::whole(36_000).zoomed(3.0, 0.25);
        assert_eq!([0.0, 0.25, 1.0].map(|share| window.frame_at(share)), [7875, 9000, 12_375]);
        assert_eq!(window.ticks(60.0, 8).map(|(_, time_s)| time_s).collect::<Vec<_>>()[..2], [140.0, 150.0]);
        assert_eq!((window.showing(9000), window.showing(35_999).frame_at(1.0)), (window, 35_999));
        assert_eq!(window.zoomed(-9.0, 0.7), Window::whole(36_000));
        assert!(Window::whole(9).zoomed(2.0, 0.5).is_whole());
    }

    #[test]
    fn the_next_doubt_wraps_round() {
        let doubts = [10..20, 50..60].map(|frames| Doubt { frames, reason: String::new() });
        assert_eq!([0, 10, 55].map(|frame| next_doubt(&doubts, frame, false)), [10, 50, 10].map(Some));
        assert_eq!([10, 50, 55].map(|frame| next_doubt(&doubts, frame, true)), [50, 10, 50].map(Some));
        assert_eq!(next_doubt(&[], 3, false), None);
    }
}
