//! `megovista export`, read back by each format's own reader (tests/readers), and `megovista frame`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use shared::episode::Manifest;
use shared::lens::{Lens, LensModel};
use synthetic::Synthetic;
use tempfile::TempDir;

use crate::{megovista, read_back, refuse, sample, succeed};

const TASK: &str = "=1+1, \"pour\" 茶";
/// Has every kind of gap, and starts inside a piece of the tracks and between two key frames.
const TRIM: Range<usize> = 55..215;

/// A folder with the episode `episode`.
fn reviewed(scene: &Synthetic, review: &Value) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    scene.write(&folder.path().join("episode")).unwrap();
    fs::write(folder.path().join("episode/review.json"), review.to_string()).unwrap();
    folder
}

fn trimmed(scene: &Synthetic) -> TempDir {
    reviewed(scene, &json!({"task": TASK, "trim": TRIM}))
}

fn export(folder: &TempDir, format: &str, out: &str) -> Command {
    let mut command = megovista();
    command.current_dir(folder).args(["export", "episode", "--format", format, "--out", out]);
    command
}

fn check(folder: &TempDir, format: &str, out: &str, frames: Range<usize>, task: &str) {
    read_back(format, &folder.path().join("episode"), &folder.path().join(out), frames, task);
}

fn round_trip(scene: &Synthetic, format: &str, out: &str) -> TempDir {
    let folder = trimmed(scene);
    succeed(&mut export(&folder, format, out));
    check(&folder, format, out, TRIM, TASK);
    folder
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    names.into_iter().map(|name| name.into_string().unwrap()).collect()
}

/// In grey, after one of FFmpeg's filters.
fn first_frame(folder: &TempDir, file: &str, filter: &str) -> Vec<u8> {
    let arguments = format!("-v error -i {file} -vf {filter} -frames:v 1 -f rawvideo -pix_fmt gray -");
    Command::new("ffmpeg").current_dir(folder).args(arguments.split(' ')).output().unwrap().stdout
}

fn tracks_only(frame_count: usize) -> Synthetic {
    Synthetic { rig: scene::example_rig([96, 64]), with_source: false, ..Synthetic::new(frame_count) }
}

#[test]
fn pandas_reads_csv() {
    round_trip(&tracks_only(240), "csv", "out.csv");
}

#[test]
fn evo_reads_tum() {
    round_trip(&tracks_only(240), "tum", "out");
}

#[test]
fn the_validator_accepts_gltf() {
    round_trip(&tracks_only(240), "gltf", "out.glb");
}

