//! Cameras and IMUs that drop out, start apart or keep other time.

use shared::episode::Manifest;

use super::*;
use crate::take::CAMERAS;

fn manifest(episode: &Path) -> Manifest {
    serde_json::from_slice(&std::fs::read(episode.join(files::MANIFEST)).unwrap()).unwrap()
}

/// For each frame, which cameras have a picture.
fn present(recording: &Recording) -> Vec<Vec<bool>> {
    let frames = recording.frames(0..usize::MAX).unwrap();
    frames.map(|frame| frame.unwrap().images.iter().map(Option::is_some).collect()).collect()
}

fn gaps_in_frames(path: &Path, camera: usize) -> Vec<[f64; 2]> {
    let gaps = check(path).recording.unwrap().cameras.swap_remove(camera).gaps;
    gaps.iter().map(|gap| [gap.start_s, gap.length_s].map(|time_s| (time_s * 60.0).round())).collect()
}

#[test]
fn dropped_frames_and_cameras_that_start_and_end_apart_are_paired_by_time() {
    let take = Take::short();
    take.filter("cam1.mp4", "select='not(between(n,20,24))'");
    take.keep_rows("cam1.csv", |row| !(20..=24).contains(&row));
    take.filter("cam2.mp4", "select='between(n,3,55)'");
    take.keep_rows("cam2.csv", |row| (3..=55).contains(&row));
    let expected: Vec<_> = (0..60).map(|n| vec![true, !(20..=24).contains(&n), (3..=55).contains(&n)]).collect();
    assert_eq!(present(&open(&take.folder)), expected);
    assert_eq!(
        [1, 2].map(|camera| gaps_in_frames(&take.folder, camera)),
        [vec![[20.0, 5.0]], vec![[0.0, 3.0], [56.0, 4.0]]]
    );
    assert!(reports(&same_result(&take, &take.folder), "frames-missing"));
}

#[test]
fn a_variable_frame_rate_is_read_from_the_container() {
    let take = Take::short();
    CAMERAS.iter().for_each(|camera| take.remove(&format!("{camera}.csv")));
    take.filter("cam1.mp4", "select='lt(n,40)+not(mod(n,3))'");
    take.convert_to("cam0.mp4", "-c copy", "cam0.mkv");
    let recording = open(&take.folder);
    assert_eq!(recording.stamps_ns[..3], [0, 16_666_667, 33_333_333]);
    assert_eq!(present(&recording), (0..60).map(|n| vec![true, n < 40 || n % 3 == 0, true]).collect::<Vec<_>>());
    assert_eq!(gaps_in_frames(&take.folder, 1)[..2], [[40.0, 2.0], [43.0, 2.0]]);
}

#[test]
fn cameras_out_of_step_are_told_and_cameras_of_two_takes_are_refused() {
    let take = Take::whole();
    take.shift_stamps("cam2.csv", 4_000_000);
    assert_eq!(accepted(&take.folder), ["cameras-unsynchronised"]);
    take.shift_stamps("cam2.csv", 60_000_000_000);
    assert_refused(&take.folder, "cameras-apart", &["cam2.mp4", "cam0.mp4"]);
}

#[test]
fn a_calibration_s_time_shift_is_added_to_a_camera_s_stamp_to_give_the_imu_s() {
    let take = Take::whole();
    take.edit("calibration.yaml", |text| text.replace("timeshift_cam_imu: 0.0", "timeshift_cam_imu: 0.025"));
    take.shift_stamps("imu.csv", 25_000_000);
    let shifted = open(&take.folder);
    let plain = open(&crate::sample());
    shifted.keep_source(&take.beside("source"), &shifted.rig).unwrap();
    assert!(shifted.imu == plain.imu && open(&take.beside("source")).imu == plain.imu);
}

