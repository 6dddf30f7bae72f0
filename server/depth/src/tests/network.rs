//! The real loading path, on small graphs with the networks' signatures.

use std::path::Path;
use std::process::Command;

use networks::Device;
use scene::Scene;
use shared::finding::Finding;
use vision::statistics::median;

use super::BALL;
use super::frame::{Run, SIZE};
use super::window::{errors_mm, window};
use crate::Matcher;

fn stand_in(kind: &str, folder: &Path) -> Result<Matcher, Finding> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/src/tests/stand_in.py");
    let path = folder.join(format!("{kind}.onnx"));
    assert!(Command::new("python").args(["-B", script, kind]).arg(&path).status().unwrap().success());
    Matcher::new(Some(&path), Device::Cpu)
}

#[test]
fn both_networks_serve_both_callers() {
    let scene = Scene::ball_at(BALL);
    let rig = scene::example_rig(SIZE);
    let images = scene.pictures(&rig.cameras);
    for kind in ["foundation", "fast"] {
        let folder = tempfile::tempdir().unwrap();
        let matcher = stand_in(kind, folder.path()).unwrap();
        let score = Run::with(&scene, &rig, None, &images, &matcher).score(|_, off_axis| off_axis < 45.0);
        assert!(score.covered > 0.8 && score.median_error < 0.04 && score.wrong < 0.1, "{kind}: {score:?}");
        let errors = errors_mm(&scene, &window(&scene, &scene::example_rig([1600, 1300]).cameras, &matcher));
        assert!(
            errors.len() > 1000 && median(errors.clone()).unwrap().abs() < 2.0,
            "{kind}: {} {:?}",
            errors.len(),
            median(errors)
        );
    }
}

#[test]
fn disparities_that_the_other_picture_contradicts_are_unknown() {
    let scene = Scene::ball_at(BALL);
    let rig = scene::example_rig(SIZE);
    let folder = tempfile::tempdir().unwrap();
    let run = Run::with(&scene, &rig, None, &scene.pictures(&rig.cameras), &stand_in("ramp", folder.path()).unwrap());
    assert!(run.score(|_, _| true).covered < 0.1);
}

#[test]
fn a_graph_with_other_tensors_is_told_what_was_expected() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = stand_in("other", folder.path()).err().unwrap().to_string();
    for named in
        ["other.onnx", "`a` [1, 3, 448, 672]", "`left` and `right` in, `disp` out", "`left_image`", "`disparity`"]
    {
        assert!(refusal.contains(named), "{refusal}");
    }
}
