//! The episode's writers and reader, and the review video as FFmpeg's own programs see it.

use std::fs;
use std::process::Command;
use std::sync::Mutex;

use serde_json::json;
use shared::episode::{Gate, Review};
use shared::finding::Code;

use super::*;

fn small(frame_count: usize) -> Synthetic {
    Synthetic { rig: scene::example_rig([144, 96]), with_source: false, ..Synthetic::new(frame_count) }
}

fn output(program: &str, options: &str, path: &Path) -> Vec<u8> {
    let output = Command::new(program).args(["-v", "error", "-i"]).arg(path).args(options.split(' ')).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The number burnt into the last camera's tile of each frame.
fn numbers(video: &Path, manifest: &Manifest) -> Vec<usize> {
    let [width, height] = manifest.review.size_px.map(|side| side as usize);
    let tile = manifest.review.tiles[2];
    let at =
        |share: [f32; 2], axis: usize| (tile.corner_px[axis] as f32 + share[axis] * tile.size_px[axis] as f32) as usize;
    let grey = output("ffmpeg", "-f rawvideo -pix_fmt gray -", video);
    grey.chunks(width * height)
        .map(|frame| read_number(|share| frame[at(share, 1) * width + at(share, 0)].into()))
        .collect()
}

#[test]
fn an_episode_reads_back_whole_and_in_ranges() {
    let folder = tempfile::tempdir().unwrap();
    let scene = small(250);
    let episode = scene.write(folder.path()).unwrap();
    assert_eq!((&episode.manifest, &episode.hands().unwrap()[1]), (&scene.manifest(), &scene.hand));
    for range in [0..250, 119..121, 130..131, 245..999, 7..7, 300..400] {
        let expected: Vec<Frame> = range.clone().filter(|&index| index < 250).map(|index| scene.frame(index)).collect();
        assert_eq!(episode.frames(range).collect::<Result<Vec<_>, _>>().unwrap(), expected);
    }
    let report = episode.report().unwrap();
    assert_eq!([report.head.measured_frames, report.head.bridged_frames, report.frames_with_other_hands], [240, 4, 60]);
    assert_eq!([report.hands[0].measured_frames, report.hands[1].bridged_frames], [214, 6]);
    assert_eq!(report.hands[0].gated[&Gate::Confidence], 5);
    assert_eq!(episode.map().unwrap().0.len(), report.head.map_points);
}

#[test]
fn the_hands_table_ends_with_which_joints_were_seen() {
    let folder = tempfile::tempdir().unwrap();
    let scene = small(1);
    let mut frames = [0, FINGERS_HIDDEN.start, RIGHT_BRIDGED.start, 1].map(|index| scene.frame(index));
    frames[3].hands.iter_mut().flatten().for_each(|hand| hand.seen = None);
    episode::tables::write_all(folder.path(), &frames, &scene.hand).unwrap();
    let text = fs::read_to_string(folder.path().join(files::HANDS_CSV)).unwrap();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    assert!(rows.iter().all(|row| row.len() == 89));
    assert_eq!([66, 67, 68, 88].map(|column| rows[0][column]), ["state", "sigma_mm", "seen0", "seen20"]);
    let seen = |row: usize| rows[row][68..].concat();
    assert_eq!([seen(3), seen(4)], ["111001111111111111111", "111111111100010001000"]);
    assert_eq!([seen(2), seen(6), seen(8)], ["1".repeat(21), "0".repeat(21), String::new()]);
}

#[test]
fn another_segment_has_tables_of_its_own_and_its_jump_is_not_motion() {
    let folder = tempfile::tempdir().unwrap();
    let split =
        Synthetic { second_segment_from: Some(40), ..small(50) }.write(folder.path()).unwrap().report().unwrap();
    let lines = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap().lines().count();
    let tables = ["head.csv", "head.tum", "hands.csv", "head-segment-1.tum", "hands-segment-1.csv"];
    assert_eq!(tables.map(lines), [51, 40, 81, 10, 21]);
    assert!(fs::read_to_string(folder.path().join("head.tum")).unwrap().starts_with("1700000000.123456789 0.000000 "));
    let whole = small(50).write(folder.path()).unwrap().report().unwrap();
    assert!(!folder.path().join("hands-segment-1.csv").exists());
    assert!((split.head.path_m - whole.head.path_m).abs() < 0.005);
    assert!((split.hands[1].jitter_mm / whole.hands[1].jitter_mm - 1.0).abs() < 0.05);
}

#[test]
fn only_an_episode_is_replaced_and_what_people_added_to_it_is_kept() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("episode");
    write_file(&folder.join("notes.txt"), b"mine").unwrap();
    assert_eq!(small(3).write(&folder).unwrap_err().code, Code::PlaceTaken);
    fs::remove_file(folder.join("notes.txt")).unwrap();
    small(3).write(&folder).unwrap();
    let review = Review { task: "pour".into(), ..Review::default() };
    write_json(&folder.join(files::REVIEW), &review).unwrap();
    write_file(&folder.join("notes.txt"), b"mine").unwrap();
    drop(Draft::new(&folder).unwrap());
    assert_eq!(small(3).write(&folder).unwrap().review().unwrap(), review);
    assert_eq!(small(4).write(&folder).unwrap().review().unwrap(), Review::default());
    assert_eq!(fs::read(folder.join("notes.txt")).unwrap(), b"mine");
    assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);
}

