//! Which of the files that someone drops belong together as one recording. Only their names are looked at.

use std::collections::BTreeMap;

use crate::settings::SETTINGS;

const VIDEOS: [&str; 10] = ["mp4", "mov", "mkv", "avi", "m4v", "webm", "ts", "mts", "h264", "h265"];
const IMAGES: [&str; 4] = ["png", "jpg", "jpeg", "pgm"];
const PACKED: [&str; 2] = ["zip", "mcap"];
const CALIBRATIONS: [&str; 3] = ["yaml", "yml", "json"];
const TABLES: [&str; 3] = ["csv", "tsv", "txt"];

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// Of its folder or its one file; empty for loose files.
    pub name: String,
    /// Each file's index among those given, and its path inside the recording.
    pub files: Vec<(usize, String)>,
}

/// What operating systems leave in folders.
pub fn is_litter(path: &str) -> bool {
    let litter =
        |part: &str| ["__macosx", "thumbs.db", "desktop.ini"].iter().any(|name| part.eq_ignore_ascii_case(name));
    path.split('/').any(|part| part.starts_with('.') && part != "." || litter(part))
}

/// `paths` have `/` between folders. What does not look like a recording is given as one all the same, for the
/// check to judge, so that no video is left out in silence.
pub fn find_recordings(paths: &[String]) -> Vec<Found> {
    let mut files: Vec<File> =
        paths.iter().map(String::as_str).enumerate().filter(|(_, path)| !is_litter(path)).collect();
    files.sort_by_key(|(_, path)| *path);
    let found = search("", &files);
    if found.is_empty() && !files.is_empty() { vec![whole("", &files)] } else { found }
}

/// Its index, and its path below the folder that is being looked at.
type File<'a> = (usize, &'a str);

fn is_any(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|each| own.eq_ignore_ascii_case(each)))
}

fn those<'a>(files: &[File<'a>], extensions: &[&str]) -> Vec<File<'a>> {
    files.iter().filter(|(_, path)| is_any(path, extensions)).copied().collect()
}

fn cameras(files: &[File]) -> usize {
    those(files, &VIDEOS).len() + usize::from(those(files, &IMAGES).len() >= SETTINGS.min_frames)
}

fn whole(folder: &str, files: &[File]) -> Found {
    let name = match files {
        [(_, only)] if folder.is_empty() => only.rsplit_once('.').map_or(*only, |(stem, _)| stem),
        _ => folder,
    };
    Found { name: name.into(), files: files.iter().map(|&(index, path)| (index, path.into())).collect() }
}

/// Nothing for a folder with at most one camera, which may be part of a recording further up.
fn search(folder: &str, files: &[File]) -> Vec<Found> {
    let mut own = Vec::new();
    let mut folders = BTreeMap::<&str, Vec<File>>::new();
    for &(index, path) in files {
        match path.split_once('/') {
            Some((top, rest)) => folders.entry(top).or_default().push((index, rest)),
            None => own.push((index, path)),
        }
    }
    // A ROS 2 bag may be split into several files.
    if own.iter().any(|(_, name)| *name == "metadata.yaml") && !those(&own, &["mcap"]).is_empty() {
        return vec![whole(folder, files)];
    }
    // TUM-VI's `dso` has the calibration, and links to the pictures in `mav0`.
    if folders.contains_key("mav0") && !folder.is_empty() {
        let is_link = |path: &str| path.starts_with("dso/") && is_any(path, &IMAGES);
        return vec![whole(folder, &files.iter().copied().filter(|(_, path)| !is_link(path)).collect::<Vec<_>>())];
    }
    let mut found: Vec<Found> = those(&own, &PACKED).iter().map(|file| whole("", &[*file])).collect();
    let mut loose = Vec::new();
    let own_videos = those(&own, &VIDEOS).len();
    for (name, files) in &folders {
        let inner = search(name, files);
        loose.extend(inner.is_empty().then_some((name, files)));
        found.extend(inner);
    }
    if found.is_empty() {
        let all = cameras(&own) + loose.iter().map(|(_, files)| cameras(files)).sum::<usize>();
        return if all >= 2 { vec![whole(folder, files)] } else { Vec::new() };
    }
    loose.retain(|(_, files)| !those(files, &VIDEOS).is_empty());
    // Such as `videos/` beside the calibration and the IMU table.
    let wraps_one = found.len() == 1 && loose.is_empty() && own_videos < 2 && those(files, &PACKED).is_empty();
    if wraps_one && !(folder.is_empty() && own.is_empty()) {
        return vec![whole(folder, files)];
    }
    found.extend(loose.into_iter().map(|(name, files)| whole(name, files)));
    own.retain(|(_, name)| !is_any(name, &PACKED));
    found.extend((own_videos > 0).then(|| whole(folder, &own)));
    let mut with_videos = found.iter_mut().filter(|one| one.files.iter().any(|(_, path)| is_any(path, &VIDEOS)));
    if let (Some(only), None, 0) = (with_videos.next(), with_videos.next(), own_videos) {
        only.files.extend(whole("", &those(&own, &TABLES)).files);
    }
    share_calibrations(&mut found, &those(&own, &CALIBRATIONS));
    found
}

