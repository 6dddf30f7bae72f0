//! Calibrations and pictures that do not go together as they should.

use shared::rig::{Camera, Rig};

use super::*;
use crate::take::CAMERAS;

/// Replaces the calibration by a changed one in our own form.
fn recalibrate(take: &Take, change: impl Fn(usize, &mut Camera)) {
    let mut rig = check(&take.file("calibration.yaml")).calibration.unwrap().rig;
    rig.cameras.iter_mut().enumerate().for_each(|(index, camera)| change(index, camera));
    take.remove("calibration.yaml");
    take.write("calibration.json", serde_json::to_vec(&rig).unwrap());
}

/// The largest distance between two rigs' pixels of a near point.
fn apart_px(a: &Rig, b: &Rig) -> f64 {
    let point = b.centre() + b.forward() * 0.3;
    let apart =
        a.cameras.iter().zip(&b.cameras).map(|(a, b)| (a.project(&point).unwrap() - b.project(&point).unwrap()).norm());
    apart.fold(0.0, f64::max)
}

#[test]
fn inverted_extrinsics_are_mended() {
    let take = Take::short();
    take.edit("calibration.yaml", |text| text.replace("T_cam_imu", "T_imu_cam"));
    assert!(reports(&same_result(&take, &take.folder), "extrinsics-inverted"));
}

#[test]
fn extrinsics_in_millimetres_are_mended() {
    let take = Take::short();
    recalibrate(&take, |_, camera| camera.head_from_camera.translation.vector *= 1e3);
    assert_eq!(accepted(&take.file("calibration.json")), ["extrinsics-large"]);
    assert!(reports(&same_result(&take, &take.folder), "extrinsics-in-millimetres"));
}

#[test]
fn swapped_videos_are_mended_and_kept_in_their_true_order() {
    let take = Take::short();
    for [from, to] in [["cam0.mp4", "spare"], ["cam2.mp4", "cam0.mp4"], ["spare", "cam2.mp4"]] {
        take.rename(from, to);
    }
    let episode = same_result(&take, &take.folder);
    assert!(reports(&episode, "videos-swapped"));
    assert_eq!(accepted(&episode), [""; 0]);
}

#[test]
fn another_unit_s_calibration_is_refused() {
    let take = Take::short();
    recalibrate(&take, |index, camera| {
        camera.head_from_camera.rotation *=
            shared::pose::exp(&nalgebra::Vector3::new(0.12 * index as f64, 0.0, -0.1 * index as f64));
    });
    assert_refused(&take.folder, "calibration-mismatch", &["another rig"]);
    assert!(check(&take.folder).calibration.is_some());
}

#[test]
fn pictures_decide_between_names_that_do_not() {
    let take = Take::short();
    for (camera, name) in CAMERAS.into_iter().zip(["walnut", "apple", "plum"]) {
        ["mp4", "csv"].iter().for_each(|kind| take.rename(&format!("{camera}.{kind}"), &format!("{name}.{kind}")));
    }
    let sources: Vec<String> =
        check(&take.folder).recording.unwrap().cameras.into_iter().map(|stream| stream.source).collect();
    assert_eq!(sources, ["walnut.mp4", "apple.mp4", "plum.mp4"]);
    assert_eq!(accepted(&take.folder), ["cameras-matched"]);
    sources.iter().for_each(|video| take.filter(video, "drawbox=c=gray:t=fill"));
    assert_refused(&take.folder, "cameras-unmatched", &["apple.mp4"]);
}

#[test]
fn a_rotation_tag_is_followed_only_where_the_calibration_follows_it() {
    let take = Take::short();
    let plain = open(&crate::sample()).rig;
    take.convert("cam0.mp4", "-display_rotation 90 -noautorotate -- -c copy");
    take.convert("cam1.mp4", "-display_rotation 180 -noautorotate -- -c copy");
    assert_eq!(accepted(&take.folder), [""; 0]);
    assert!(apart_px(&check(&take.folder).calibration.unwrap().rig, &plain) < 1e-9);

    // Now the stored pictures are sideways and upside down, and the tags set them upright.
    let take = Take::short();
    take.filter("cam0.mp4", "transpose=clock");
    take.convert("cam0.mp4", "-display_rotation 90 -noautorotate -- -c copy");
    take.filter("cam1.mp4", "hflip,vflip");
    take.convert("cam1.mp4", "-display_rotation 180 -noautorotate -- -c copy");
    let episode = same_result(&take, &take.folder);
    assert!(reports(&episode, "rotation-tag"));
    assert_eq!((accepted(&episode), open(&episode).rig.cameras[0].size_px), (vec![], [650, 800]));
}

#[test]
fn a_video_of_another_shape_is_refused_with_both_sizes() {
    let take = Take::short();
    take.filter("cam1.mp4", "crop=800:600");
    assert_refused(&take.folder, "size-mismatch", &["cam1.mp4", "800×600", "800×650"]);
}

#[test]
fn darkness_is_told() {
    let take = Take::short();
    CAMERAS.iter().for_each(|camera| take.filter(&format!("{camera}.mp4"), "lutyuv=y=16+(val-16)/8"));
    assert_eq!(accepted(&take.folder), ["pictures-dark"]);
    let episode = take.process(&take.folder, "episode");
    assert!(reports(&episode, "pictures-dark"));
    assert!(report(&episode).head.median_sigma_mm > report(&CLEAN).head.median_sigma_mm);
}

#[test]
fn a_rolling_shutter_lowers_the_stated_confidence() {
    let take = Take::short();
    // The lower half of each picture is a frame later than the upper.
    let filters = "split[upper][all];[all]trim=start_frame=1,setpts=PTS-STARTPTS,crop=800:324:0:326[lower];[upper][lower]overlay=0:326";
    CAMERAS.iter().for_each(|camera| take.filter(&format!("{camera}.mp4"), filters));
    let [torn, clean] =
        [&take.process(&take.folder, "episode"), &*CLEAN].map(|episode| report(episode).head.median_sigma_mm);
    assert!(torn > 1.5 * clean, "{torn} {clean}");
}

#[test]
fn a_head_that_is_still_stays_where_it_is() {
    let take = Take::short();
    take.remove("imu.csv");
    CAMERAS
        .iter()
        .for_each(|camera| take.filter(&format!("{camera}.mp4"), "loop=59:1,trim=end_frame=60,noise=alls=4:allf=t"));
    let head = report(&take.process(&take.folder, "episode")).head;
    assert!(head.measured_frames == Take::SHORT_FRAMES && head.path_m < 0.01, "{head:?}");
}

#[test]
fn frames_in_which_no_camera_sees_anything_are_marked() {
    let take = Take::short();
    CAMERAS
        .iter()
        .for_each(|camera| take.filter(&format!("{camera}.mp4"), "drawbox=c=gray:t=fill:enable='between(n,25,39)'"));
    let table = std::fs::read_to_string(take.process(&take.folder, "episode").join(files::HEAD_CSV)).unwrap();
    let unmeasured = table.lines().skip(1).enumerate().filter(|(_, row)| !row.contains("measured"));
    assert_eq!(unmeasured.map(|(frame, _)| frame).collect::<Vec<_>>(), (25..40).collect::<Vec<_>>());
}

#[test]
fn a_covered_lens_is_no_obstacle() {
    let take = Take::short();
    take.filter("cam2.mp4", "drawbox=c=black:t=fill:enable='between(n,15,45)'");
    same_result(&take, &take.folder);
}
