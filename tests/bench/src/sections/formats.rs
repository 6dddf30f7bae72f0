//! Reading: real calibrations and layouts, the same result from every container, and the cost of `check`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use e2e::take::{CAMERAS, Difference, Take};
use recording::{OpenOptions, Recording};

use crate::context::Bench;
use crate::timing::Cost;

type Form = fn(&Take) -> PathBuf;

const FORMS: [(&str, Form); 5] = [
    ("mac-zip", Take::mac_zip),
    ("hevc-by-sides", Take::hevc_by_sides),
    ("half-size", Take::half_size),
    ("foxglove-mcap", |take| take.mcap("foxglove", "h264")),
    ("ros2-mcap", |take| take.mcap("ros2", "jpeg")),
];

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    super::lenses::run(bench)?;
    for case in ["real/euroc-asl-layout", "real/hilti-5cam-snippet"] {
        let out = bench.scratch(&format!("{case}-whole"));
        Cost::of(e2e::megovista().arg("process").arg(bench.case(case)).arg("--out").arg(&out))?;
        let poses =
            std::fs::read_to_string(out.join("head.tum"))?.lines().filter(|line| !line.starts_with('#')).count();
        bench.record(case, [("poses", poses as f64)]);
    }
    let (plain, _) = bench.episode("rendered/sample")?;
    for (name, form) in FORMS {
        let take = Take::whole();
        let Difference { head_mm, gravity_deg, hands_mm, hands_kept } =
            Difference::between(&plain, &take.process(&form(&take), "episode"));
        let figures =
            [("head_mm", head_mm), ("gravity_deg", gravity_deg), ("hands_mm", hands_mm), ("hands_kept", hands_kept)];
        bench.record(&format!("sample/{name}"), figures);
    }
    time_check(bench, "check/workbench", &bench.case("rendered/workbench"))?;
    if bench.long { time_long(bench) } else { Ok(()) }
}

fn time_check(bench: &mut Bench, name: &str, recording: &Path) -> anyhow::Result<()> {
    bench.record(name, Cost::of(e2e::megovista().arg("check").arg(recording))?.figures());
    Ok(())
}

/// The sample played over and over.
fn time_long(bench: &mut Bench) -> anyhow::Result<()> {
    for (name, repeats) in [("200-s", 50), ("1-hour", 900)] {
        let take = Take::whole();
        let repeated = |text: &str, rows: usize| {
            let (header, body) = text.split_once('\n').unwrap_or_default();
            let row = |repeat: i64, row: &str| {
                format!("{}{}\n", row[..19].parse::<i64>().unwrap_or(0) + repeat * 4_000_000_000, &row[19..])
            };
            let rows = (0..repeats).flat_map(|repeat| body.lines().take(rows).map(move |line| row(repeat, line)));
            format!("{header}\n{}", rows.collect::<String>())
        };
        for camera in CAMERAS {
            take.convert(&format!("{camera}.mp4"), &format!("-stream_loop {} -- -c copy", repeats - 1));
            take.edit(&format!("{camera}.csv"), |text| repeated(text, 240));
        }
        take.edit("imu.csv", |text| repeated(text, 2000));
        time_check(bench, &format!("check/{name}"), &take.folder)?;
        time_check(bench, &format!("check/{name}-zip"), &take.mac_zip())?;
        let recording = Recording::open(&take.folder, &OpenOptions::default())?;
        let start = Instant::now();
        let late = recording.stamps_ns.len() - 100;
        recording.frames(late..late + 10)?.try_for_each(|frame| frame.map(drop))?;
        bench.record(&format!("ten-late-frames/{name}"), [("wall_s", start.elapsed().as_secs_f64())]);
        if repeats < 100 {
            time_check(bench, &format!("check/{name}-mcap"), &take.mcap("foxglove", "h264"))?;
        }
    }
    Ok(())
}
