//! Which video or topic is which camera of the calibration.

use shared::finding::{Finding, OfCalibration, OfFiles, Sought, listed};
use shared::rig::{Camera, Rig};

use crate::calibration::{Calibration, Mounted, Need};
use crate::video::Track;
use crate::words::{differences, has_any, numbers_in};

pub struct Matched {
    /// For each camera.
    pub tracks: Vec<usize>,
    /// The names do not settle it, so the pictures have to.
    pub is_guess: bool,
}

/// Drops from `calibration` the cameras that a recording may come without, if this one does.
pub fn assign(calibration: &mut Calibration, tracks: &[Track]) -> Result<Matched, Finding> {
    calibration.cameras.retain(|mounted| mounted.need != Need::Never);
    if calibration.cameras.len() > tracks.len() {
        calibration.cameras.retain(|mounted| mounted.need == Need::Always);
    }
    let sources: Vec<&str> = tracks.iter().map(|track| label(&track.source)).collect();
    let cameras = &calibration.cameras;
    let own = differences(sources.iter().copied());
    let streams = || cameras.iter().map(|mounted| mounted.stream.as_deref().unwrap_or_default());
    let names = differences(cameras.iter().map(|mounted| &mounted.camera.name[..]));
    let by_name = by_words(&names, &own);
    // The stream itself is surest; but a file is named after its camera more often than after the topic that it came from.
    let exact = streams().map(|stream| sources.iter().position(|source| is_stream(source, stream))).collect();
    let from_one = by_words(&names.iter().map(|name| counted_from_one(name)).collect::<Vec<_>>(), &own);
    let ways = [exact, by_name.clone(), by_words(&differences(streams()), &own)];
    if let Some(tracks) = ways.into_iter().chain((cameras.len() == tracks.len()).then_some(from_one)).find_map(one_each)
    {
        return Ok(Matched { tracks, is_guess: false });
    }
    if cameras.len() != tracks.len() {
        return Err(unequal(calibration, tracks, &by_name));
    }
    let order = by_sides(&calibration.rig(""), &own).unwrap_or_else(|| by_size(cameras, tracks));
    Ok(Matched { tracks: order, is_guess: true })
}

/// A topic by its whole name, or a file by its last part.
fn is_stream(source: &str, stream: &str) -> bool {
    source.trim_matches('/') == stream.trim_matches('/') || source.rsplit('/').next() == Some(stream)
}

fn counted_from_one(name: &[String]) -> Vec<String> {
    name.iter()
        .map(|word| word.parse::<u32>().map_or(word.clone(), |number| (u64::from(number) + 1).to_string()))
        .collect()
}

/// A file's name less its extension, or a topic.
fn label(source: &str) -> &str {
    source
        .rsplit_once('.')
        .filter(|(_, extension)| extension.len() <= 4 && !extension.contains('/'))
        .map_or(source, |(stem, _)| stem)
}

/// For each camera, the one track that has just its words or else the one that has them all.
fn by_words(cameras: &[Vec<String>], tracks: &[Vec<String>]) -> Vec<Option<usize>> {
    let only = |fits: &dyn Fn(&Vec<String>) -> bool| {
        let mut fitting = (0..tracks.len()).filter(|&track| fits(&tracks[track]));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let find = |camera: &Vec<String>| {
        only(&|track| track == camera).or_else(|| only(&|track| camera.iter().all(|word| track.contains(word))))
    };
    cameras.iter().map(|camera| find(camera).filter(|_| !camera.is_empty())).collect()
}

fn one_each(found: Vec<Option<usize>>) -> Option<Vec<usize>> {
    let found: Vec<usize> = found.into_iter().collect::<Option<_>>()?;
    (0..found.len()).all(|index| !found[..index].contains(&found[index])).then_some(found)
}

/// Left, middle and right as they lie in the main camera's picture, taken to be upright.
fn by_sides(rig: &Rig, tracks: &[Vec<String>]) -> Option<Vec<usize>> {
    let side = |track: &Vec<String>| {
        ["left l", "mid middle center centre front m c", "right r"].iter().position(|names| has_any(track, names))
    };
    let sides = one_each(tracks.iter().map(side).collect())?;
    let main = &rig.cameras[rig.middle()];
    let across = |camera: &Camera| main.head_from_camera.inverse_transform_point(&camera.centre()).x;
    let place = |camera: &Camera| rig.cameras.iter().filter(|other| across(other) < across(camera)).count();
    let track_at = |place| sides.iter().position(|side| sides.iter().filter(|other| *other < side).count() == place);
    one_each(rig.cameras.iter().map(|camera| track_at(place(camera))).collect())
}

/// In the order of their names, as far as the sizes of their pictures allow.
fn by_size(cameras: &[Mounted], tracks: &[Track]) -> Vec<usize> {
    let mut left: Vec<usize> = (0..tracks.len()).collect();
    left.sort_by_cached_key(|&track| numbers_in(label(&tracks[track].source)));
    let take = |mounted: &Mounted| {
        let size = |place: &usize| tracks[left[*place]].codec.size_px;
        let misfit = |place: &usize| {
            (size(place) != mounted.camera.size_px, !crate::sizes::same_shape(size(place), mounted.camera.size_px))
        };
        let place = (0..left.len()).min_by_key(misfit).unwrap_or(0);
        left.remove(place)
    };
    cameras.iter().map(take).collect()
}

fn unequal(calibration: &Calibration, tracks: &[Track], by_name: &[Option<usize>]) -> Finding {
    let names: Vec<&str> = calibration.cameras.iter().map(|mounted| &mounted.camera.name[..]).collect();
    let sources = || tracks.iter().map(|track| &track.source);
    let counts = Sought::Cameras { calibration: &calibration.file, cameras: names.len(), sources: listed(sources()) };
    // One that is there shows what the missing ones would be called.
    let pattern = names.iter().find_map(|name| Some((name, sources().find(|source| source.contains(name))?)));
    let Some((name, source)) = pattern.filter(|_| names.len() > tracks.len()) else {
        return OfCalibration::CountsDiffer { counts, cameras: listed(names) }.into();
    };
    let absent = names.iter().zip(by_name).filter(|(other, track)| track.is_none() && *other != name);
    OfFiles::Missing { files: listed(absent.map(|(other, _)| source.replace(name, other))), need: counts }.into()
}