#[test]
fn a_damaged_or_newer_episode_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let episode = small(130).write(folder.path()).unwrap();
    let piece = folder.path().join(files::track_piece(1));
    for bytes in [&fs::read(&piece).unwrap()[..500], &fs::read(folder.path().join(files::track_piece(0))).unwrap()] {
        fs::write(&piece, bytes).unwrap();
        let error = episode.frames(0..130).find_map(Result::err).unwrap();
        assert!(error.code == Code::EpisodeDamaged && error.message.contains("00001.bin"), "{error}");
    }
    write_json(&folder.path().join(files::MANIFEST), &json!({"format_version": FORMAT_VERSION + 1})).unwrap();
    assert_eq!(Episode::open(folder.path()).unwrap_err().code, Code::EpisodeTooNew);
    assert_eq!(Episode::open(&folder.path().join("tracks")).unwrap_err().code, Code::NotAnEpisode);
}

#[test]
fn the_review_video_has_every_frame_at_its_time_with_the_index_first() {
    let folder = tempfile::tempdir().unwrap();
    let episode = small(130).write(folder.path()).unwrap();
    let video = folder.path().join(files::REVIEW_VIDEO);
    assert_eq!(numbers(&video, &episode.manifest), Vec::from_iter(0..130));
    let entries =
        |list: &str| String::from_utf8(output("ffprobe", &format!("-of csv=p=0 -show_entries {list}"), &video));
    let stream = entries("stream=codec_name,has_b_frames,color_range,color_space,color_transfer,color_primaries");
    assert_eq!(stream.unwrap(), "h264,0,tv,bt709,bt709,bt709\n");
    let packet =
        |index: u32| format!("{:.6},{}__\n", f64::from(index) / 60.0, if index.is_multiple_of(20) { "K" } else { "_" });
    assert_eq!(entries("packet=pts_time,flags").unwrap(), (0..130).map(packet).collect::<String>());
    let bytes = fs::read(video).unwrap();
    let place = |name: &[u8]| bytes.windows(4).position(|window| window == name).unwrap();
    assert!(place(b"moov") < place(b"mdat"));
}

#[test]
fn each_piece_of_a_preview_is_announced_once_whole_and_plays_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let preview = folder.path().join("preview");
    let announced = Mutex::new(Vec::new());
    let report = |progress| {
        let Progress::Preview { files, pieces } = progress else { panic!("{progress:?}") };
        assert!(files.iter().all(|file| preview.join(file).exists()));
        announced.lock().unwrap().push((files.len(), pieces));
    };
    let episode = small(250).write_with_preview(&folder.path().join("episode"), &preview, &report).unwrap();
    assert_eq!(*announced.lock().unwrap(), [(5, 1), (2, 2), (2, 3)]);
    for (piece, frames) in [(1, 120..240), (2, 240..250)] {
        assert_eq!(Episode::open(&preview).unwrap().piece(piece).unwrap(), episode.piece(piece).unwrap());
        let parts = [files::PREVIEW_VIDEO_START, &files::preview_video_piece(piece)];
        let joined = folder.path().join("joined.mp4");
        fs::write(&joined, parts.map(|name| fs::read(preview.join(name)).unwrap()).concat()).unwrap();
        assert_eq!(numbers(&joined, &episode.manifest), Vec::from_iter(frames));
        let start = output("ffprobe", "-of csv=p=0 -show_entries stream=start_time", &joined);
        assert_eq!(String::from_utf8(start).unwrap(), format!("{}.000000\n", 2 * piece));
    }
}
