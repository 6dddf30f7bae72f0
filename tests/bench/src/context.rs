//! What every section of the benchmark works with.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

use crate::figures::Figures;
use crate::timing::Cost;

pub struct Bench {
    reference: PathBuf,
    scratch: tempfile::TempDir,
    episodes: BTreeMap<String, (PathBuf, Cost)>,
    figures: Figures,
    /// Whether to make the long runs too, which CI leaves out.
    pub long: bool,
    /// A Python that has the peers' packages.
    pub peers: Option<PathBuf>,
}

impl Bench {
    pub fn new(reference: &Path, long: bool, peers: Option<PathBuf>) -> anyhow::Result<Self> {
        let reference = reference.canonicalize().with_context(|| {
            format!("the reference recordings are not at {}; name their folder with --reference", reference.display())
        })?;
        let scratch = tempfile::tempdir()?;
        Ok(Self { reference, scratch, episodes: BTreeMap::new(), figures: Figures::default(), long, peers })
    }

    /// The folder of a case such as `rendered/walk`.
    pub fn case(&self, case: &str) -> PathBuf {
        self.reference.join("data").join(case)
    }

    /// A scorer or peer, such as `peers/opencv_depth.py`.
    pub fn tool(&self, script: &str) -> PathBuf {
        self.reference.join("tools").join(script)
    }

    /// A path that is removed when the benchmark ends.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name.replace('/', "-"))
    }

    /// The episode of a case with default settings, and what it cost; made once for all sections.
    pub fn episode(&mut self, case: &str) -> anyhow::Result<(PathBuf, Cost)> {
        if !self.episodes.contains_key(case) {
            let recording = self.case(case).join("recording");
            let out = self.scratch(case);
            let cost = Cost::of(e2e::megovista().arg("process").arg(recording).arg("--out").arg(&out))?;
            self.episodes.insert(case.into(), (out, cost));
        }
        Ok(self.episodes[case].clone())
    }

    /// The figures that an independent scorer, such as `score.py`, prints.
    pub fn score(&self, scorer: &str, arguments: &[&dyn AsRef<OsStr>]) -> anyhow::Result<BTreeMap<String, f64>> {
        let printed = e2e::succeed(Command::new("python").arg("-B").arg(self.tool(scorer)).args(arguments));
        Ok(serde_json::from_str(&printed)?)
    }

    /// Prints figures, and keeps them for the limits of this section.
    pub fn record<Name: Into<String>>(&mut self, case: &str, figures: impl IntoIterator<Item = (Name, f64)>) {
        let figures: Vec<(String, f64)> = figures.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let shown: Vec<String> =
            figures.iter().map(|(name, value)| format!("{name}={}", (value * 1e4).round() / 1e4)).collect();
        println!("{case:<32} {}", shown.join(" "));
        self.figures.0.entry(case.into()).or_default().extend(figures);
    }

    pub fn take_figures(&mut self) -> Figures {
        std::mem::take(&mut self.figures)
    }
}
