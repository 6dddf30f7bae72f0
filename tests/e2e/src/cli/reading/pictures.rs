//! Whatever the container, any range gives the right pictures, and an episode's source gives them again.

use recording::RigFrame;

use super::*;
use crate::take::CAMERAS;

/// Each picture's colours at a grid of points, of 0 to 1.
fn looks(frames: impl IntoIterator<Item = RigFrame>) -> Vec<Vec<f32>> {
    let images = frames.into_iter().flat_map(|frame| frame.images).map(Option::unwrap);
    let points = || (0..1500).map(|index| (151.0 + 10.0 * (index % 50) as f32, 171.0 + 10.0 * (index / 50) as f32));
    images.map(|image| points().flat_map(|(x, y)| image.rgb_at(x, y)).collect()).collect()
}

fn decode(recording: &Recording, range: std::ops::Range<usize>) -> Vec<Vec<f32>> {
    looks(recording.frames(range).unwrap().map(Result::unwrap))
}

/// Seeking gives what streaming does, the pictures are the plain form's in its order, and a kept source is the same.
#[track_caller]
fn assert_sound(take: &Take, path: &Path, plain: &[Vec<f32>], in_colour: bool) {
    let recording = open(path);
    let frames = recording.stamps_ns.len();
    let all = decode(&recording, 0..usize::MAX);
    assert_eq!(all.len(), plain.len());
    for first in [1, frames / 3 + 3, frames / 2, frames - 2] {
        assert!(decode(&recording, first..first + 2) == all[3 * first..3 * first + 6], "from frame {first}");
    }
    let shade = |look: &[f32]| look.chunks(3).map(|rgb| 0.21 * rgb[0] + 0.72 * rgb[1] + 0.07 * rgb[2]).collect();
    let apart = |a: &Vec<f32>, b: &Vec<f32>| {
        let (a, b): (Vec<f32>, Vec<f32>) = if in_colour { (a.clone(), b.clone()) } else { (shade(a), shade(b)) };
        a.iter().zip(&b).map(|(a, b)| (a - b).abs()).sum::<f32>() / a.len() as f32
    };
    for (index, look) in all.iter().enumerate().take(all.len() - 3).skip(3) {
        let [before, own, after] = [index - 3, index, index + 3].map(|other| apart(look, &plain[other]));
        assert!(own < 0.02 && own < before.min(after), "picture {index}: {before} {own} {after}");
    }
    let source = tempfile::tempdir_in(take.beside("")).unwrap();
    recording.keep_source(source.path(), &recording.rig).unwrap();
    let kept = open(source.path());
    assert!((&kept.rig, &kept.stamps_ns, &kept.imu) == (&recording.rig, &recording.stamps_ns, &recording.imu));
    assert!(decode(&kept, 0..frames) == all && decode(&kept, frames / 2..frames) == all[frames / 2 * 3..]);
    assert_eq!([recording.damage(), kept.damage()].concat(), []);
}

/// A short take cut to `frames`, and its pictures.
fn cut(frames: usize) -> (Take, Vec<Vec<f32>>) {
    let take = Take::short();
    for camera in CAMERAS {
        take.filter(&format!("{camera}.mp4"), &format!("trim=end_frame={frames}"));
        take.keep_rows(&format!("{camera}.csv"), |row| row < frames);
    }
    let plain = decode(&open(&take.folder), 0..frames);
    (take, plain)
}

#[test]
fn containers_with_pictures_out_of_order() {
    let plain = decode(&open(&crate::sample()), 0..120);
    let fragments = "-movflags frag_keyframe+empty_moov";
    for files in [
        [("mkv", ""), ("h264", ""), ("mp4", fragments)],
        [("avi", "-bsf:v h264_mp4toannexb"), ("mov", ""), ("m4v", "")],
    ] {
        let take = Take::whole();
        for (camera, (extension, options)) in CAMERAS.into_iter().zip(files) {
            take.convert_to(
                &format!("{camera}.mp4"),
                &format!("-c copy -frames:v 120 {options}"),
                &format!("{camera}.{extension}"),
            );
            take.keep_rows(&format!("{camera}.csv"), |row| row < 120);
        }
        assert_sound(&take, &take.folder, &plain, true);
    }
}

#[test]
fn other_codecs_and_pixel_formats() {
    let (take, plain) = cut(24);
    let open_groups = "-c:v libx265 -preset ultrafast -crf 14 -x265-params log-level=none:keyint=8:open-gop=1";
    take.convert_to("cam0.mp4", &format!("{open_groups} -pix_fmt yuv420p10le"), "cam0.hevc");
    take.convert_to("cam1.mp4", "-c:v mjpeg -q:v 2 -vf scale=out_color_matrix=bt601 -pix_fmt yuvj422p", "cam1.avi");
    take.convert_to("cam2.mp4", "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -crf 10 -b:v 0 -g 10", "cam2.webm");
    assert_sound(&take, &take.folder, &plain, true);
}

