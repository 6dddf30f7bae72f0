use nalgebra::Vector3;
use scene::Scene;
use shared::finding::Code;
use shared::lens::{Lens, LensModel};
use shared::pose::{Pose, exp};

use super::*;

fn glimpse(rig: Rig) -> Scene {
    Scene { rig, rate_hz: 5.0, seconds: 0.4, ..Scene::default() }
}

fn remounted(rig: &Rig, mount: impl Fn(usize, Pose) -> Pose) -> Rig {
    let mut rig = rig.clone();
    (0..)
        .zip(&mut rig.cameras)
        .for_each(|(index, camera)| camera.head_from_camera = mount(index, camera.head_from_camera));
    rig
}

fn reordered(frames: &[RigFrame], order: &[usize]) -> Vec<RigFrame> {
    frames
        .iter()
        .map(|frame| RigFrame { images: order.iter().map(|&camera| frame.images[camera].clone()).collect(), ..*frame })
        .collect()
}

#[track_caller]
fn assert_mended(audit: Result<Audit, Finding>, truth: &Rig, pictures_from: &[usize], codes: &[Code]) {
    let audit = audit.unwrap();
    assert_eq!(audit.findings.iter().map(|finding| finding.code.clone()).collect::<Vec<_>>(), codes);
    assert!(audit.confirmed && audit.pictures_from == pictures_from, "{audit:?}");
    for (mended, truth) in audit.rig.cameras.iter().zip(&truth.cameras) {
        assert!((mended.head_from_camera.to_matrix() - truth.head_from_camera.to_matrix()).norm() < 1e-9);
    }
}

#[test]
fn the_usual_mistakes_are_mended() {
    let imu_from_rig = Pose::new(Vector3::new(0.02, 0.0, -0.03), Vector3::new(1.0, 0.2, 0.0));
    let scene = glimpse(remounted(&scene::example_rig([480, 390]), |_, mount| imu_from_rig * mount));
    let rig = &scene.rig;
    let frames = scene.frames();
    assert_mended(audit_rig(rig, &frames, &[]), rig, &[0, 1, 2], &[]);
    assert_mended(
        audit_rig(&remounted(rig, |_, mount| mount.inverse()), &frames, &[]),
        rig,
        &[0, 1, 2],
        &[Code::ExtrinsicsInverted],
    );
    assert_mended(audit_rig(rig, &reordered(&frames, &[0, 2, 1]), &[]), rig, &[0, 2, 1], &[Code::VideosSwapped]);
    let in_mm = remounted(rig, |_, mount| Pose::from_parts((mount.translation.vector * 1e3).into(), mount.rotation));
    assert_mended(
        audit_rig(&in_mm, &reordered(&frames, &[1, 2, 0]), &[]),
        rig,
        &[2, 0, 1],
        &[Code::ExtrinsicsInMillimetres, Code::VideosSwapped],
    );
}

#[test]
fn a_mirror_symmetric_rig_passes_when_right_and_is_refused_when_two_mistakes_fit_alike() {
    let scene = glimpse(scene::example_rig([480, 390]));
    let frames = scene.frames();
    assert_mended(audit_rig(&scene.rig, &frames, &[]), &scene.rig, &[0, 1, 2], &[]);
    let refusal = audit_rig(&scene.rig, &reordered(&frames, &[0, 2, 1]), &[]).unwrap_err();
    assert!(refusal.message.contains("inverted, or the videos are swapped"), "{refusal}");
}

#[test]
fn a_chain_whose_links_are_inverted_is_mended() {
    let scene = glimpse(remounted(&scene::example_rig([480, 390]), |index, mount| {
        mount * exp(&(Vector3::x() * 0.2 * index as f64))
    }));
    let [_, second, third] = [0, 1, 2].map(|camera| scene.rig.cameras[camera].head_from_camera);
    let wrong = [Pose::identity(), second.inverse(), second.inverse() * third.inverse() * second];
    let audit = audit_rig(&remounted(&scene.rig, |index, _| wrong[index]), &scene.frames(), &[]);
    assert_mended(audit, &scene.rig, &[0, 1, 2], &[Code::ExtrinsicsInverted]);
}

