//! Each form gives the plain form's result.

use super::*;
use crate::megovista;
use crate::take::{CAMERAS, check_with};

#[test]
fn check_describes_the_sample() {
    let checked = check(&crate::sample());
    let calibration = checked.calibration.unwrap();
    let recording = checked.recording.unwrap();
    assert_eq!((checked.name.as_str(), checked.findings), ("sample", vec![]));
    assert_eq!((calibration.file.as_str(), calibration.rig.cameras[1].size_px), ("calibration.yaml", [800, 650]));
    assert_eq!(
        recording.cameras.iter().map(|stream| &stream.source).collect::<Vec<_>>(),
        ["cam0.mp4", "cam1.mp4", "cam2.mp4"]
    );
    let rates = [recording.duration_s, recording.cameras[2].rate_hz, recording.imu.unwrap().rate_hz];
    assert_eq!(rates.map(f64::round), [4.0, 60.0, 500.0]);
    let printed = crate::succeed(megovista().arg("check").arg(crate::sample()));
    assert!(printed.contains("240 frames at 60.0 Hz") && printed.contains("It can be processed."), "{printed}");
}

#[test]
fn a_calibration_is_checked_alone_even_of_one_camera() {
    let take = Take::whole();
    take.edit("calibration.yaml", |text| text[..text.find("cam1:").unwrap()].into());
    let checked = check(&take.file("calibration.yaml"));
    assert!(checked.ok && checked.recording.is_none());
    assert_eq!(checked.calibration.unwrap().rig.cameras.len(), 1);
    assert_refused(&take.folder, "too-few-cameras", &["calibration.yaml"]);
}

#[test]
fn a_zip_from_a_mac_gives_the_same_poses_and_leaves_nothing_behind() {
    let take = Take::short();
    let zip = take.mac_zip();
    let temporary = take.beside("temporary");
    std::fs::create_dir(&temporary).unwrap();
    assert_eq!(check_with(megovista().env("TMPDIR", &temporary).arg("check").arg(&zip)).findings, []);
    assert_eq!(temporary.read_dir().unwrap().count(), 0);
    let poses = |episode: &Path| std::fs::read_to_string(episode.join(files::HEAD_TUM)).unwrap();
    assert_eq!(poses(&same_result(&take, &zip)), poses(&CLEAN));
}

#[test]
fn hevc_named_by_side_without_stamps() {
    let take = Take::short();
    let episode = same_result(&take, &take.hevc_by_sides());
    let findings = report(&episode).findings;
    let matched = findings.iter().find(|finding| finding.code.as_str() == "cameras-matched").unwrap();
    assert!(matched.message.contains("Mid.MOV is cam0, Left.MOV is cam1 and Right.MOV is cam2"), "{matched}");
    assert!(reports(&episode, "stamps-absent") && open(&episode).imu_clock_doubt_s > 0.0);
}

#[test]
fn cameras_of_unequal_and_scaled_size() {
    let take = Take::short();
    take.filter("cam1.mp4", "scale=400:-2");
    take.filter("cam2.mp4", "scale=640:520");
    assert!(reports(&same_result(&take, &take.folder), "size-scaled"));
}

#[test]
fn foxglove_mcap() {
    let take = Take::short();
    assert_eq!(report(&same_result(&take, &take.mcap("foxglove", "h264"))).findings, report(&CLEAN).findings);
}

#[test]
fn ros2_bag() {
    let take = Take::short();
    same_result(&take, &take.mcap("ros2", "jpeg"));
}

#[test]
fn genrobot_mcap_with_double_sphere_lenses_and_an_imu_in_g() {
    let take = Take::short();
    let mcap = take.mcap("genrobot", "h264");
    let plain = open(&take.folder);
    assert_eq!(accepted(&mcap), ["imu-units-inferred"]);
    let read = open(&mcap);
    assert!((read.imu[9].accel_m_s2 - plain.imu[9].accel_m_s2).norm() < 1e-9);
    for (camera, plain) in read.rig.cameras.iter().zip(&plain.rig.cameras) {
        let point = plain.centre() + plain.direction(&[200.0, 500.0].into()).unwrap() * 0.4;
        assert!((camera.project(&point).unwrap() - plain.project(&point).unwrap()).norm() < 0.5);
        assert_eq!((&camera.name, camera.lens.intrinsics().model.name()), (&plain.name, "Double Sphere"));
    }
}

