//! The one stream of messages by which a reconstruction reports to the terminal and to the page.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::settings::SETTINGS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Checking,
    Tracking,
    Head,
    Hands,
    Writing,
    Depth,
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Checking => "Checking the recording",
            Self::Tracking => "Following head and hands",
            Self::Head => "Refining the head's path",
            Self::Hands => "Fitting the hands",
            Self::Writing => "Writing the episode",
            Self::Depth => "Measuring depth",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Progress {
    /// `fraction` is of the whole job's time, 0 to 1, and never falls.
    Advanced { stage: Stage, fraction: f32 },
    /// `files`, relative to the preview folder, are whole and will not change. With them, the first
    /// `pieces` pieces of provisional tracks and review video can be played.
    Preview { files: Vec<String>, pieces: u32 },
    /// The last message of a job that gave no result.
    Failed(Finding),
}

/// Thins a job's progress to a few hundred messages, and ends the job when it is told to stop.
pub struct Meter<'a> {
    report: &'a (dyn Fn(Progress) + Sync),
    stop: &'a AtomicBool,
    stopped: Finding,
    next_step: AtomicU32,
}

impl<'a> Meter<'a> {
    pub fn new(report: &'a (dyn Fn(Progress) + Sync), stop: &'a AtomicBool, stopped: Finding) -> Self {
        Self { report, stop, stopped, next_step: 0.into() }
    }

    /// Fails with `stopped` once `stop` is set. The start of each stage is always reported.
    pub fn reach(&self, stage: Stage, fraction: f32) -> Result<(), Finding> {
        const STEPS: f32 = 200.0;
        if self.stop.load(Relaxed) {
            return Err(self.stopped.clone());
        }
        let step = stage as u32 + (fraction * STEPS) as u32;
        if self.next_step.fetch_max(step + 1, Relaxed) <= step {
            (self.report)(Progress::Advanced { stage, fraction });
        }
        Ok(())
    }
}

/// Time left at the pace so far, once enough is done for the pace to mean something.
pub fn seconds_left(elapsed_s: f64, fraction: f32) -> Option<f64> {
    (fraction >= SETTINGS.min_fraction).then(|| elapsed_s * f64::from((1.0 - fraction).max(0.0) / fraction))
}
