//! How far the job has got, and what each part of it has cost.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use rustix::time::{ClockId, clock_gettime};
use shared::finding::Finding;
use shared::progress::{Progress, Stage};

/// Progress is reported in steps of one in this many.
const STEPS: f32 = 200.0;

pub struct Meter<'a> {
    report: &'a (dyn Fn(Progress) + Sync),
    stop: &'a AtomicBool,
    step: AtomicU32,
    cpu_s: Mutex<BTreeMap<String, f64>>,
}

impl<'a> Meter<'a> {
    pub fn new(report: &'a (dyn Fn(Progress) + Sync), stop: &'a AtomicBool) -> Self {
        Self { report, stop, step: AtomicU32::new(0), cpu_s: Mutex::default() }
    }

    /// `share` of `stage` is done. Fails once the job has been told to stop.
    pub fn advance(&self, stage: Stage, share: f32) -> Result<(), Finding> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Finding::error(
                "stopped",
                "Processing was stopped before its end.",
                "Nothing was written; start it again.",
            ));
        }
        // Each stage's usual part of the whole time.
        let (start, end) = match stage {
            Stage::Checking => (0.0, 0.02),
            Stage::Tracking => (0.02, 0.84),
            Stage::Head => (0.84, 0.87),
            Stage::Hands => (0.87, 0.99),
            Stage::Writing => (0.99, 1.0),
            // A whole job of its own.
            Stage::Depth => (0.0, 1.0),
        };
        let fraction = start + (end - start) * share;
        let step = (fraction * STEPS) as u32;
        if self.step.fetch_max(step, Ordering::Relaxed) < step || share == 0.0 {
            (self.report)(Progress::Advanced { stage, fraction });
        }
        Ok(())
    }

    /// Runs `work` on the thread pool, whose size is therefore the most that computes at once.
    pub fn run<T: Send>(&self, part: &str, work: impl FnOnce() -> T + Send) -> T {
        let now_s = || {
            let time = clock_gettime(ClockId::ThreadCPUTime);
            time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
        };
        rayon::scope(|_| {
            let (start_s, result) = (now_s(), work());
            // Among several threads, parts take up one another's work, and no clock can tell them apart.
            if rayon::current_num_threads() == 1 {
                *self.cpu_s.lock().unwrap_or_else(PoisonError::into_inner).entry(part.into()).or_default() +=
                    now_s() - start_s;
            }
            result
        })
    }

    pub fn cpu_s(&self) -> BTreeMap<String, f64> {
        self.cpu_s.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
