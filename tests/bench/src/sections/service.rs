//! The server: uploads, a large library, and many viewers during a job.

use std::io::{Read, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use e2e::server::{Client, Server, eventually};
use serde_json::{Value, json};
use shared::api::{self, EpisodeState, Grant, NewFile, NewSubmission, tus};
use shared::episode::{Manifest, files};

use crate::context::Bench;
use crate::timing::Cost;

const CASE: &str = "rendered/workbench";

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    idle(bench)?;
    large_upload(bench)?;
    large_library(bench)?;
    many_viewers(bench)
}

/// It looks for jobs several times a second, which must cost next to nothing.
fn idle(bench: &mut Bench) -> anyhow::Result<()> {
    let mut serve = std::process::Command::new("timeout");
    serve.args(["--preserve-status", "10"]).arg(e2e::megovista().get_program()).args([
        "serve",
        "--listen",
        "127.0.0.1:0",
    ]);
    bench.record("start, idle for 10 s, stop", Cost::of(serve.arg("--data").arg(bench.scratch("idle")))?.figures());
    Ok(())
}

fn peak_mb(server: &Server) -> anyhow::Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process_id()))?;
    let kb = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(kb.context("a process has no peak")?.parse::<f64>()? / 1e3)
}

/// In one request, beside the time that the disk alone takes.
fn large_upload(bench: &mut Bench) -> anyhow::Result<()> {
    const SIZE: u64 = 2_000_000_000;
    let start = Instant::now();
    let mut plain = tempfile::tempfile()?;
    let block = vec![7; 8_000_000];
    (0..SIZE / block.len() as u64).try_for_each(|_| plain.write_all(&block))?;
    plain.sync_all()?;
    let disk_s = start.elapsed().as_secs_f64();
    drop(plain);

    let server = Server::with(&["--jobs", "0"]);
    let owner = server.owner();
    let files = vec![NewFile { path: "long.mcap".into(), size: SIZE, mark: 0 }];
    let upload = owner
        .call(api::SUBMIT, &[], &NewSubmission { name: "long".into(), files, ..Default::default() })
        .uploads
        .remove(0);
    let before_mb = peak_mb(&server)?;
    let start = Instant::now();
    let headers = [(tus::RESUMABLE, tus::VERSION), (tus::OFFSET, "0"), ("content-type", tus::CONTENT_TYPE)];
    let body = ureq::SendBody::from_owned_reader(std::io::repeat(7).take(SIZE));
    let answer = owner.start("PATCH", &api::TUS_APPEND.path(&[&upload.id]), &headers, body)?;
    ensure!(answer.headers().get(tus::OFFSET).is_some_and(|offset| *offset == SIZE.to_string()), "{answer:?}");
    let figures = [
        ("wall_s", start.elapsed().as_secs_f64()),
        ("disk_alone_s", disk_s),
        ("memory_rise_mb", peak_mb(&server)? - before_mb),
    ];
    bench.record("upload of 2 GB", figures);
    Ok(())
}