#[test]
fn a_given_calibration_takes_the_place_of_the_recording_s_own() {
    let take = Take::short();
    let mcap = take.mcap("foxglove", "h264");
    let given = take.beside("rig.yml");
    std::fs::rename(take.file("calibration.yaml"), &given).unwrap();
    assert_refused(&take.folder, "calibration-missing", &["take"]);
    take.write("calibration.yaml", "cam0: [");
    for recording in [&take.folder, &mcap] {
        let checked = check_with(megovista().arg("check").arg(recording).arg("--calibration").arg(&given));
        assert_eq!((checked.calibration.unwrap().file.as_str(), checked.findings), ("rig.yml", vec![]));
    }
}

#[test]
fn files_are_found_under_other_names_and_folders() {
    let layouts = [
        ["videos/CAM_{}.MP4", "timestamps/cam_{}.txt", "sensors/IMU.CSV", "rig.yml"],
        ["take2/camera{}/video.mp4", "take2/camera{}/times.csv", "take2/motion.tsv", "camchain-imucam.yaml"],
        ["0314_rgb_0{}.mp4", "0314_rgb_0{}_timestamps.csv", "0314_imu.csv", "config/calib.json.yaml"],
    ];
    let plain = open(&crate::sample());
    for [video, stamps, imu, calibration] in layouts {
        let take = Take::whole();
        for (index, camera) in CAMERAS.iter().enumerate() {
            take.rename(&format!("{camera}.mp4"), &video.replace("{}", &index.to_string()));
            take.rename(&format!("{camera}.csv"), &stamps.replace("{}", &index.to_string()));
        }
        take.rename("imu.csv", imu);
        take.rename("calibration.yaml", calibration);
        take.write("notes.txt", "Kitchen, second take");
        take.write("session.json", "{\"task\": \"wipe the table\"}");
        let read = open(&take.folder);
        assert!(
            (&read.rig, &read.stamps_ns, &read.imu, &read.findings)
                == (&plain.rig, &plain.stamps_ns, &plain.imu, &vec![]),
            "{video}"
        );
    }
}

#[test]
fn videos_may_be_counted_from_one() {
    let take = Take::whole();
    for (camera, number) in CAMERAS.into_iter().zip(1..) {
        ["mp4", "csv"]
            .iter()
            .for_each(|kind| take.rename(&format!("{camera}.{kind}"), &format!("rgb_{number}.{kind}")));
    }
    assert_eq!(accepted(&take.folder), [""; 0]);
}

#[test]
fn one_stamp_file_serves_all_cameras() {
    let take = Take::whole();
    take.rename("cam0.csv", "timestamps.txt");
    ["cam1.csv", "cam2.csv"].into_iter().for_each(|name| take.remove(name));
    assert_eq!(open(&take.folder).stamps_ns, open(&crate::sample()).stamps_ns);
}

#[test]
fn an_upload_is_a_folder_that_holds_a_zip_and_perhaps_its_calibration() {
    let take = Take::whole();
    let upload = take.beside("upload");
    std::fs::create_dir(&upload).unwrap();
    std::fs::rename(take.file("calibration.yaml"), upload.join("rig.yaml")).unwrap();
    std::fs::rename(take.zip_with("a\\b\\", &[]), upload.join("First.ZIP")).unwrap();
    assert_eq!(accepted(&upload), [""; 0]);
    std::fs::rename(&take.folder, upload.join("second")).unwrap();
    assert_refused(&upload, "several-recordings", &["second", "First.ZIP"]);
}

#[test]
fn nothing_under_truth_is_read() {
    let take = Take::whole();
    take.rename("imu.csv", "truth/imu.csv");
    ["truth/cam0.mp4", "truth/cam1.mp4", "truth/calibration.yaml"].into_iter().for_each(|name| take.write(name, ""));
    assert_eq!(accepted(&take.folder), ["imu-absent"]);
    assert_refused(&take.file("truth"), "no-recording", &["truth"]);
}
