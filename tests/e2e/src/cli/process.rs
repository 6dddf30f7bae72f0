use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use episode::Episode;
use rustix::process::{Pid, Signal, kill_process};
use shared::episode::{Frame, Verdict, files};
use shared::progress::Progress;
use tempfile::tempdir;

use crate::take::Take;
use crate::{megovista, refuse, sample, succeed};

fn names_in(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn the_sample_gives_a_head_and_two_hands_with_progress_and_a_preview() {
    let folder = tempdir().unwrap();
    let printed = succeed(
        megovista()
            .current_dir(&folder)
            .arg("process")
            .arg(sample())
            .args("--out out --preview live --json".split(' ')),
    );
    let mut fractions = Vec::new();
    let mut previewed = Vec::new();
    for line in printed.lines() {
        match serde_json::from_str(line).unwrap() {
            Progress::Advanced { fraction, .. } => fractions.push(fraction),
            Progress::Preview { files, .. } => previewed.extend(files),
            Progress::Failed(finding) => panic!("{finding}"),
        }
    }
    assert!(fractions.len() > 50 && fractions.is_sorted() && fractions[fractions.len() - 1] > 0.95);

    let episode = Episode::open(&folder.path().join("out")).unwrap();
    let report = episode.report().unwrap();
    assert_eq!(
        (&report.verdict, report.head.measured_frames, report.frames_with_other_hands),
        (&Verdict::Keep, 240, 0)
    );
    assert!(episode.manifest.gravity_aligned && (0.45..0.55).contains(&report.head.path_m));
    assert!(report.hands.iter().all(|hand| hand.measured_frames >= 234 && hand.violation_rate == 0.0));

    assert!(previewed.contains(&files::track_piece(1)));
    let live: Vec<Frame> =
        shared::binary::decode(&fs::read(folder.path().join("live").join(files::track_piece(0))).unwrap()).unwrap();
    let wrists = |frame: &Frame| {
        frame.hands.map(|hand| {
            frame.head.unwrap().world_from_head.inv_mul(&hand.unwrap().pose.world_from_wrist).translation.vector
        })
    };
    let pairs =
        live.iter().zip(episode.piece(0).unwrap()).flat_map(|(live, done)| wrists(live).into_iter().zip(wrists(&done)));
    let apart_m = pairs.map(|(live, done)| (live - done).norm()).sum::<f64>() / (2 * live.len()) as f64;
    assert!(apart_m < 0.03, "{apart_m}");
}

#[test]
fn the_result_does_not_depend_on_the_number_of_threads() {
    let folder = tempdir().unwrap();
    Take::short().keep_as(folder.path().join("short"));
    let tables = ["1", "8"].map(|threads| {
        let summary = succeed(megovista().current_dir(&folder).args([
            "process",
            "short",
            "--out",
            threads,
            "--threads",
            threads,
        ]));
        assert!(summary.contains("right hand  measured in 100 %"), "{summary}");
        [files::HEAD_TUM, files::HANDS_CSV].map(|name| fs::read(folder.path().join(threads).join(name)).unwrap())
    });
    assert!(tables[0] == tables[1]);
}

#[test]
fn an_interrupted_run_leaves_nothing_behind() {
    let folder = tempdir().unwrap();
    let mut running = megovista()
        .current_dir(&folder)
        .arg("process")
        .arg(sample())
        .args(["--out", "out", "--json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(running.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("tracking")));
    kill_process(Pid::from_child(&running), Signal::INT).unwrap();
    assert!(lines.last().unwrap().contains("stopped"));
    assert_eq!((running.wait().unwrap().code(), names_in(folder.path())), (Some(1), vec![]));
}

#[test]
fn without_a_card_cuda_fails_clearly() {
    let folder = tempdir().unwrap();
    let mut process = megovista();
    process.current_dir(&folder).env("CUDA_VISIBLE_DEVICES", "").arg("process").arg(sample());
    let said = refuse(process.args(["--out", "out", "--device", "cuda"]));
    assert!(said.contains("no NVIDIA card") && names_in(folder.path()).is_empty(), "{said}");
}
