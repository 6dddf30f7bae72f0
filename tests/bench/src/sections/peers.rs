//! What a user would run instead, by the same scorer. It needs `--peers`.

use std::path::Path;
use std::process::Command;

use anyhow::Context;

use crate::context::Bench;
use crate::timing::Cost;

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let Some(python) = bench.peers.clone() else {
        println!("Not run: name a Python that has them with --peers.");
        return Ok(());
    };
    for (case, shrink) in [("rendered/workbench", "2"), ("real/euroc-mh01", "1")] {
        for peer in ["orbslam3_stereo", "colmap_rig"] {
            let printed = e2e::succeed(start(bench, &python, peer, case).args(["--shrink", shrink]));
            // By its own account, which leaves out the making of a vocabulary.
            let told = printed.lines().rfind(|line| line.starts_with('{')).context("the peer told no time")?;
            let cpu_s = serde_json::from_str::<serde_json::Value>(told)?["cpu_s"].as_f64().unwrap_or(f64::NAN);
            score(bench, peer, case, &["posed", "ate_mm", "rotation_deg"], cpu_s)?;
        }
    }
    for case in ["workbench", "visitor", "carry", "gloves", "brisk", "captured", "stacked"] {
        let case = &format!("rendered/{case}");
        let peer = "mediapipe_triangulate";
        let cpu_s = Cost::of(&mut start(bench, &python, peer, case))?.cpu_s;
        score(bench, peer, case, &["recall", "precision", "mpjpe_mm", "pa_mpjpe_mm", "bystander_frames"], cpu_s)?;
    }
    Ok(())
}

fn start(bench: &Bench, python: &Path, peer: &str, case: &str) -> Command {
    let mut command = Command::new(python);
    command.arg("-B").arg(bench.tool(&format!("peers/{peer}.py")));
    command.arg(bench.case(case)).arg(bench.scratch(&format!("{case} {peer}")));
    command
}

fn score(bench: &mut Bench, peer: &str, case: &str, figures: &[&str], cpu_s: f64) -> anyhow::Result<()> {
    let name = format!("{case} {peer}");
    let mut scored = bench.score("score.py", &[&bench.case(case), &bench.scratch(&name)])?;
    scored.retain(|figure, _| figures.contains(&figure.as_str()));
    bench.record(&name, scored.into_iter().chain([("cpu_s".into(), cpu_s)]));
    Ok(())
}
