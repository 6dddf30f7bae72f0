//! From pictures to poses.

use nalgebra::{Translation3, Vector3};
use scene::{ROOM, Scene, still, strolling, worn};
use shared::episode::State;
use shared::finding::Code;
use shared::lens::{Lens, LensModel};
use shared::pose::{Pose, exp, interpolate};
use vision::colour::Encoding;
use vision::image::{Image, RigFrame};
use vision::plane::PlaneBuffer;

use crate::finish::findings::median_sigma_mm;
use crate::map::distance_m;
use crate::testing::HeadScene;
use crate::{Solution, Tracker};

fn solved(scene: &Scene) -> Solution {
    scene.solve(&scene.rig, &scene.frames()).unwrap()
}

fn error_mm(scene: &Scene, solution: &Solution, segment: u16) -> f64 {
    let own = solution
        .samples
        .iter()
        .enumerate()
        .filter_map(|(frame, sample)| Some((frame, sample.filter(|sample| sample.segment == segment)?)));
    scene.error_mm(own.map(|(frame, sample)| (frame, sample.world_from_head)))
}

#[track_caller]
fn assert_all_within(scene: &Scene, solution: &Solution, max_mm: f64) {
    assert!(
        solution.samples.iter().all(|sample| sample.is_some_and(|sample| sample.segment == 0)),
        "{:?}",
        solution.findings
    );
    let error_mm = error_mm(scene, solution, 0);
    assert!(error_mm < max_mm, "{error_mm} mm");
}

fn codes(solution: &Solution) -> Vec<Code> {
    solution.findings.iter().map(|finding| finding.code.clone()).collect()
}

fn cover(frames: &mut [RigFrame]) {
    for image in frames.iter_mut().flat_map(|frame| &mut frame.images).flatten() {
        *image = Image::new(PlaneBuffer::new(image.size()[0], image.size()[1]), Encoding::JPEG);
    }
}

#[test]
fn a_stroll_comes_back_level_with_its_map_and_the_same_on_any_number_of_threads() {
    let scene = Scene::default();
    let frames = scene.frames();
    let [alone, together] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| scene.solve(&scene.rig, &frames).unwrap())
    });
    assert_eq!((&alone.samples, &alone.map), (&together.samples, &together.map));
    assert_eq!(alone.calibration, together.calibration);
    assert_eq!(alone.imu_clock_offset_ms, together.imu_clock_offset_ms);
    assert_all_within(&scene, &alone, 0.2);
    assert!(alone.gravity_aligned && alone.findings.is_empty() && alone.rig == scene.rig);
    let truth_from_world = scene.truth(0) * alone.samples[0].unwrap().world_from_head.inverse();
    assert!((truth_from_world * Vector3::z()).angle(&Vector3::z()).to_degrees() < 0.2);
    let heights = alone.map.iter().map(|point| (truth_from_world * point.position.cast::<f64>()).z);
    assert!(heights.filter(|height| height.abs() < 0.03).count() > 40, "the floor is in the map");
    let residuals = alone.observations.iter().map(|seen| {
        let in_head = alone.samples[seen.frame as usize].unwrap().world_from_head.inverse()
            * alone.map[seen.point as usize].position.cast::<f64>();
        (scene.rig.cameras[usize::from(seen.camera)].project(&in_head).unwrap() - seen.pixel.cast::<f64>()).norm()
    });
    assert!(vision::statistics::quantile(residuals, 0.9).unwrap() < 0.5);
}

#[test]
fn provisional_poses_are_level_and_do_not_jump() {
    let scene = Scene { seconds: 1.0, ..Scene::default() };
    let mut tracker = Tracker::new(&scene.rig, &scene.imu());
    let poses: Vec<Pose> = scene.frames().iter().map(|frame| tracker.push(frame).unwrap().world_from_head).collect();
    let truth_from_world = scene.truth(0) * poses[0].inverse();
    assert!((truth_from_world * Vector3::z()).angle(&Vector3::z()).to_degrees() < 8.0);
    assert!(
        poses
            .iter()
            .enumerate()
            .all(|(frame, pose)| distance_m(&(truth_from_world * pose), &scene.truth(frame)) < 0.004)
    );
}

