//! Scores episodes against motion capture: clock, hand-eye calibration, an audit of the reference, then errors.

mod align;
mod audit;
mod clock;
mod figures;
mod hand_eye;
mod hands;
mod head;
pub mod report;
mod settings;
mod track;
mod truth;

use std::path::{Path, PathBuf};

use episode::Episode;
use serde::Serialize;
use shared::episode::Frame;
use shared::finding::{Finding, OfReference};
use shared::hand::Side;
use shared::pose::Pose;

pub use align::{ClockChoice, HandEyeChoice};
pub use hand_eye::HandEye;
pub use truth::{TrueHand, Truth};

use align::Aligned;
use audit::LeftOut;
use figures::{Figures, Scores};
use settings::SCORING;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub clock: ClockChoice,
    pub hand_eye: HandEyeChoice,
}

#[derive(Serialize)]
pub struct Evaluation {
    /// What a missed hand is charged in the figures whose names end in `-p`.
    pub placeholder: hands::Placeholder,
    pub episodes: Vec<Scored>,
    /// Of each figure, over the episodes that have it.
    pub mean: Scores,
}

#[derive(Serialize)]
pub struct Scored {
    pub name: String,
    pub folder: String,
    #[serde(flatten)]
    pub aligned: Aligned,
    #[serde(flatten)]
    pub scores: Scores,
    pub left_out: Vec<LeftOut>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    series: Series,
}

/// For plots: one entry a frame.
struct Series {
    times_s: Vec<f64>,
    head: Vec<Option<head::FrameError>>,
    hands_mm: [Vec<Option<f64>>; 2],
}

/// An episode's frames, and their times in seconds since the first.
struct Estimate {
    episode: Episode,
    frames: Vec<Frame>,
    times_s: Vec<f64>,
}

impl Estimate {
    fn read(folder: &Path) -> Result<Self, Finding> {
        let episode = Episode::open(folder)?;
        let frames: Vec<Frame> = episode.frames(0..usize::MAX).collect::<Result<_, _>>()?;
        let times_s = frames.iter().map(|frame| (frame.stamp_ns - frames[0].stamp_ns) as f64 / 1e9).collect();
        Ok(Self { episode, frames, times_s })
    }

    /// Of segment 0 alone: laying each segment over the reference by itself would hide that the head was lost.
    fn head(&self) -> track::Track<Pose> {
        let pose = |frame: &Frame| frame.head.filter(|head| head.segment == 0).map(|head| head.world_from_head);
        track::Track::new(self.times_s.iter().copied().zip(self.frames.iter().map(pose)).collect())
    }
}

/// `truths` is one folder for each episode, or one for all: that holds either one session that spans them all,
/// or a folder for each with the name of the episode's.
pub fn evaluate(episodes: &[PathBuf], truths: &[PathBuf], options: &Options) -> Result<Evaluation, Finding> {
    if truths.len() != 1 && truths.len() != episodes.len() {
        return Err(OfReference::Count { episodes: episodes.len(), references: truths.len() }.into());
    }
    let scored = episodes.iter().zip(truths.iter().cycle()).map(|(episode, truth)| {
        let own = episode.file_name().map(|name| truth.join(name)).filter(|own| own.is_dir());
        score(episode, own.as_ref().unwrap_or(truth), options)
    });
    let episodes: Vec<Scored> = scored.collect::<Result<_, _>>()?;
    let mean = Scores::mean(episodes.iter().map(|episode| &episode.scores));
    Ok(Evaluation { placeholder: hands::PLACEHOLDER, episodes, mean })
}

fn score(folder: &Path, truth: &Path, options: &Options) -> Result<Scored, Finding> {
    let estimate = Estimate::read(folder)?;
    let mut findings = Vec::new();
    let truth = Truth::read(truth, estimate.frames[0].stamp_ns as f64 / 1e9)?;
    let (aligned, true_head) = align::align(&estimate, &truth, options, &mut findings)?;
    let (head, head_errors) = head::score(&estimate.head(), &true_head, 0.0);
    let steady = head::score(&estimate.head(), &true_head, SCORING.steady_from_s).0;
    let mut scores = Scores { head, steady, hands: Figures::new(), hands_unaudited: Figures::new() };
    let mut left_out = Vec::new();
    let mut hands_mm = [Vec::new(), Vec::new()];
    if let Some(hands) = &truth.hands {
        let scorer = hands::Scorer::new(&estimate, &true_head, aligned.clock)?;
        let sound = Side::BOTH.map(|side| {
            let (sound, faults) =
                audit::audit(&hands[side as usize], &truth.markers[side as usize], side, aligned.clock);
            left_out.extend(faults.into_iter().filter(|fault| fault.touches(&estimate.times_s)));
            sound
        });
        (scores.hands, hands_mm) = scorer.score(&sound);
        scores.hands_unaudited = scorer.score(hands).0;
    }
    let series = Series { times_s: estimate.times_s, head: head_errors, hands_mm };
    let name = estimate.episode.manifest.name;
    let folder = folder.display().to_string();
    Ok(Scored { name, folder, aligned, scores, left_out, findings, series })
}
