//! The long runs, all through `megovista process`.

use std::path::Path;

use recording::Recording;

use super::faults::Fault;
use crate::context::Bench;
use crate::longer::TEN_TIMES;
use crate::tables::write_imu;
use crate::timing::Cost;

const CASE: &str = "rendered/workbench";

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let recording = Recording::open(&bench.case(CASE).join("recording"), &Default::default())?;
    process(bench, CASE, &bench.case(CASE))?;
    for fault in [Fault::Turned, Fault::Clock] {
        let name = format!("{CASE}:{}", fault.name());
        let case = bench.scratch(&format!("{name}-case"));
        recording.keep_source(&case.join("recording"), &fault.rig(&recording))?;
        write_imu(&case, fault.imu(&recording))?;
        std::os::unix::fs::symlink(bench.case(CASE).join("truth"), case.join("truth"))?;
        process(bench, &name, &case)?;
    }
    let long = TEN_TIMES.of(bench, CASE)?;
    process(bench, &format!("{CASE}:200s"), &long)
}

/// On one thread, so that the head's CPU time can be told from the rest.
fn process(bench: &mut Bench, name: &str, case: &Path) -> anyhow::Result<()> {
    let out = bench.scratch(&format!("{name}-alone"));
    let cost = Cost::of(
        e2e::megovista().args(["--threads", "1", "process"]).arg(case.join("recording")).arg("--out").arg(&out),
    )?;
    let cpu_s = episode::Episode::open(&out)?.report()?.cpu_s;
    let mut scored = bench.score("score.py", &[&case, &out])?;
    scored.retain(|figure, _| ["posed", "ate_mm", "mpjpe_mm"].contains(&figure.as_str()));
    bench.record(&format!("{name} whole"), scored);
    bench.record(
        &format!("{name} whole"),
        [("head_cpu_s", cpu_s["head"]), ("decoding_cpu_s", cpu_s["decoding"]), ("peak_mb", cost.peak_mb)],
    );
    Ok(())
}
