//! A long command's progress: a bar for people, or a line of JSON for each message for programs.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use shared::finding::Finding;
use shared::progress::{Progress, seconds_left};

const BAR_STEPS: u64 = 1000;

/// Runs `job`, showing what it reports. The bar is on standard error, and only if that is a terminal.
pub fn with_progress<T>(
    json: bool,
    job: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> Result<T, Finding>,
) -> Result<T, Finding> {
    if json {
        // A reader that has gone is no reason to lose the result.
        let print = |progress: Progress| drop(writeln!(std::io::stdout(), "{}", serde_json::json!(progress)));
        return job(&print).inspect_err(|finding| print(Progress::Failed(finding.clone())));
    }
    let style =
        ProgressStyle::with_template("{prefix:26} {bar:30} {percent:>3}%  {msg}").expect("the template is sound");
    let bar = ProgressBar::new(BAR_STEPS).with_style(style);
    let result = job(&|progress| {
        if let Progress::Advanced { stage, fraction } = progress {
            let left = seconds_left(bar.elapsed().as_secs_f64(), fraction)
                .map(|left_s| HumanDuration(Duration::from_secs_f64(left_s)));
            bar.set_prefix(stage.label());
            bar.set_message(left.map_or(String::new(), |left| format!("{left} left")));
            bar.set_position((fraction * BAR_STEPS as f32) as u64);
        }
    });
    bar.finish_and_clear();
    result
}

/// A flag that Ctrl-C or a request to end sets, so that a job can clear up after itself. A second does not wait.
pub fn stop_flag() -> std::io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, stop.clone())?;
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}