#[test]
fn a_still_head_and_a_pure_turn_are_ordinary() {
    for path in [still, |time_s| worn([0.0, 0.0, 1.5], 3.0 * time_s, 0.0)] {
        let scene = Scene { path, seconds: 1.5, ..Scene::default() };
        let solution = solved(&scene);
        assert_all_within(&scene, &solution, 0.2);
        assert!(solution.gravity_aligned && solution.findings.is_empty());
    }
}

#[test]
fn the_shortest_clips_have_poses() {
    for frames in [1.0, 2.0, 3.0] {
        let scene = Scene { seconds: frames / 20.0, ..Scene::default() };
        let solution = solved(&scene);
        assert_all_within(&scene, &solution, 0.2);
        assert!(solution.gravity_aligned && solution.map.len() > 100);
    }
}

#[test]
fn unlike_cameras_at_ten_hertz_need_no_imu_and_may_drop_frames() {
    let mut rig = scene::example_rig([480, 390]);
    rig.cameras[1].head_from_camera.rotation *= exp(&(Vector3::z() * 1.57));
    rig.cameras[1].lens = Lens::new([150.0; 2], [240.0, 195.0], LensModel::DoubleSphere { xi: -0.2, alpha: 0.58 });
    rig.cameras[0].lens = Lens::new([260.0; 2], [240.0, 195.0], LensModel::PINHOLE);
    rig.cameras[2] = rig.cameras[0].resized([320, 260]);
    rig.cameras[2].head_from_camera = Pose::new(Vector3::z() * -0.15, Vector3::y() * 3.1);
    let scene = Scene { rig, rate_hz: 10.0, seconds: 3.0, imu: None, ..Scene::default() };
    let mut frames = scene.frames();
    frames.iter_mut().skip(2).step_by(3).for_each(|frame| frame.images[1 + frame.index % 2] = None);
    let solution = scene.solve(&scene.rig, &frames).unwrap();
    assert_all_within(&scene, &solution, 0.2);
    assert!(!solution.gravity_aligned && solution.findings.is_empty());
    assert!(
        solution.observations.iter().filter(|seen| seen.camera == 2).count() > 300,
        "the rear camera shares no view, and still helps"
    );
}

#[test]
fn a_person_who_fills_half_the_view_and_starts_to_sway_does_not_drag_the_head() {
    let blocks = |time_s: f64| {
        let sway = 0.06 * (1.0 - (2.0 * (time_s - 0.8).max(0.0)).cos());
        vec![ROOM, [[0.55 + sway / 2.0, -0.7 + sway, 0.0], [0.8 + sway / 2.0, 0.7 + sway, 2.0]]]
    };
    for path in [still, |time_s| interpolate(&still(0.0), &strolling(time_s), 0.3)] {
        let scene = Scene { path, blocks, ..Scene::default() };
        assert_all_within(&scene, &solved(&scene), 0.2);
    }
}

#[test]
fn a_covered_second_is_bridged_by_the_imu_or_else_left_missing() {
    let scene = Scene { seconds: 3.0, ..Scene::default() };
    let mut frames = scene.frames();
    cover(&mut frames[20..40]);
    let solution = scene.solve(&scene.rig, &frames).unwrap();
    assert_all_within(&scene, &solution, 0.2);
    let [before, within] = [10, 30].map(|frame| solution.samples[frame].unwrap());
    assert!(before.state == State::Measured && within.state == State::Bridged);
    assert_eq!(solution.samples.iter().flatten().filter(|sample| sample.state == State::Bridged).count(), 20);

    let solution = Scene { imu: None, ..scene.clone() }.solve(&scene.rig, &frames).unwrap();
    assert!(solution.samples[20..40].iter().all(Option::is_none) && error_mm(&scene, &solution, 0) < 0.2);
    assert_eq!(codes(&solution), [Code::HeadMissing]);
}

