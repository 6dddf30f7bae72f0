//! `megovista depth` by the independent scorer, the hand windows against the same truth, and what each costs.

use std::path::Path;
use std::process::Command;

use anyhow::Context;
use depth::{Matcher, WholeFrame};
use nalgebra::{Point3, Vector3};
use recording::{OpenOptions, Recording};
use rustix::time::{ClockId, clock_gettime};
use shared::lens::Pixel;
use vision::statistics::{mean, median};

use crate::context::Bench;
use crate::timing::Cost;

const FRAMES: [(&str, usize); 3] = [("rendered/workbench", 600), ("rendered/visitor", 90), ("rendered/walk", 420)];
/// These have no true depth: what is held is how much of the picture is measured.
const REAL_FRAMES: [(&str, usize); 3] =
    [("real/aria-gen2-hands", 4), ("real/euroc-mh01", 200), ("real/hilti-5cam-snippet", 1)];
const WINDOW_RADIUS_M: f64 = 0.13;
const TIMED_FRAMES: usize = 10;

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let out = bench.scratch("depth.png");
    for (case, frame) in FRAMES {
        let cost = Cost::of(&mut command(bench, case, &frame.to_string(), &out))?;
        let figures = bench.score("score_depth.py", &[&bench.case(case), &frame.to_string(), &out])?;
        bench.record(case, figures);
        bench.record(case, cost.figures());
    }
    for (case, frame) in REAL_FRAMES {
        let cost = Cost::of(&mut command(bench, case, &frame.to_string(), &out))?;
        let covered = mean(image::open(&out)?.into_luma16().iter().map(|&mm| f64::from(mm > 0)));
        bench.record(case, covered.map(|covered| ("covered", covered)).into_iter().chain(cost.figures()));
    }
    for frames in if bench.long { &["600-609", "600-699"][..] } else { &[] } {
        let cost = Cost::of(&mut command(bench, FRAMES[0].0, frames, &out))?;
        bench.record(&format!("{} {frames}", FRAMES[0].0), cost.figures());
    }
    // Last, since a child's peak memory is never counted below its parent's.
    for (case, frame) in FRAMES {
        let figures = windows(&bench.case(case), frame)?;
        bench.record(case, figures);
        if bench.long {
            beside_the_peer(bench, case, frame)?;
        }
    }
    Ok(())
}

fn command(bench: &Bench, case: &str, frames: &str, out: &Path) -> Command {
    let mut command = e2e::megovista();
    command.arg("depth").arg(bench.case(case).join("recording")).args(["--frame", frames, "--out"]).arg(out);
    command
}

/// What `work` gives, and the CPU time that it takes on one thread.
fn timed<T: Send>(work: impl FnOnce() -> T + Send) -> anyhow::Result<(T, f64)> {
    let now_ms = || {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 * 1e-6
    };
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        let start_ms = now_ms();
        (work(), now_ms() - start_ms)
    }))
}

/// A window around each hand: its points on the hand, their error along the ray, and the share of all its points that
/// hangs in the air beside it.
fn windows(case: &Path, frame: usize) -> anyhow::Result<[(&'static str, f64); 5]> {
    let recording = Recording::open(&case.join("recording"), &OpenOptions::default())?;
    let images = recording.frames(frame..frame + 1)?.next().context("no such frame")??.images;
    let views: Vec<_> = recording.rig.cameras.iter().zip(images.iter().flatten()).collect();
    let truth = |name: &str| image::open(case.join(format!("truth/{name}-{frame}.png")));
    let true_mm = truth("range")?.into_luma16();
    let mask = truth("hand-mask")?.into_luma16();
    let camera = views[0].0;
    let on_hands = mask.enumerate_pixels().filter(|(_, _, hand)| hand[0] > 0).filter_map(|(x, y, _)| {
        Some(camera.centre() + camera.direction(&Pixel::new(x.into(), y.into()))? * f64::from(true_mm[(x, y)][0]) / 1e3)
    });
    let centres = middles(on_hands.collect());
    let matcher = Matcher::default();
    let around = |&centre: &Point3<f64>| depth::around(&views, centre, WINDOW_RADIUS_M, &matcher);
    let all = || centres.iter().map(around).collect::<Result<Vec<_>, _>>();
    // The first run halves the whole pictures, which reconstruction has done anyway.
    let points = all()?.concat();
    let (_, cpu_ms) = timed(|| (0..10).for_each(|_| drop(all())))?;
    let errors = points.iter().filter_map(|point| {
        let pixel = camera.sees(&point.position.cast())?;
        let at = (pixel.x.round() as u32, pixel.y.round() as u32);
        Some((mask[at][0] > 0, 1e3 * (point.position.cast() - camera.centre()).norm() - f64::from(true_mm[at][0])))
    });
    let on_hand = || errors.clone().filter(|&(hand, _)| hand).map(|(_, mm)| mm);
    let figures = [
        ("window_points", Some((on_hand().count() / centres.len()) as f64)),
        ("window_bias_mm", median(on_hand())),
        ("window_mm", median(on_hand().map(f64::abs))),
        ("window_stray", mean(errors.clone().map(|(hand, mm)| f64::from(!hand && mm.abs() > 20.0)))),
        ("window_cpu_ms", Some(cpu_ms / (10 * centres.len()) as f64)),
    ];
    Ok(figures.map(|(name, value)| (name, value.unwrap_or(f64::NAN))))
}

/// The middle of each hand-sized cluster.
fn middles(mut points: Vec<Point3<f64>>) -> Vec<Point3<f64>> {
    let mut middles = Vec::new();
    while let Some(&(mut middle)) = points.first() {
        for _ in 0..5 {
            let near = || points.iter().filter(|point| (*point - middle).norm() < WINDOW_RADIUS_M);
            middle = (near().map(|point| point.coords).sum::<Vector3<f64>>() / near().count() as f64).into();
        }
        points.retain(|point| (point - middle).norm() >= WINDOW_RADIUS_M);
        middles.push(middle);
    }
    middles
}

/// A frame of a range, both pairs and their fusion, and the peer's one pair; each without decoding and one-time maps.
fn beside_the_peer(bench: &mut Bench, case: &str, frame: usize) -> anyhow::Result<()> {
    let recording = Recording::open(&bench.case(case).join("recording"), &OpenOptions::default())?;
    let frames: Vec<_> = recording.frames(frame..frame + TIMED_FRAMES)?.collect::<Result<_, _>>()?;
    let grid = WholeFrame::new(&recording.rig, None)?;
    let matcher = Matcher::default();
    let (measured, cpu_ms) =
        timed(|| frames.iter().try_for_each(|frame| grid.measure(&frame.images, &matcher).map(drop)))?;
    measured?;
    bench.record(case, [("frame_cpu_ms", cpu_ms / TIMED_FRAMES as f64)]);
    let Some(python) = bench.peers.clone() else { return Ok(()) };
    let out = bench.scratch("peer.png");
    let mut peer = Command::new(python);
    peer.arg("-B").arg(bench.tool("peers/opencv_depth.py")).arg(bench.case(case));
    let printed = e2e::succeed(peer.args([&frame.to_string(), "0", "2"]).arg(&out));
    let cpu_s: f64 = printed.split_whitespace().next().context("the peer printed no time")?.parse()?;
    let figures = bench.score("score_depth.py", &[&bench.case(case), &frame.to_string(), &out])?;
    bench.record(&format!("{case} OpenCV"), figures.into_iter().chain([("pair_cpu_ms".into(), cpu_s * 1e3)]));
    Ok(())
}
