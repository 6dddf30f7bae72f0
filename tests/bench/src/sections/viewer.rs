//! The viewer in a headless browser, whose WebGL runs on the CPU: size, waits, the cost of a frame, and memory.

use std::time::{Duration, Instant};

use e2e::browser::{Browser, Options};
use e2e::relay::Relay;
use e2e::server::Server;
use e2e::viewer::{address, compressed_bytes, timeline_px, wait_for_frame};
use rand::{RngExt, SeedableRng};
use shared::episode::files;
use synthetic::Synthetic;
use vision::statistics::{median, quantile};

use crate::context::Bench;

const CASE: &str = "rendered/workbench";
const CASE_FRAMES: usize = 1200;
const LONG_FRAMES: usize = 36_000;
const LINK_MBIT_S: f64 = 20.0;
const SEEKS: usize = 50;

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let server = Server::start();
    let (episode, _) = bench.episode(CASE)?;
    bench.record("app", [("compressed_mb", compressed_bytes(&server.anyone()) as f64 / 1e6)]);
    let short = server.import(&episode);
    time(bench, &server, CASE, &short, CASE_FRAMES)?;
    if bench.long {
        // The same hand and the same size of video, but simpler pictures.
        let hand = shared::binary::decode(&std::fs::read(episode.join(files::HAND_MESH))?)?;
        let scene =
            Synthetic { rig: scene::example_rig([480, 390]), hand, with_source: false, ..Synthetic::new(LONG_FRAMES) };
        let folder = bench.scratch("ten-minutes");
        scene.write(&folder)?;
        let long = server.import(&folder);
        time(bench, &server, "synthetic/10-minutes", &long, LONG_FRAMES)?;
        weigh(bench, &server, [&long, &short]);
    }
    Ok(())
}

fn instrumented() -> Browser {
    let browser = Browser::start(Options::default());
    browser.before_each_page(include_str!("viewer.js"));
    browser
}

/// With a cold cache, through a slow link.
fn time(bench: &mut Bench, server: &Server, case: &str, id: &str, frame_count: usize) -> anyhow::Result<()> {
    let relay = Relay::to(server.address, LINK_MBIT_S);
    let browser = instrumented();
    // A browser that has only just started is still busy with itself.
    std::thread::sleep(Duration::from_secs(3));
    browser.open(&address(relay.address(), id, &format!("frame={}", frame_count / 2 + 10), &server.link));
    let first_ms = browser.wait_until("meters.firstFrameMs").as_f64().unwrap_or(f64::NAN);
    let mut random = rand::rngs::StdRng::seed_from_u64(1);
    for _ in 0..SEEKS {
        browser.drag(&[timeline_px(&browser, random.random_range(0..frame_count), frame_count)]);
        browser.wait_until(&format!("{} == document.querySelector('.track').ariaValueNow", e2e::viewer::SHOWN));
        // As someone would, who looks at each frame before going on.
        std::thread::sleep(Duration::from_millis(600));
    }
    let seeks_ms: Vec<f64> = serde_json::from_value(browser.run("return meters.seeksMs"))?;
    browser.press(&[e2e::browser::key::HOME]);
    wait_for_frame(&browser, "== 0");
    browser.run("meters.frames.length = 0");
    browser.press(&[" "]);
    std::thread::sleep(Duration::from_secs(15));
    let frames: Vec<[f64; 3]> = serde_json::from_value(browser.run("return meters.frames"))?;
    let column = |index: usize| frames.iter().map(move |frame| frame[index]);
    let figures = [
        ("first_frame_s", Some(first_ms / 1e3)),
        ("seek_ms", median(seeks_ms.iter().copied())),
        ("seek_p95_ms", quantile(seeks_ms, 0.95)),
        ("own_frame_ms", median(column(0))),
        ("own_frame_p95_ms", quantile(column(0), 0.95)),
        ("video_copy_ms", median(column(1))),
        ("drawn_hz", median(frames.windows(2).map(|pair| 1e3 / (pair[1][2] - pair[0][2])))),
    ];
    bench.record(case, figures.map(|(name, value)| (name, value.unwrap_or(f64::NAN))));
    Ok(())
}

/// Memory early and late in ten minutes of play, and then in twenty changes of episode.
fn weigh(bench: &mut Bench, server: &Server, ids: [&str; 2]) {
    let browser = instrumented();
    let start = Instant::now();
    browser.open(&address(server.address, ids[0], "", &server.link));
    wait_for_frame(&browser, "== 0");
    browser.press(&[" "]);
    for minutes in [1, 5, 10] {
        std::thread::sleep(Duration::from_secs(60 * minutes).saturating_sub(start.elapsed()));
        bench.record(&format!("memory/{minutes}-minutes"), memory(&browser));
    }
    for change in 1..=20 {
        let path = shared::api::pages::episode(ids[change % 2]);
        browser.run(&format!("const link = document.createElement('a'); link.href = '{path}?frame={change}'; document.body.append(link); link.click(); link.remove()"));
        wait_for_frame(&browser, &format!("== {change}"));
        browser.press(&[" "]);
        wait_for_frame(&browser, "> 90");
        if [2, 10, 20].contains(&change) {
            bench.record(&format!("memory/{change}-changes"), memory(&browser));
        }
    }
}

/// The program's own memory, which never shrinks; and all the browser's processes together.
fn memory(browser: &Browser) -> [(&'static str, f64); 2] {
    let program = browser.run("window.gc?.(); return programMemory.buffer.byteLength").as_f64().unwrap_or(f64::NAN);
    [("program_mb", program / 1e6), ("browser_mb", family_kb(browser.process_id()) / 1e3)]
}

/// Pages that processes share count once.
fn family_kb(process: u32) -> f64 {
    let summary = std::fs::read_to_string(format!("/proc/{process}/smaps_rollup")).unwrap_or_default();
    let own = summary.lines().find_map(|line| line.strip_prefix("Pss:")?.split_whitespace().next()?.parse().ok());
    own.unwrap_or(0.0) + e2e::children(process).into_iter().map(family_kb).sum::<f64>()
}