#[test]
fn one_frame_a_second_still_registers() {
    let scene = Scene { rate_hz: 1.0, seconds: 7.0, imu: None, ..Scene::default() };
    assert_all_within(&scene, &solved(&scene), 0.2);
}

#[test]
fn another_room_is_another_segment_until_the_first_is_seen_again() {
    let path = |time_s: f64| {
        Translation3::new(if (1.0..1.75).contains(&time_s) { 10.0 } else { 0.0 }, 0.0, 0.0) * strolling(time_s)
    };
    let blocks = |time_s: f64| {
        if (1.0..1.75).contains(&time_s) {
            vec![[[-50.0; 3], [-49.0; 3]], [[7.0, -2.0, 0.0], [12.0, 2.5, 3.0]]]
        } else {
            vec![ROOM]
        }
    };
    let scene = Scene { path, blocks, seconds: 3.0, imu: None, ..Scene::default() };
    let solution = solved(&scene);
    let segments: Vec<u16> = solution.samples.iter().map(|sample| sample.unwrap().segment).collect();
    assert_eq!(segments, [[0; 20].as_slice(), &[1; 15], &[0; 25]].concat());
    assert!(error_mm(&scene, &solution, 0) < 0.2 && error_mm(&scene, &solution, 1) < 0.2);
    assert_eq!(codes(&solution), [Code::HeadSegments]);
    assert!(solution.samples[20].unwrap().world_from_head.translation.vector.norm() < 1e-9);
}

#[test]
fn a_walk_round_a_pillar_closes_its_loop_despite_drift() {
    let path =
        |time_s: f64| worn([2.6 * (0.7 * time_s).cos(), 2.6 * (0.7 * time_s).sin(), 1.5], 0.7 * time_s + 1.57, 0.0);
    let blocks = |_| vec![[[-3.8, -3.8, 0.0], [3.8, 3.8, 2.6]], [[-1.4, -1.4, -0.1], [1.4, 1.4, 2.7]]];
    let scene = Scene { path, blocks, rate_hz: 10.0, seconds: 10.0, ..Scene::default() };
    let mut tracker = Tracker::new(&scene.rig, &scene.imu());
    for frame in scene.frames() {
        if frame.index == 55 {
            let drift = Pose::new(Vector3::new(0.15, -0.1, 0.05), Vector3::z() * 0.03);
            let count = tracker.map.keyframes.len();
            let share = |index: usize| (1.0 - (index + 15) as f64 / count as f64).max(0.0);
            tracker.map.bend(|index, keyframe| {
                Some(interpolate(&Pose::identity(), &drift, share(index)) * keyframe.world_from_head)
            });
        }
        tracker.push(&frame);
    }
    let seen_at_both_ends =
        tracker.map.landmarks.iter().filter(|landmark| landmark.anchor < 5 && landmark.last_keyframe() > 60);
    assert!(seen_at_both_ends.count() > 100);
    assert_all_within(&scene, &tracker.finish().unwrap(), 0.4);
}

#[test]
fn a_bumped_camera_is_named_and_corrected() {
    let scene = Scene::default();
    let frames = scene.frames();
    for (camera, turn_deg) in [(0, 0.3), (2, 2.0)] {
        let mut rig = scene.rig.clone();
        rig.cameras[camera].head_from_camera.rotation *=
            exp(&(Vector3::new(0.6, 0.8, 0.0) * f64::to_radians(turn_deg)));
        let solution = scene.solve(&rig, &frames).unwrap();
        assert_all_within(&scene, &solution, 0.2);
        assert_eq!(codes(&solution), [Code::CameraTurned]);
        let fit = solution.calibration[camera];
        assert!(fit.corrected && (f64::from(fit.misfit_deg) - turn_deg).abs() < 0.02, "{fit:?}");
        let [mended, truth] = [&solution.rig, &scene.rig].map(|rig| rig.cameras[camera].head_from_camera.rotation);
        assert!(mended.angle_to(&truth).to_degrees() < 0.02);
    }
}

