//! How far the job has got, and what each part of it has cost.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};

use rustix::time::{ClockId, clock_gettime};
use shared::finding::{Finding, OfEpisodes};
use shared::progress::{self, Progress, Stage};

pub struct Meter<'a> {
    progress: progress::Meter<'a>,
    cpu_s: Mutex<BTreeMap<String, f64>>,
}

impl<'a> Meter<'a> {
    pub fn new(report: &'a (dyn Fn(Progress) + Sync), stop: &'a AtomicBool) -> Self {
        Self { progress: progress::Meter::new(report, stop, OfEpisodes::Stopped.into()), cpu_s: Mutex::default() }
    }

    /// `share` of `stage` is done. Fails once the job has been told to stop.
    pub fn advance(&self, stage: Stage, share: f32) -> Result<(), Finding> {
        // Each stage's usual part of the whole time.
        let (start, end) = match stage {
            Stage::Checking => (0.0, 0.02),
            Stage::Tracking => (0.02, 0.52),
            Stage::Head => (0.52, 0.55),
            Stage::Hands => (0.55, 0.99),
            Stage::Writing => (0.99, 1.0),
            // A whole job of its own.
            Stage::Depth => (0.0, 1.0),
        };
        self.progress.reach(stage, start + (end - start) * share)
    }

    /// Runs `work` on the thread pool, whose size is therefore the most that computes at once.
    pub fn run<T: Send>(&self, part: &str, work: impl FnOnce() -> T + Send) -> T {
        let now_s = || {
            let time = clock_gettime(ClockId::ThreadCPUTime);
            time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
        };
        rayon::scope(|_| {
            let start_s = now_s();
            let result = work();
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