fn percentiles(mut times: Vec<Duration>) -> [(&'static str, f64); 3] {
    times.sort();
    let at = |percent: usize| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e3;
    [("p50_ms", at(50)), ("p95_ms", at(95)), ("requests", times.len() as f64)]
}

#[track_caller]
fn timed(client: &Client, path: &str, headers: &[(&str, &str)]) -> Duration {
    let start = Instant::now();
    let reply = client.send("GET", path, headers, &[]);
    assert!(matches!(reply.status(), 200 | 206), "{path}: {}", reply.text());
    start.elapsed()
}

/// One real episode, and rows for the rest, put into a backup.
fn large_library(bench: &mut Bench) -> anyhow::Result<()> {
    const EPISODES: usize = 10_000;
    const WORDS: [&str; 7] = ["kitchen", "laundry", "workbench", "garden", "pantry", "office", "garage"];
    let seed = Server::stopped(&[], Vec::new());
    let backup = bench.scratch("backup");
    seed.import(&bench.episode("rendered/sample")?.0);
    e2e::succeed(seed.command("backup").arg(&backup));
    let mut rows = std::fs::read_to_string(backup.join("catalogue.jsonl"))?;
    let mut line: Value =
        serde_json::from_str(rows.lines().find(|line| line.starts_with("[\"episodes\"")).context("no episode")?)?;
    for number in 1..EPISODES {
        let name = format!("{} take {number}", WORDS[number % 7]);
        let task = "put the cups away and wipe the table by the window";
        let varied = json!({
            "id": format!("{:016x}", (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)), "name": name, "task": task,
            "shown_words": format!("{name} {task}"), "private_words": format!("collector {}", number % 40), "created_ms": number,
            "duration_s": (number * 37 % 600) as f64, "quality": (number * 53 % 100) as f64 / 100.0,
        });
        varied.as_object().into_iter().flatten().for_each(|(column, value)| line[1][column] = value.clone());
        rows += &format!("{line}\n");
    }
    std::fs::write(backup.join("catalogue.jsonl"), rows)?;
    let mut server = Server::stopped(&[], Vec::new());
    e2e::succeed(server.command("restore").arg(&backup));
    server.resume();
    let owner = server.owner();
    ensure!(owner.call(api::EPISODES, &[], &Default::default()).total == EPISODES as i64);
    let listings =
        ["", "offset=9900", "order=name", "order=best&offset=5000", "state=ready&decision=unreviewed&keep=true"];
    let searches =
        ["search=garden", "search=take+4321", "search=absent", "search=cups+collector+7&order=longest", "tag=night"];
    for (name, queries) in [("listing", listings), ("search", searches)] {
        let times = queries.iter().cycle().take(200).map(|query| timed(&owner, &format!("/api/episodes?{query}"), &[]));
        bench.record(&format!("{name} of {EPISODES}"), percentiles(times.collect()));
    }
    Ok(())
}

/// Each holds a share link and an event stream, and fetches the video and the tracks several times faster than they play.
fn many_viewers(bench: &mut Bench) -> anyhow::Result<()> {
    const VIEWERS: usize = 50;
    const RANGE_BYTES: u64 = 1 << 20;
    const PAUSE: Duration = Duration::from_millis(500);
    let mut server = Server::start();
    let folder = bench.episode(CASE)?.0;
    let manifest: Manifest = serde_json::from_slice(&std::fs::read(folder.join(files::MANIFEST))?)?;
    let ranges = folder.join(files::REVIEW_VIDEO).metadata()?.len().div_ceil(RANGE_BYTES);
    let owner = server.owner();
    let episode = server.import(&folder);
    let link = owner.link(Grant::Episode { episode: episode.clone(), comment: false }).url;
    let viewers: Vec<Client> = (0..VIEWERS).map(|_| server.holder_of(&link)).collect();
    for events in viewers.iter().map(|viewer| viewer.events(&episode)) {
        std::thread::spawn(move || events.count());
    }
    owner.call(api::PROCESS_AGAIN, &[&episode], &());
    let is_processing = || owner.call(api::EPISODE, &[&episode], &()).state == EpisodeState::Processing;
    eventually("the job", || is_processing().then_some(()));
    let file = |name: &str| api::EPISODE_FILE.path(&[&episode, "latest", name]);
    let watch = |number: usize, viewer: &Client| {
        std::thread::sleep(PAUSE.mul_f64(number as f64 / VIEWERS as f64));
        let step = |step: usize| {
            let start = step as u64 % ranges * RANGE_BYTES;
            let video = timed(
                viewer,
                &file(files::REVIEW_VIDEO),
                &[("range", &format!("bytes={start}-{}", start + RANGE_BYTES - 1))],
            );
            let tracks = timed(viewer, &file(&files::track_piece(step % manifest.piece_count())), &[]);
            std::thread::sleep(PAUSE);
            [video, tracks]
        };
        (number..number + 12).flat_map(step).collect::<Vec<_>>()
    };
    let times = std::thread::scope(|scope| {
        let threads: Vec<_> =
            viewers.iter().enumerate().map(|(number, viewer)| scope.spawn(move || watch(number, viewer))).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("a viewer was served")).collect()
    });
    ensure!(is_processing(), "the job ended before the viewers did");
    bench.record(&format!("{VIEWERS} viewers during a job"), percentiles(times));
    server.stop();
    Ok(())
}
