//! Recordings as people bring them, and as they go wrong.

mod broken;
mod forms;
mod hostile;
mod pictures;
mod rigs;
mod timing;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use recording::{OpenOptions, Recording};
use shared::check::Check;
use shared::episode::{Report, files};

use crate::take::{Difference, Take, check};

fn open(path: &Path) -> Recording {
    Recording::open(path, &OpenOptions::default()).unwrap()
}

/// The codes of a recording that can be processed.
#[track_caller]
fn accepted(path: &Path) -> Vec<String> {
    let checked = check(path);
    assert!(checked.ok, "{:#?}", checked.findings);
    checked.findings.into_iter().map(|finding| finding.code.into()).collect()
}

#[track_caller]
fn assert_refused(path: &Path, code: &str, naming: &[&str]) {
    let checked: Check = check(path);
    let refusal = checked.refusal().unwrap_or_else(|| panic!("accepted, with {:#?}", checked.findings));
    assert!(refusal.code.as_str() == code && naming.iter().all(|name| refusal.message.contains(name)), "{refusal}");
}

fn report(episode: &Path) -> Report {
    serde_json::from_slice(&std::fs::read(episode.join(files::REPORT)).unwrap()).unwrap()
}

fn reports(episode: &Path, code: &str) -> bool {
    report(episode).findings.iter().any(|finding| finding.code.as_str() == code)
}

/// The episode of [`Take::short`] as it is. It lies in the build folder, since a static is never dropped.
static CLEAN: LazyLock<PathBuf> = LazyLock::new(|| {
    let take = Take::short();
    let out = crate::in_checkout("target/clean-episode");
    std::fs::remove_dir_all(&out).ok();
    crate::succeed(crate::megovista().arg("process").arg(&take.folder).arg("--out").arg(&out));
    out
});

/// Processes a form of [`Take::short`], which must give what the plain form does, within what encoding explains.
#[track_caller]
fn same_result(take: &Take, recording: &Path) -> PathBuf {
    let episode = take.process(recording, "episode");
    let difference @ Difference { head_mm, gravity_deg, hands_mm, hands_kept } = &Difference::between(&CLEAN, &episode);
    assert!(*head_mm < 1.5 && *gravity_deg < 0.5 && *hands_mm < 6.0 && *hands_kept > 0.95, "{difference:?}");
    episode
}