#[test]
fn only_the_gyro_tells_a_parallel_pair_that_is_swapped_from_one_that_is_inverted() {
    let imu_from_rig = exp(&(Vector3::x() * 1.2));
    let mut rig = remounted(&scene::example_rig([480, 390]), |index, _| {
        Pose::from_parts((Vector3::x() * 0.1 * index as f64).into(), imu_from_rig)
    });
    rig.cameras.pop();
    let scene = Scene { path: |time_s| scene::worn([0.0, 0.0, 1.5], time_s, 0.0), ..glimpse(rig) };
    let rig = &scene.rig;
    let frames = scene.frames();
    let imu = scene.imu();
    let swapped = reordered(&frames, &[1, 0]);
    let inverted = remounted(rig, |_, mount| mount.inverse());
    assert_mended(audit_rig(rig, &swapped, &imu), rig, &[1, 0], &[Code::VideosSwapped]);
    assert_mended(audit_rig(&inverted, &frames, &imu), rig, &[0, 1], &[Code::ExtrinsicsInverted]);
    let refusal = audit_rig(rig, &swapped, &[]).unwrap_err();
    assert!(refusal.message.contains("inverted, or the videos are swapped"), "{refusal}");
}

#[test]
fn a_bump_passes_and_another_rig_or_an_unknown_unit_is_refused() {
    let scene = glimpse(scene::example_rig([480, 390]));
    let frames = scene.frames();
    let turned = |turn_rad: f64| {
        remounted(&scene.rig, |index, mount| mount * exp(&(Vector3::x() * turn_rad * f64::from(index == 1))))
    };
    assert_mended(audit_rig(&turned(0.03), &frames, &[]), &turned(0.03), &[0, 1, 2], &[]);
    let refusal = audit_rig(&turned(0.2), &frames, &[]).unwrap_err();
    assert!(refusal.code == Code::CalibrationMismatch && refusal.message.contains("cam1"), "{refusal}");
    let in_cm =
        remounted(&scene.rig, |_, mount| Pose::from_parts((mount.translation.vector * 100.0).into(), mount.rotation));
    assert_eq!(audit_rig(&in_cm, &frames, &[]).unwrap_err().code, Code::ExtrinsicsUnit);
}

#[test]
fn pictures_that_cannot_tell_leave_the_rig_alone() {
    let mut apart = remounted(&scene::example_rig([480, 390]), |index, mount| {
        mount * exp(&(Vector3::y() * [0.0, -1.8, 1.8][index]))
    });
    apart.cameras.iter_mut().for_each(|camera| camera.lens = Lens::new([300.0; 2], [240.0, 195.0], LensModel::PINHOLE));
    for scene in
        [glimpse(apart), Scene { exposures: [0.0; 3], noise_grey: 12.0, ..glimpse(scene::example_rig([480, 390])) }]
    {
        let audit = audit_rig(&scene.rig, &reordered(&scene.frames(), &[1, 0, 2]), &scene.imu()).unwrap();
        assert!(
            !audit.confirmed && audit.findings.is_empty() && audit.rig == scene.rig && audit.pictures_from == [0, 1, 2]
        );
    }
}

#[test]
fn two_of_eight_cameras_are_found_swapped() {
    let mut rig = scene::example_rig([320, 260]);
    rig.cameras = vec![rig.cameras[0].clone(); 8];
    let on_ring = |index: usize, _| {
        exp(&Vector3::new(0.02 * (index * index % 5) as f64, 0.6 * index as f64, 0.0))
            * Pose::translation(0.0, 0.0, 0.1)
    };
    let scene = glimpse(remounted(&rig, on_ring));
    let order = [0, 1, 5, 3, 4, 2, 6, 7];
    assert_mended(
        audit_rig(&scene.rig, &reordered(&scene.frames(), &order), &[]),
        &scene.rig,
        &order,
        &[Code::VideosSwapped],
    );
}