#[test]
fn numpy_reads_npz_which_has_manos_keys_only_for_mano() {
    let mut scene = tracks_only(240);
    scene.hand.wrist_in_model = [0.09, 0.006, 0.007].into();
    let folder = round_trip(&scene, "npz", "out.npz");
    let manifest = folder.path().join("episode/episode.json");
    let renamed = fs::read_to_string(&manifest).unwrap().replace(r#""model": "synthetic""#, r#""model": "MANO""#);
    assert!(renamed.contains("MANO"));
    fs::write(manifest, renamed).unwrap();
    succeed(&mut export(&folder, "npz", "mano.npz"));
    check(&folder, "npz", "mano.npz", TRIM, TASK);
}

#[test]
fn pycolmap_reads_colmap_and_projects_as_we_do_through_every_kind_of_lens() {
    let models = [
        LensModel::RadialTangential { k: [-0.05, 0.01, 0.001, 0.02, 0.003, 0.0004], p: [0.002, -0.001] },
        LensModel::Fisheye624 {
            k: [0.02, -0.01, 0.002, 0.0, 1e-4, -1e-5],
            p: [0.004, -0.002],
            s: [3e-3, 1e-3, -2e-3, 5e-4],
        },
        LensModel::DoubleSphere { xi: -0.2, alpha: 0.59 },
    ];
    round_trip(&Synthetic::new(240), "colmap", "out");
    let mut scene = Synthetic::new(240);
    for (camera, model) in scene.rig.cameras.iter_mut().zip(models) {
        camera.lens = Lens::new([150.0, 151.0], [161.0, 128.0], model);
    }
    round_trip(&scene, "colmap", "out");
}

#[test]
fn the_mcap_library_reads_mcap() {
    round_trip(&Synthetic::new(240), "mcap", "out.mcap");
}

#[test]
fn mcap_is_a_recording_that_gives_the_same_result_again() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| succeed(megovista().current_dir(&folder).args(arguments.split(' ')));
    succeed(megovista().current_dir(&folder).arg("process").arg(sample()).args(["--out", "episode"]));
    run("export episode --format mcap --out again.mcap");
    run("process again.mcap --out again");
    let [first, second] = ["episode", "again.mcap"].map(|path| run(&format!("check {path} --json")));
    let [first, second] = [first, second].map(|text| serde_json::from_str::<Value>(&text).unwrap());
    for fact in ["/calibration/rig", "/recording/duration_s", "/recording/cameras/2/count", "/recording/imu/rate_hz"] {
        assert_eq!(first.pointer(fact).unwrap(), second.pointer(fact).unwrap());
    }
    let scores = &serde_json::from_str::<Value>(&run("evaluate again --truth episode --json")).unwrap()["mean"];
    let figure = |path: &str| scores.pointer(path).and_then(Value::as_f64).unwrap();
    assert!(
        figure("/head/covered") == 1.0 && figure("/head/ate_mm") < 1.0 && figure("/hands/mpjpe_mm") < 4.0,
        "{scores}"
    );
    assert!(
        fs::read_to_string(folder.path().join("again/episode.json")).unwrap().contains(r#""gravity_aligned": true"#)
    );
}

#[test]
fn mp4_has_the_hands_where_opencv_projects_them() {
    round_trip(&Synthetic { rig: scene::example_rig([640, 520]), ..Synthetic::new(216) }, "mp4", "out.mp4");
}

#[test]
fn mp4_is_upright_however_the_camera_was_worn() {
    let folder = reviewed(&Synthetic::new(2), &json!({}));
    let scene = Synthetic::new(2);
    succeed(&mut export(&folder, "mp4", "plain.mp4"));
    let turns = [
        ([-1.0, 0.0, 0.0], "transpose=clock"),
        ([0.0, 1.0, 0.0], "hflip,vflip"),
        ([1.0, 0.0, 0.0], "transpose=cclock"),
    ];
    for (index, (up, filter)) in turns.into_iter().enumerate() {
        let manifest = Manifest { up_in_head: up.into(), ..scene.manifest() };
        fs::write(folder.path().join("episode/episode.json"), json!(manifest).to_string()).unwrap();
        succeed(&mut export(&folder, "mp4", &format!("{index}.mp4")));
        let found = first_frame(&folder, &format!("{index}.mp4"), "null");
        let wanted = first_frame(&folder, "plain.mp4", filter);
        // Only the marks in the corners differ: they stay at the bottom.
        let unlike = found.iter().zip(&wanted).filter(|(a, b)| a.abs_diff(**b) > 30).count();
        assert!(found.len() == 320 * 260 && unlike < 450, "{filter}: {unlike}");
    }
}

/// LeRobot's own reader is too big for every run: `./run lerobot` has it.
#[test]
fn lerobot_has_an_episode_for_each_clip_and_refuses_mixed_rigs() {
    let clips = json!([{"frames": 0..20, "label": "reach"}, {"frames": 30..45, "label": ""}]);
    let folder = reviewed(&Synthetic::new(50), &json!({"task": TASK, "clips": clips}));
    succeed(export(&folder, "lerobot", "set").arg("episode"));
    let info: Value = serde_json::from_slice(&fs::read(folder.path().join("set/meta/info.json")).unwrap()).unwrap();
    assert_eq!(["total_episodes", "total_frames", "total_tasks", "fps"].map(|key| &info[key]), [4, 70, 2, 60]);
    assert_eq!(names(&folder.path().join("set/videos/observation.images.cam2/chunk-000")).len(), 4);
    Synthetic { frame_rate_hz: 30, ..Synthetic::new(3) }.write(&folder.path().join("slow")).unwrap();
    assert!(refuse(export(&folder, "lerobot", "mixed").arg("slow")).contains("mixed-rigs"));
}

#[test]
fn video_at_a_fixed_rate_keeps_the_place_of_a_dropped_frame() {
    let folder = reviewed(&Synthetic { dropped_before: Some(10), ..Synthetic::new(20) }, &json!({}));
    succeed(&mut export(&folder, "lerobot", "set"));
    assert!(fs::read_to_string(folder.path().join("set/meta/info.json")).unwrap().contains(r#""total_frames": 21"#));
    succeed(&mut export(&folder, "mp4", "out.mp4"));
    let count = "-v error -of csv=p=0 -show_entries stream=nb_frames out.mp4".split(' ');
    assert_eq!(succeed(Command::new("ffprobe").current_dir(&folder).args(count)), "21\n");
}

#[test]
fn each_clip_and_each_world_goes_out_by_itself_and_what_was_rejected_stays() {
    let clips = json!([{"frames": 0..30, "label": "reach"}, {"frames": 140..230, "label": "pour"}]);
    let scene = Synthetic { second_segment_from: Some(206), ..tracks_only(240) };
    let folder = reviewed(&scene, &json!({"name": "../tea time", "trim": 10..220, "clips": clips}));
    let rejected = reviewed(&tracks_only(5), &json!({"decision": "rejected"}));
    let printed = succeed(export(&folder, "csv", "out").arg(rejected.path().join("episode")).arg("--json"));
    assert_eq!(serde_json::from_str::<Value>(printed.lines().last().unwrap()).unwrap()["fraction"], 1.0);
    let parts = [(10..30, "reach"), (140..206, "pour"), (206..220, "pour")];
    let files = parts.clone().map(|(frames, _)| format!("tea-time-{:06}-{:06}.csv", frames.start, frames.end - 1));
    assert_eq!(names(&folder.path().join("out")), files);
    files
        .iter()
        .zip(parts)
        .for_each(|(file, (frames, task))| check(&folder, "csv", &format!("out/{file}"), frames, task));
    assert!(refuse(&mut export(&folder, "csv", "one.csv")).contains("several-clips"));
    assert!(refuse(&mut export(&rejected, "csv", "out")).contains("rejected"));
}

#[test]
fn a_refused_failed_or_interrupted_export_leaves_nothing_and_harms_nothing() {
    let folder = trimmed(&Synthetic::new(240));
    assert!(refuse(&mut export(&folder, "csv", "episode/hands.csv")).contains("place-taken"));
    assert!(refuse(export(&folder, "mp4", "out.mp4").args(["--camera", "3"])).contains("no camera 3"));

    let mut running =
        export(&folder, "mcap", "out").args(["episode"; 200]).arg("--json").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(running.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.next();
    succeed(Command::new("bash").args(["-c", &format!("kill -INT {}", running.id())]));
    assert!(lines.last().unwrap().contains("interrupted") && running.wait().unwrap().code() == Some(1));

    fs::remove_file(folder.path().join("episode/source/cam2.mp4")).unwrap();
    assert!(refuse(&mut export(&folder, "lerobot", "out")).contains("cam2"));
    fs::write(folder.path().join("episode/review.json"), r#"{"decison": "rejected"}"#).unwrap();
    assert!(refuse(&mut export(&folder, "csv", "out")).contains("review.json"));
    assert_eq!(names(folder.path()), ["episode"]);
}

#[test]
fn a_frame_is_saved_at_full_size() {
    let folder = trimmed(&Synthetic::new(50));
    let frame = |number: &str| {
        let mut command = megovista();
        command.current_dir(&folder).args("frame episode --camera 2 --out f.jpg --frame".split(' ')).arg(number);
        command
    };
    succeed(&mut frame("37"));
    let grey = first_frame(&folder, "f.jpg", "null");
    assert_eq!(grey.len(), 320 * 260);
    assert_eq!(synthetic::read_number(|[x, y]| grey[(y * 260.0) as usize * 320 + (x * 320.0) as usize].into()), 37);
    assert!(refuse(&mut frame("50")).contains("0 to 49"));
}
