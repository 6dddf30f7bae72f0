//! `process` against the cost of merely decoding, and every other command, on a small, a usual and a long recording.

use std::path::Path;
use std::process::Command;

use e2e::server::Server;
use episode::Episode;

use crate::context::Bench;
use crate::longer::{AN_HOUR, TEN_TIMES};
use crate::timing::Cost;

const USUAL: &str = "rendered/workbench";

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let cases = [
        ("sample", bench.case("rendered/sample")),
        ("workbench", bench.case(USUAL)),
        ("200s", TEN_TIMES.of(bench, USUAL)?),
    ];
    for (name, case) in &cases {
        process(bench, name, case)?;
        other_commands(bench, name, case)?;
    }
    let out = bench.scratch("stages");
    e2e::succeed(&mut process_on(1, &bench.case(USUAL), &out));
    bench.record("workbench stages, cpu_s", Episode::open(&out)?.report()?.cpu_s);
    Ok(())
}

pub fn an_hour(bench: &mut Bench) -> anyhow::Result<()> {
    let case = AN_HOUR.of(bench, USUAL)?;
    process(bench, "hour", &case)
}

fn process_on(threads: usize, case: &Path, out: &Path) -> Command {
    let mut process = e2e::megovista();
    process.arg("process").arg(case.join("recording")).arg("--out").arg(out).arg(format!("--threads={threads}"));
    process
}

fn process(bench: &mut Bench, name: &str, case: &Path) -> anyhow::Result<()> {
    let floor_s = floor_s(case)?;
    let out = bench.scratch(name);
    let cost = Cost::of(&mut process_on(2, case, &out))?;
    let against_floor = [
        ("floor_s", floor_s),
        ("cpu_floors", cost.cpu_s / floor_s),
        ("wall_floors", cost.wall_s / floor_s),
        // By Amdahl's law for two cores.
        ("serial_share", 2.0 * cost.wall_s / cost.cpu_s - 1.0),
    ];
    bench.record(&format!("{name} process"), cost.figures().into_iter().chain(against_floor));
    let mut scored = bench.score("score.py", &[&case, &out])?;
    scored.retain(|figure, _| ["posed", "ate_mm", "recall", "mpjpe_mm"].contains(&figure.as_str()));
    bench.record(&format!("{name} process"), scored);
    Ok(())
}

fn floor_s(case: &Path) -> anyhow::Result<f64> {
    let decode = |camera: usize| {
        let video = case.join(format!("recording/cam{camera}.mp4"));
        Ok(Cost::of(Command::new("ffmpeg").args(["-threads", "1", "-i"]).arg(video).args(["-f", "null", "-"]))?.cpu_s)
    };
    (0..3).map(decode).sum()
}

fn other_commands(bench: &mut Bench, name: &str, case: &Path) -> anyhow::Result<()> {
    let recording = case.join("recording");
    let episode = bench.scratch(name);
    let server = Server::start();
    let out = |ending: &str| bench.scratch(&format!("{name}-out{ending}"));
    let commands = [
        ("check", &recording, "", None),
        ("depth", &episode, "--frame 200 --out", Some(out(".png"))),
        ("export", &episode, "--format npz --out", Some(out("-npz"))),
        ("export", &episode, "--format lerobot --out", Some(out("-lerobot"))),
        ("evaluate", &episode, "--truth", Some(case.join("truth"))),
        // Until the server has said that the recording is readable.
        ("upload", &recording, "--no-wait --to", Some(server.link.clone().into())),
    ];
    for (command, input, options, last) in commands {
        let cost = Cost::of(e2e::megovista().arg(command).arg(input).args(options.split_whitespace()).args(last))?;
        let format = options.strip_prefix("--format").map_or("", |rest| rest.trim_end_matches(" --out"));
        bench.record(&format!("{name} {command}{format}"), cost.figures());
    }
    Ok(())
}
