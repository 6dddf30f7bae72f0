//! `megovista export` in each format: its cost, and its memory for a hundred episodes against that for one.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::context::Bench;
use crate::timing::Cost;

const FORMATS: [&str; 8] = ["csv", "tum", "npz", "gltf", "colmap", "mp4", "mcap", "lerobot"];

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let usual = bench.episode("rendered/workbench")?.0;
    let short = bench.scratch("short");
    let out = bench.scratch("export");
    // Half a second of each: what would pile up does so by the episode.
    e2e::succeed(Command::new("cp").arg("-r").arg(bench.episode("rendered/sample")?.0).arg(&short));
    fs::write(short.join("review.json"), r#"{"trim": {"start": 0, "end": 30}}"#)?;
    for format in FORMATS {
        let (cost, size_mb) = export(&usual, 1, format, &out)?;
        bench.record(&format!("workbench {format}"), cost.figures().into_iter().chain([("size_mb", size_mb)]));
    }
    let mut frame = e2e::megovista();
    frame.arg("frame").arg(&usual).args(["--frame", "659", "--out"]).arg(bench.scratch("frame.jpg"));
    bench.record("workbench frame", Cost::of(&mut frame)?.figures());
    for format in FORMATS {
        let one = export(&short, 1, format, &out)?.0;
        let hundred = export(&short, 100, format, &out)?.0;
        let ratios = [("memory_ratio", hundred.peak_mb / one.peak_mb), ("cpu_ratio", hundred.cpu_s / one.cpu_s)];
        bench.record(&format!("100 × sample {format}"), hundred.figures().into_iter().chain(ratios));
    }
    Ok(())
}

/// Also gives the megabytes that it wrote.
fn export(episode: &Path, times: usize, format: &str, out: &Path) -> anyhow::Result<(Cost, f64)> {
    let cost = Cost::of(
        e2e::megovista().arg("export").args(vec![episode; times]).args(["--format", format, "--out"]).arg(out),
    )?;
    let size_mb = bytes(out)? as f64 / 1e6;
    fs::remove_dir_all(out)?;
    Ok((cost, size_mb))
}

fn bytes(path: &Path) -> std::io::Result<u64> {
    if path.is_dir() {
        fs::read_dir(path)?.map(|entry| bytes(&entry?.path())).sum()
    } else {
        Ok(path.metadata()?.len())
    }
}