#[test]
fn an_imu_in_other_units_and_order_gives_the_same_result() {
    let take = Take::short();
    take.edit("imu.csv", |text| {
        let mut rows: Vec<String> = text
            .lines()
            .skip(1)
            .map(|row| {
                let (stamp, values) = row.split_once(',').unwrap();
                let values: Vec<f64> = values.split(',').map(|cell| cell.parse().unwrap()).collect();
                let accel = values[3..].iter().map(|a| a / 9.80665);
                let gyro = values[..3].iter().map(|w| w.to_degrees());
                format!(
                    "{};{}\n",
                    &stamp[..16],
                    accel.chain(gyro).map(|value| format!("{value:.6}")).collect::<Vec<_>>().join(";")
                )
            })
            .collect();
        rows.swap(100, 300);
        rows.insert(50, rows[50].clone());
        rows.concat().replace('.', ",")
    });
    let episode = same_result(&take, &take.folder);
    for code in ["imu-columns-inferred", "time-unit-inferred", "rows-sorted", "imu-units-inferred"] {
        assert!(reports(&episode, code), "{code}");
    }
}

#[test]
fn an_imu_clock_that_is_off_is_measured() {
    let take = Take::short();
    take.shift_stamps("imu.csv", 30_000_000);
    let offset_ms = report(&same_result(&take, &take.folder)).head.imu_clock_offset_ms.unwrap();
    assert!((offset_ms + 30.0).abs() < 2.0, "{offset_ms}");
}

#[test]
fn an_imu_shorter_than_the_video_still_gives_gravity() {
    let take = Take::short();
    take.keep_rows("imu.csv", |row| row < 450);
    let episode = take.process(&take.folder, "episode");
    assert!(reports(&episode, "imu-gaps") && manifest(&episode).gravity_aligned);
    assert!(Difference::between(&CLEAN, &episode).gravity_deg < 1.5);
}

#[test]
fn without_an_imu_the_episode_says_that_it_has_no_gravity() {
    let take = Take::short();
    take.remove("imu.csv");
    let episode = take.process(&take.folder, "episode");
    assert!(reports(&episode, "imu-absent") && !manifest(&episode).gravity_aligned);
    assert!(Difference::between(&CLEAN, &episode).head_mm < 1.5);
}

#[test]
fn stamps_in_whole_milliseconds_give_the_true_rate_and_a_wrong_unit_is_refused() {
    let take = Take::short();
    take.remove("imu.csv");
    let stamp_all = |per_second: f64| {
        let rows: String = (0..60).map(|frame| format!("{:.0}\n", f64::from(frame) * per_second / 60.0)).collect();
        CAMERAS.iter().for_each(|camera| take.write(&format!("{camera}.csv"), format!("timestamp [ms]\n{rows}")));
    };
    stamp_all(1e3);
    assert_eq!(open(&take.folder).frame_rate_hz().round(), 60.0);
    stamp_all(1e6);
    assert_refused(&take.folder, "stamps-unit", &["cam0.csv", "cam0.mp4"]);
}

#[test]
fn videos_without_stamps_start_together_wherever_their_containers_begin() {
    let take = Take::short();
    CAMERAS.iter().for_each(|camera| take.remove(&format!("{camera}.csv")));
    take.convert_to("cam1.mp4", "-c copy -output_ts_offset 100", "cam1.mkv");
    assert_eq!(present(&open(&take.folder)), vec![vec![true; 3]; 60]);
}

#[test]
fn an_exported_imu_is_on_the_cameras_clock() {
    let take = Take::short();
    take.shift_stamps("imu.csv", 60_000_000);
    let episode = take.process(&take.folder, "episode");
    let out = take.beside("out.mcap");
    crate::succeed(crate::megovista().arg("export").arg(episode).args(["--format", "mcap", "--out"]).arg(&out));
    let exported = open(&out).imu[100];
    let plain = open(&crate::sample()).imu;
    let original = plain.iter().find(|sample| sample.gyro_rad_s == exported.gyro_rad_s).unwrap();
    assert!((exported.stamp_ns - original.stamp_ns).abs() < 2_000_000);
}
