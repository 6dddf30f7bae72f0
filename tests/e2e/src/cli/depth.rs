use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use image::{ImageBuffer, Luma};
use shared::check::Check;
use shared::lens::Pixel;
use shared::progress::Progress;
use shared::rig::Camera;
use tempfile::tempdir;

use crate::{in_checkout, megovista, refuse, sample, succeed};

/// `megovista depth` on a recording, run in `folder`.
fn depth(folder: &Path, recording: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = megovista();
    command.current_dir(folder).arg("depth").arg(recording).args(arguments.split(' '));
    command
}

fn millimetres(path: &Path) -> ImageBuffer<Luma<u16>, Vec<u16>> {
    image::open(path).unwrap().as_luma16().expect("16-bit grey").clone()
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<String> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn middle_camera() -> Camera {
    let check: Check = serde_json::from_str(&succeed(megovista().arg("check").arg(sample()).arg("--json"))).unwrap();
    let rig = check.calibration.unwrap().rig;
    rig.cameras[rig.middle()].clone()
}

/// The median of the two maps' relative difference, where both know the range and it is near.
fn difference(folder: &Path, names: [&str; 2]) -> f64 {
    let [a, b] = names.map(|name| millimetres(&folder.join(name)));
    let both = a.iter().zip(b.iter()).filter(|&(a, b)| (1..1500).contains(a) && *b > 0);
    let mut differences: Vec<f64> = both.map(|(&a, &b)| f64::from(a.abs_diff(b)) / f64::from(a)).collect();
    assert!(differences.len() > a.len() / 10, "{} pixels in common", differences.len());
    differences.sort_by(f64::total_cmp);
    differences[differences.len() / 2]
}

#[test]
fn a_frame_s_four_files_describe_one_scene_with_a_flat_table() {
    let folder = tempdir().unwrap();
    let said = succeed(&mut depth(
        folder.path(),
        sample(),
        "--frame 60 --out d.png --confidence c.png --preview p.png --cloud c.ply",
    ));
    assert!(said.contains("cam0 against cam1 and cam2") && said.contains("d.png"), "{said}");
    assert_eq!(names_in(folder.path()), ["c.ply", "c.png", "d.png", "p.png"]);
    let range = millimetres(&folder.path().join("d.png"));
    let camera = middle_camera();
    assert_eq!([range.width(), range.height()], camera.size_px);
    let confidence = image::open(folder.path().join("c.png")).unwrap().into_luma8();
    let preview = image::open(folder.path().join("p.png")).unwrap().into_rgb8();
    for ((&mm, &trust), colour) in range.iter().zip(confidence.iter()).zip(preview.pixels()) {
        let grey = colour[0] == colour[1] && colour[1] == colour[2];
        assert_eq!([trust == 0, grey], [mm == 0; 2]);
    }

    let known = range.enumerate_pixels().filter(|(_, _, mm)| mm[0] > 0);
    let ray = |x: u32, y: u32| camera.direction(&Pixel::new(x.into(), y.into())).unwrap();
    let points: Vec<_> = known.map(|(x, y, mm)| camera.centre() + ray(x, y) * f64::from(mm[0]) / 1e3).collect();
    let ply = std::fs::read(folder.path().join("c.ply")).unwrap();
    let (header, vertices) = ply.split_at(ply.len() - 19 * points.len());
    let header = std::str::from_utf8(header).unwrap();
    assert!(header.contains(&format!("element vertex {}\n", points.len())) && header.ends_with("end_header\n"));
    for (point, vertex) in points.iter().zip(vertices.chunks(19)) {
        let stored = vertex.as_chunks::<4>().0.iter().map(|bytes| f64::from(f32::from_le_bytes(*bytes)));
        assert!(point.iter().zip(stored).all(|(expected, stored)| (expected - stored).abs() < 6e-4));
    }

    // Only true ranges along fisheye rays put a tenth of a wide picture on one plane.
    let on_plane = |trial: usize| {
        let [a, b, c] = [7919, 104_729, 1_299_709].map(|prime| points[trial * prime % points.len()]);
        let normal = (b - a).cross(&(c - a)).normalize();
        10 * points.iter().step_by(10).filter(|point| (*point - a).dot(&normal).abs() < 0.01).count()
    };
    assert!((1..2000).map(on_plane).max().unwrap() > range.len() / 10);
}

#[test]
fn a_range_gives_each_frame_s_own_result_whatever_the_threads() {
    let folder = tempdir().unwrap();
    succeed(&mut depth(folder.path(), sample(), "--frame 9-11 --out new/d.v2.png --width 400 --threads 3"));
    succeed(&mut depth(folder.path(), sample(), "--frame 10 --out one.png --width 400 --threads 1"));
    let names = names_in(&folder.path().join("new"));
    assert_eq!(names, ["d.v2-00009.png", "d.v2-00010.png", "d.v2-00011.png"]);
    let one = millimetres(&folder.path().join("one.png"));
    assert_eq!(one.dimensions(), (400, 325));
    let same: Vec<bool> = names.iter().map(|name| millimetres(&folder.path().join("new").join(name)) == one).collect();
    assert_eq!(same, [false, true, false]);
}

#[test]
fn an_episode_gives_the_depth_of_its_recording() {
    let folder = tempdir().unwrap();
    succeed(&mut depth(folder.path(), sample(), "--frame 30 --out recording.png"));
    succeed(megovista().arg("process").arg(sample()).arg("--out").arg(folder.path().join("episode")));
    succeed(&mut depth(folder.path(), "episode", "--frame 30 --out episode.png"));
    assert!(difference(folder.path(), ["recording.png", "episode.png"]) < 0.005);
}

#[test]
fn swapped_videos_are_put_right_before_matching() {
    let folder = tempdir().unwrap();
    let swapped = folder.path().join("swapped");
    std::fs::create_dir(&swapped).unwrap();
    for name in names_in(&sample()) {
        let other = match name.as_str() {
            "cam1.mp4" => "cam2.mp4",
            "cam2.mp4" => "cam1.mp4",
            same => same,
        };
        std::fs::copy(sample().join(&name), swapped.join(other)).unwrap();
    }
    succeed(&mut depth(folder.path(), sample(), "--frame 0 --out clean.png"));
    succeed(&mut depth(folder.path(), swapped, "--frame 0 --out mended.png"));
    assert_eq!(difference(folder.path(), ["clean.png", "mended.png"]), 0.0);
}

#[test]
fn a_stereo_model_takes_the_matcher_s_place_and_a_wrong_one_is_explained() {
    let folder = tempdir().unwrap();
    for kind in ["foundation", "other"] {
        let script = in_checkout("server/depth/src/tests/stand_in.py");
        succeed(Command::new("python").arg("-B").arg(script).arg(kind).arg(folder.path().join(format!("{kind}.onnx"))));
    }
    succeed(&mut depth(folder.path(), sample(), "--frame 0 --out own.png"));
    succeed(&mut depth(folder.path(), sample(), "--frame 0 --out model.png --stereo-model foundation.onnx"));
    let apart = difference(folder.path(), ["own.png", "model.png"]);
    assert!(apart > 0.005 && apart < 0.06, "{apart}");
    for (model, named) in
        [("other.onnx", "`left` and `right` in"), ("own.png", "own.png"), ("absent.onnx", "absent.onnx")]
    {
        let said =
            refuse(&mut depth(folder.path(), sample(), &format!("--frame 0 --out no.png --stereo-model {model}")));
        assert!(said.contains(named) && said.contains("[stereo-model]"), "{said}");
    }
}

#[test]
fn what_cannot_be_done_is_refused_and_nothing_is_written() {
    let folder = tempdir().unwrap();
    let past_the_end = depth(folder.path(), sample(), "--frame 230-240 --out d.png --json").output().unwrap();
    let last = String::from_utf8(past_the_end.stdout).unwrap().lines().last().map(serde_json::from_str);
    let Some(Ok(Progress::Failed(finding))) = last else { panic!("{last:?}") };
    assert_eq!((past_the_end.status.code(), finding.advice.as_str()), (Some(1), "Choose from 0 to 239."));
    assert!(
        refuse(&mut depth(folder.path(), sample(), "--frame 0 --out d.png --preview ./d.png")).contains("two results")
    );
    assert!(refuse(&mut depth(folder.path(), "absent", "--frame 0 --out d.png")).contains("absent"));
    for (arguments, why) in [("--frame 9-3 --out d.png", "rising range"), ("--frame 0 --out cam0.mp4", "end in .png")] {
        let output = depth(folder.path(), sample(), arguments).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(why));
    }
    assert!(names_in(folder.path()).is_empty());
}