#[test]
fn wrong_baselines_are_refused_and_wrong_lenses_doubted() {
    let scene = Scene::default();
    let frames = scene.frames();
    let mut other_lenses = scene.rig.clone();
    let mut wider = scene.rig.clone();
    for (camera, shift_px) in other_lenses.cameras.iter_mut().zip([4.0, -3.0, 1.0]) {
        let mut intrinsics = *camera.lens.intrinsics();
        intrinsics.centre_px[0] += shift_px;
        intrinsics.centre_px[1] -= shift_px;
        camera.lens = intrinsics.into();
    }
    wider.cameras.iter_mut().for_each(|camera| camera.head_from_camera.translation.vector *= 1.25);
    let refusal = scene.solve(&wider, &frames).err().unwrap();
    assert!(refusal.code == Code::CalibrationMismatch && refusal.message.contains("accelerometer"), "{refusal}");
    let doubted = Scene { imu: None, ..scene.clone() }.solve(&other_lenses, &frames).unwrap();
    assert!(codes(&doubted).contains(&Code::CalibrationPoor), "{:?} {:?}", doubted.findings, doubted.calibration);
    assert!(error_mm(&scene, &doubted, 0) < 5.0 * f64::from(median_sigma_mm(&doubted.samples)));
}

#[test]
fn a_camera_that_shows_something_else_is_named() {
    let mut scene = Scene { imu: None, ..Scene::default() };
    scene.rig.cameras[2].head_from_camera.rotation = exp(&(Vector3::y() * 2.0));
    let mut rig = scene.rig.clone();
    rig.cameras[2].head_from_camera.rotation = exp(&(Vector3::x() * 2.0));
    let solution = scene.solve(&rig, &scene.frames()).unwrap();
    assert_all_within(&scene, &solution, 0.2);
    assert!(codes(&solution).contains(&Code::CameraMisfit));
}

#[test]
fn darkness_a_rolling_shutter_and_a_late_camera_lower_the_confidence() {
    let plain = Scene::default();
    let usual_mm = median_sigma_mm(&solved(&plain).samples);
    let dark = Scene { exposures: [0.15; 3], ..plain.clone() };
    let rolling = Scene { readout_s: 0.016, ..plain.clone() };
    let late = Scene { delay_s: 0.005, ..plain };
    for (scene, said) in
        [(dark, None), (rolling, Some("rolling shutter, which takes about 1")), (late, Some("5 ms apart"))]
    {
        let solution = solved(&scene);
        assert_all_within(&scene, &solution, 0.5);
        assert!(median_sigma_mm(&solution.samples) > 1.5 * usual_mm);
        assert!(
            said.is_none_or(|said| solution.findings.len() == 1 && solution.findings[0].message.contains(said)),
            "{:?}",
            solution.findings
        );
    }
}

#[test]
fn without_anything_to_see_or_any_shared_view_there_is_no_result() {
    let mut scene = Scene { seconds: 1.0, ..Scene::default() };
    let mut frames = scene.frames();
    frames.iter_mut().for_each(|frame| frame.images[1..].fill(None));
    assert_eq!(scene.solve(&scene.rig, &frames).err().unwrap().code, Code::NoStereo);
    cover(&mut frames);
    assert_eq!(scene.solve(&scene.rig, &frames).err().unwrap().code, Code::HeadNotTracked);
    scene.imu = None;
    assert_eq!(scene.solve(&scene.rig, &[]).err().unwrap().code, Code::HeadNotTracked);
}
