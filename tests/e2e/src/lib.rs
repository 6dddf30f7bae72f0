//! End-to-end tests of the built `megovista`, as one test program so that it is linked once, and the
//! helpers that the benchmark shares with them.

pub mod browser;
#[cfg(test)]
mod cli;
#[cfg(test)]
mod http;
#[cfg(test)]
mod pages;
pub mod relay;
#[cfg(test)]
mod released;
pub mod server;
pub mod take;
pub mod viewer;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A path in the checkout.
pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is tests/e2e").join(path)
}

/// The recording that ships with the product.
pub fn sample() -> PathBuf {
    in_checkout("static/sample")
}

/// The binary that `./run build` made.
pub fn megovista() -> Command {
    Command::new(in_checkout("target/release/megovista"))
}

/// The Python that has other people's readers and writers.
pub fn readers_python() -> Command {
    let mut python = Command::new(in_checkout(".pixi/envs/readers/bin/python"));
    python.arg("-B");
    python
}

/// Has a format's own reader (tests/readers) compare an export of `frames` with the episode's text tables.
#[track_caller]
pub fn read_back(format: &str, episode: &Path, export: &Path, frames: Range<usize>, task: &str) {
    let script = in_checkout(&format!("tests/readers/check_{format}.py"));
    let ends = [frames.start, frames.end].map(|frame| frame.to_string());
    succeed(readers_python().arg(script).args([episode, export]).args(ends).arg(task));
}

/// Runs a command that must succeed, and gives its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// Runs a command that must refuse its input without crashing, and gives its standard error.
#[track_caller]
pub fn refuse(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(1), "{command:?}: {said}");
    said
}

/// The processes that `process` has started.
pub fn children(process: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let listed: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    listed.split_whitespace().filter_map(|id| id.parse().ok()).collect()
}