/// One calibration beside a day's recordings is meant for each that has none. A zip is taken as it is.
fn share_calibrations(found: &mut [Found], calibrations: &[File]) {
    let is_notes = |path: &str| path.rsplit('/').next().is_some_and(|name| name.to_lowercase().starts_with("meta"));
    let settles =
        |(_, path): &(usize, String)| is_any(path, &CALIBRATIONS) && !is_notes(path) || is_any(path, &["zip"]);
    for recording in found.iter_mut().filter(|recording| !recording.files.iter().any(settles)) {
        let lacks = |(_, name): &&File| recording.files.iter().all(|(_, own)| own != name);
        let lacking: Vec<File> = calibrations.iter().filter(lacks).copied().collect();
        recording.files.extend(whole("", &lacking).files);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(paths: &str) -> Vec<String> {
        let paths: Vec<String> = paths.split_whitespace().map(String::from).collect();
        let describe = |Found { name, files }| {
            assert!(files.iter().all(|(index, path): &(usize, String)| paths[*index].ends_with(path)));
            format!("{name}: {}", files.into_iter().map(|(_, path)| path).collect::<Vec<_>>().join(" "))
        };
        find_recordings(&paths).into_iter().map(describe).collect()
    }

    #[test]
    fn one_recording_stays_one_however_it_is_laid_out() {
        assert_eq!(found("r.MOV l.MOV imu.csv .DS_Store"), [": imu.csv l.MOV r.MOV"]);
        assert_eq!(found("take/a.mp4 take/b.mp4 take/c.yaml take/__MACOSX/a.mp4"), ["take: a.mp4 b.mp4 c.yaml"]);
        assert_eq!(found("take/v/a.mp4 take/v/b.mp4 take/imu.csv"), ["take: imu.csv v/a.mp4 v/b.mp4"]);
        assert_eq!(found("take/l/v.mp4 take/r/v.mp4"), ["take: l/v.mp4 r/v.mp4"]);
        assert_eq!(found("bag/a_0.mcap bag/a_1.mcap bag/metadata.yaml"), ["bag: a_0.mcap a_1.mcap metadata.yaml"]);
        let frames = |camera| (0..3).map(|frame| format!("mh/mav0/{camera}/data/{frame}.png ")).collect::<String>();
        let euroc = found(&(frames("cam0") + &frames("cam1") + "mh/mav0/imu0/data.csv"));
        assert!(
            euroc.len() == 1 && euroc[0].starts_with("mh: mav0/cam0/data/0.png") && euroc[0].ends_with("imu0/data.csv")
        );
    }

    #[test]
    fn several_recordings_come_apart_and_share_a_calibration_beside_them() {
        assert_eq!(found("a.zip b.mcap c.yaml"), ["a: a.zip", "b: b.mcap c.yaml"]);
        assert_eq!(found("day/a.zip day/b.zip"), ["a: a.zip", "b: b.zip"]);
        assert_eq!(found("day/only.zip day/notes.txt"), ["only: only.zip"]);
        assert_eq!(found("a.zip t/a.mp4 t/b.mp4"), ["a: a.zip", "t: a.mp4 b.mp4"]);
        assert_eq!(
            found("day/1/a.mp4 day/1/b.mp4 day/2/a.mp4 day/2/b.mp4 day/2/own.json day/rig.yaml"),
            ["1: a.mp4 b.mp4 rig.yaml", "2: a.mp4 b.mp4 own.json"]
        );
    }

    #[test]
    fn a_calibration_or_an_imu_beside_a_recording_goes_with_it() {
        assert_eq!(found("bag/a.mcap bag/metadata.yaml rig.yaml"), ["bag: a.mcap metadata.yaml rig.yaml"]);
        assert_eq!(
            found("v/a.mp4 v/b.mp4 imu.csv c.yaml logs.zip"),
            ["logs: logs.zip", "v: a.mp4 b.mp4 imu.csv c.yaml"]
        );
        let tum = found("t/dso/camchain.yaml t/dso/cam0/images/1.png t/mav0/cam0/data/1.png t/mav0/cam1/data/1.png");
        assert_eq!(tum, ["t: dso/camchain.yaml mav0/cam0/data/1.png mav0/cam1/data/1.png"]);
    }

    #[test]
    fn no_video_is_dropped_in_silence() {
        assert_eq!(found("take/a.mp4 take/imu.csv"), [": take/a.mp4 take/imu.csv"]);
        assert_eq!(found("d/1/a.mp4 d/1/b.mp4 d/2/a.mp4 d/2/imu.csv"), ["1: a.mp4 b.mp4", "2: a.mp4 imu.csv"]);
        assert_eq!(found("a.zip b.mp4"), ["a: a.zip", "b: b.mp4"]);
        assert_eq!(found("notes.txt"), ["notes: notes.txt"]);
        assert!(found(".hidden").is_empty());
    }
}
