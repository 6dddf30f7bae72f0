//! Files that are missing, empty, cut short or damaged.

use super::*;
use crate::{megovista, refuse};

fn cut_short(path: &Path, share: f64) {
    let file = std::fs::File::options().write(true).open(path).unwrap();
    file.set_len((file.metadata().unwrap().len() as f64 * share) as u64).unwrap();
}

#[test]
fn a_missing_file_is_named() {
    for name in ["cam0.mp4", "cam2.mp4", "cam1.csv"] {
        let take = Take::whole();
        take.remove(name);
        assert_refused(&take.folder, "file-missing", &[&format!("{name} is missing")]);
    }
    let take = Take::whole();
    ["cam1.mp4", "cam2.mp4"].into_iter().for_each(|name| take.remove(name));
    assert_refused(&take.folder, "file-missing", &["cam1.mp4 and cam2.mp4 are missing"]);
    assert_refused(Path::new("no/such.zip"), "file-missing", &["no/such.zip"]);
}

#[test]
fn an_empty_file_is_named() {
    for name in ["cam1.mp4", "cam2.csv", "imu.csv", "calibration.yaml"] {
        let take = Take::whole();
        take.write(name, "");
        assert_refused(&take.folder, "file-empty", &[name]);
        assert_refused(&take.file(name), "file-empty", &[name]);
    }
}

#[test]
fn a_truncated_file_is_named() {
    let videos = [
        ("cam1.mp4", ""),
        ("cam1.mp4", "-movflags faststart"),
        ("cam1.mp4", "-movflags frag_keyframe+empty_moov"),
        ("cam1.mkv", ""),
        ("cam1.avi", "-bsf:v h264_mp4toannexb"),
    ];
    for (name, options) in videos {
        let take = Take::whole();
        take.convert_to("cam1.mp4", &format!("-c copy {options}"), name);
        cut_short(&take.file(name), 0.6);
        assert_refused(&take.folder, "file-truncated", &[name]);
    }
    for (name, code) in [("cam1.csv", "stamps-mismatch"), ("calibration.yaml", "calibration-invalid")] {
        let take = Take::whole();
        cut_short(&take.file(name), 0.45);
        assert_refused(&take.folder, code, &[name]);
    }
}

#[test]
fn a_truncated_zip_is_named_and_leaves_no_episode() {
    let take = Take::whole();
    let zip = take.mac_zip();
    let out = take.beside("out");
    cut_short(&zip, 0.8);
    assert_refused(&zip, "file-truncated", &["take.zip"]);
    std::fs::create_dir(&out).unwrap();
    assert!(refuse(megovista().arg("process").arg(&zip).arg("--out").arg(out.join("episode"))).contains("take.zip"));
    assert_eq!(out.read_dir().unwrap().count(), 0);
}

#[test]
fn of_a_truncated_mcap_the_readable_part_is_used_and_said_to_be() {
    let take = Take::short();
    let mcap = take.mcap("foxglove", "h264");
    cut_short(&mcap, 0.8);
    assert!(accepted(&mcap).contains(&"file-cut-short".into()));
    let recording = open(&mcap);
    assert!((10..Take::SHORT_FRAMES).contains(&recording.frames(0..usize::MAX).unwrap().flatten().count()));
    cut_short(&mcap, 0.01);
    assert_refused(&mcap, "file-truncated", &["foxglove-h264.mcap"]);
}

#[test]
fn damaged_pictures_are_left_out_up_to_the_next_key_and_reported() {
    let take = Take::whole();
    let mut bytes = std::fs::read(take.file("cam1.mp4")).unwrap();
    let middle = bytes.len() * 2 / 5;
    bytes[middle..middle + 6000].fill(0);
    take.write("cam1.mp4", bytes);
    let recording = open(&take.folder);
    let frames = recording.frames_of(0..240, &[1]).unwrap().map(Result::unwrap);
    let lost: Vec<usize> = frames.filter(|frame| frame.images[1].is_none()).map(|frame| frame.index).collect();
    assert!(lost[0] > 60 && lost.last() == Some(&119), "{lost:?}");
    assert!(recording.damage()[0].message.starts_with(&format!("cam1.mp4 is damaged: {} of", lost.len())));
}
