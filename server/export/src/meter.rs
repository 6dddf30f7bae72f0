//! Progress, counted in frames over all parts.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use shared::finding::Finding;
use shared::progress::{Progress, Stage};

/// No more messages than this, however many frames there are.
const STEPS: usize = 500;

pub struct Meter<'a> {
    total: usize,
    opened: AtomicUsize,
    next_step: AtomicUsize,
    report: &'a (dyn Fn(Progress) + Sync),
    stop: &'a AtomicBool,
}

impl<'a> Meter<'a> {
    pub fn new(total: usize, report: &'a (dyn Fn(Progress) + Sync), stop: &'a AtomicBool) -> Self {
        Self { total, opened: 0.into(), next_step: 0.into(), report, stop }
    }

    /// Starts a part of this many frames, and gives how many came before it.
    pub fn open(&self, frames: usize) -> usize {
        self.opened.fetch_add(frames, Relaxed)
    }

    pub fn reach(&self, frames: usize) -> Result<(), Finding> {
        if self.stop.load(Relaxed) {
            return Err(Finding::error(
                "interrupted",
                "The export was stopped before its end.",
                "Nothing was written.",
            ));
        }
        let step = frames * STEPS / self.total;
        if self.next_step.fetch_max(step + 1, Relaxed) <= step {
            (self.report)(Progress::Advanced { stage: Stage::Writing, fraction: step as f32 / STEPS as f32 });
        }
        Ok(())
    }
}
