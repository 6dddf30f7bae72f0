//! The long runs, all through `megovista process`.

use std::path::{Path, PathBuf};
use std::process::Command;

use episode::tables::Table;
use recording::{ImuSample, Recording};

use super::faults::Fault;
use super::true_poses;
use crate::context::Bench;
use crate::timing::Cost;

const CASE: &str = "rendered/workbench";
/// Times that the case is played forwards and then backwards.
const ROUND_TRIPS: usize = 5;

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
    let long = to_and_fro(bench, &recording)?;
    process(bench, &format!("{CASE}:200s"), &long)?;
    peers(bench)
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

fn write_imu(case: &Path, samples: impl IntoIterator<Item = ImuSample>) -> anyhow::Result<()> {
    let mut table = Table::create(&case.join("recording/imu.csv"), b',')?;
    table
        .word("#timestamp [ns],w_x [rad s^-1],w_y [rad s^-1],w_z [rad s^-1],a_x [m s^-2],a_y [m s^-2],a_z [m s^-2]")
        .end_row()?;
    for sample in samples {
        table.integer(sample.stamp_ns).metres(sample.gyro_rad_s.iter().chain(&sample.accel_m_s2)).end_row()?;
    }
    Ok(table.finish()?)
}

/// A case of ten times the length, whose head bounces off each end of its path.
fn to_and_fro(bench: &Bench, recording: &Recording) -> anyhow::Result<PathBuf> {
    let (case, source) = (bench.scratch("to-and-fro"), bench.case(CASE).join("recording"));
    let (first_ns, frames) = (recording.stamps_ns[0], recording.stamps_ns.len());
    let step_ns = (recording.stamps_ns[frames - 1] - first_ns) / (frames as i64 - 1);
    let (start_ns, leg_ns) = (first_ns - step_ns / 2, step_ns * frames as i64);
    // Each item of each leg with its new stamp, and whether the leg runs backwards.
    let legs = |stamps_ns: Vec<i64>| {
        let within = || {
            stamps_ns.iter().map(|stamp_ns| stamp_ns - start_ns).enumerate().filter(|(_, at)| (1..leg_ns).contains(at))
        };
        let mut items: Vec<(i64, usize, bool)> = (0..2 * ROUND_TRIPS as i64)
            .flat_map(|leg| {
                within().map(move |(item, at)| {
                    (start_ns + leg * leg_ns + if leg % 2 == 1 { leg_ns - at } else { at }, item, leg % 2 == 1)
                })
            })
            .collect();
        items.sort_unstable();
        items
    };
    write_imu(
        &case,
        legs(recording.imu.iter().map(|sample| sample.stamp_ns).collect()).into_iter().map(|(stamp_ns, item, back)| {
            let sample = recording.imu[item];
            ImuSample { stamp_ns, gyro_rad_s: if back { -sample.gyro_rad_s } else { sample.gyro_rad_s }, ..sample }
        }),
    )?;
    let (poses, played) = (true_poses(&bench.case(CASE))?, legs(recording.stamps_ns.clone()));
    let mut truth = Table::create(&case.join("truth/head.tum"), b' ')?;
    played.iter().try_for_each(|&(stamp_ns, frame, _)| truth.seconds(stamp_ns).pose(&poses[frame].1).end_row())?;
    truth.finish()?;
    std::fs::copy(source.join("calibration.yaml"), case.join("recording/calibration.yaml"))?;
    for camera in &recording.rig.cameras {
        let [from, to] =
            [&source, &case.join("recording")].map(|folder| folder.join(&camera.name).with_extension("mp4"));
        std::fs::write(
            to.with_extension("csv"),
            played.iter().map(|(stamp_ns, ..)| format!("{stamp_ns}\n")).collect::<String>(),
        )?;
        play_to_and_fro(&from, &bench.scratch("round-trip.mp4"), &to);
    }
    Ok(case)
}

fn play_to_and_fro(from: &Path, round_trip: &Path, to: &Path) {
    let there_and_back = "-filter_complex split[there][copy];[copy]reverse[back];[there][back]concat -fps_mode passthrough -c:v libx264 -preset veryfast -crf 20";
    e2e::succeed(Command::new("ffmpeg").args(["-y", "-i"]).arg(from).args(there_and_back.split(' ')).arg(round_trip));
    let repeats = (ROUND_TRIPS - 1).to_string();
    e2e::succeed(
        Command::new("ffmpeg").args(["-stream_loop", &repeats, "-i"]).arg(round_trip).args(["-c", "copy"]).arg(to),
    );
}

fn peers(bench: &mut Bench) -> anyhow::Result<()> {
    let Some(python) = bench.peers.clone() else { return Ok(()) };
    for case in ["rendered/still", "rendered/walk", CASE, "real/euroc-mh01"] {
        let shrink = if case.starts_with("real") { "1" } else { "2" };
        for peer in ["orbslam3_stereo", "colmap_rig"] {
            let (name, script) = (format!("{case} {peer}"), bench.tool(&format!("peers/{peer}.py")));
            let out = bench.scratch(&name);
            let printed = e2e::succeed(
                Command::new(&python).arg("-B").arg(script).arg(bench.case(case)).arg(&out).args(["--shrink", shrink]),
            );
            // By its own account, which leaves out the making of a vocabulary.
            let told: serde_json::Value =
                serde_json::from_str(printed.lines().rfind(|line| line.starts_with('{')).unwrap_or_default())?;
            let scored = bench.score("score.py", &[&bench.case(case), &out])?;
            bench.record(
                &name,
                [
                    ("posed", scored["posed"]),
                    ("ate_mm", scored["ate_mm"]),
                    ("cpu_s", told["cpu_s"].as_f64().unwrap_or(f64::NAN)),
                ],
            );
        }
    }
    Ok(())
}