#[test]
fn folders_of_pictures() {
    for (pixel_format, in_colour) in [("gray16be", false), ("rgb24", true)] {
        let (take, plain) = cut(8);
        assert_sound(&take, &take.picture_folders(pixel_format), &plain, in_colour);
        assert_eq!(accepted(&take.folder), [""; 0]);
    }
}

#[test]
fn mcap_topics() {
    let (take, plain) = cut(8);
    for (style, pictures) in [("ros2", "mono8"), ("ros2", "bgr8"), ("foxglove", "png")] {
        assert_sound(&take, &take.mcap(style, pictures), &plain, pictures != "mono8");
    }
    let take = Take::short();
    assert_sound(&take, &take.mcap("foxglove", "h265"), &decode(&open(&take.folder), 0..60), true);
}

#[test]
fn a_video_trimmed_without_encoding_starts_where_its_edit_list_says() {
    let take = Take::whole();
    for camera in CAMERAS {
        take.convert(&format!("{camera}.mp4"), "-ss 3.25 -- -c copy");
        take.keep_rows(&format!("{camera}.csv"), |row| row >= 195);
    }
    assert_sound(&take, &take.folder, &decode(&open(&crate::sample()), 195..240), true);
}

#[test]
fn some_cameras_or_some_instants_can_be_had_alone() {
    let recording = open(&crate::sample());
    let frame = recording.frames_of(100..101, &[2]).unwrap().next().unwrap().unwrap();
    assert_eq!(frame.images.iter().map(Option::is_some).collect::<Vec<_>>(), [false, false, true]);
    assert_eq!((frame.index, frame.stamp_ns), (100, recording.stamps_ns[100]));
    assert_eq!(recording.cheap_frames(3), [0, 120, 180]);
    let one_by_one = [0, 120, 180].map(|frame| decode(&recording, frame..frame + 1)).concat();
    assert!(looks(recording.frames_at(&recording.cheap_frames(3)).unwrap()) == one_by_one);
}

#[test]
fn every_byte_of_a_picture_is_the_same_however_it_is_reached() {
    let recording = open(&crate::sample());
    let bytes = |frame: Result<RigFrame, shared::finding::Finding>| {
        let image = frame.unwrap().images.swap_remove(1).unwrap();
        let planes = image.chroma().unwrap().into_iter().chain([image.luma()]);
        planes.flat_map(|plane| plane.rows()).collect::<Vec<_>>().concat()
    };
    for (index, streamed) in recording.frames_of(0..80, &[1]).unwrap().enumerate().skip(55) {
        let alone = recording.frames_of(index..index + 1, &[1]).unwrap().next().unwrap();
        assert!(bytes(alone) == bytes(streamed), "frame {index}");
    }
}

#[test]
fn an_episode_opens_as_its_recording() {
    let episode = open(&CLEAN);
    let plain = open(&Take::short().folder);
    assert!((&episode.stamps_ns, &episode.imu) == (&plain.stamps_ns, &plain.imu));
    assert!(decode(&episode, 30..32) == decode(&plain, 30..32));
}

#[test]
fn a_video_that_refreshes_bit_by_bit_can_be_entered_anywhere() {
    let take = Take::short();
    take.convert("cam1.mp4", "-c:v libx264 -preset ultrafast -x264-params intra-refresh=1:keyint=12");
    let recording = open(&take.folder);
    for frame in [13, 20, 30, 59] {
        assert!(recording.frames(frame..frame + 1).unwrap().all(|frame| frame.unwrap().images[1].is_some()), "{frame}");
    }
}

#[test]
fn a_video_that_does_not_say_in_what_order_it_is_shown_is_refused() {
    let take = Take::short();
    take.convert_to("cam1.mp4", "-c:v mpeg4 -bf 2", "cam1.avi");
    assert_refused(&take.folder, "video-unsupported", &["cam1.avi", "order"]);
}

#[test]
fn an_episode_and_its_recording_do_not_disturb_each_other() {
    let take = Take::short();
    let episode = take.process(&take.folder, "take/episode");
    let video = std::fs::read(take.file("cam0.mp4")).unwrap();
    assert_eq!(accepted(&take.folder), [""; 0]);
    take.write("cam0.mp4", "the next take");
    assert!(std::fs::read(episode.join("source/cam0.mp4")).unwrap() == video);
}
