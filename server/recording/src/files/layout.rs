//! Which of the files hold the pictures, the stamps and the IMU's samples.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use shared::finding::{Counted, Finding, OfFiles, Sought, listed};

use super::{Entry, Kind, folder_of};
use crate::limits::{LIMITS, within};
use crate::table;
use crate::words::{TIME_WORDS, has_any, numbers_in, telling_words, words};

/// The one recording among the files.
pub enum Found<'a> {
    /// Each camera's video, or its list of pictures.
    Cameras(Vec<&'a Entry>),
    /// One file, or the parts of a ROS 2 bag in order.
    Mcap(Vec<&'a Entry>),
    Zip(&'a Entry),
}

pub fn find<'a>(files: &'a [Entry], whole: &str) -> Result<Found<'a>, Finding> {
    let of_kind = |kind| files.iter().filter(move |file| file.kind == kind);
    let cameras = camera_files(files);
    let mut bags: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for mcap in of_kind(Kind::Mcap) {
        let described = |file: &Entry| file.base() == "metadata.yaml" && file.folder() == mcap.folder();
        let is_part = of_kind(Kind::Document).any(described);
        bags.entry(if is_part { mcap.folder() } else { &mcap.name }).or_default().push(mcap);
    }
    let zips: Vec<&Entry> = of_kind(Kind::Zip).collect();

    let names = homes(&cameras).into_iter().chain(bags.keys().copied()).chain(zips.iter().map(|zip| &zip.name[..]));
    let names: Vec<&str> = names.map(|name| if name.is_empty() { whole } else { name }).collect();
    if names.len() > 1 {
        return Err(OfFiles::SeveralRecordings { whole, names: listed(names) }.into());
    }
    if let Some((_, mut parts)) = bags.pop_first() {
        parts.sort_by_key(|part| numbers_in(&part.name));
        return Ok(Found::Mcap(parts));
    }
    within(whole, cameras.len(), LIMITS.streams, Counted::Videos)?;
    match zips.first() {
        Some(zip) => Ok(Found::Zip(zip)),
        None if cameras.is_empty() => Err(OfFiles::NoRecording { whole }.into()),
        None => Ok(Found::Cameras(cameras)),
    }
}

/// Videos, and each `data.csv` that stands beside a `data` folder or in a folder such as `cam0`.
fn camera_files(files: &[Entry]) -> Vec<&Entry> {
    let with_pictures: BTreeSet<&str> =
        files.iter().filter(|file| file.kind == Kind::Picture).map(Entry::folder).collect();
    let with_videos = files.iter().any(|file| file.kind == Kind::Video);
    let is_list = |file: &Entry| {
        let in_camera = || !with_videos && own_words(file).first().is_some_and(|word| word == "cam");
        file.base().eq_ignore_ascii_case("data.csv") && (with_pictures.contains(file.stem()) || in_camera())
    };
    let cameras = files.iter().filter(|file| file.kind == Kind::Video || is_list(file));
    cameras.filter(|file| !has_any(&own_words(file), "depth")).collect()
}

/// The words of a file's own name; or of its folder's, if its own is as plain as `data.csv`.
fn own_words(file: &Entry) -> Vec<String> {
    let mut parts = file.stem().rsplit('/');
    words(parts.find(|part| !telling_words(part).is_empty()).unwrap_or_default())
}

fn ancestors(file: &Entry) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(file.folder()), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// The innermost folders that hold two cameras or more: each is a recording.
fn homes<'a>(cameras: &[&'a Entry]) -> Vec<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    cameras.iter().flat_map(|camera| ancestors(camera)).for_each(|folder| *counts.entry(folder).or_default() += 1);
    counts.retain(|_, count| *count > 1);
    let outer: BTreeSet<&str> =
        counts.keys().filter(|folder| !folder.is_empty()).map(|inner| folder_of(inner)).collect();
    counts.into_keys().filter(|folder| !outer.contains(folder)).collect()
}

/// How far `file` lies from the recording that `camera` is in: first the steps up, then the steps down.
pub fn distance(camera: &Entry, file: &Entry) -> (usize, usize) {
    let up = ancestors(camera).position(|folder| Path::new(file.folder()).starts_with(folder)).unwrap_or(0);
    (up, ancestors(file).count())
}

/// The stamp file of each video: one named like it or, failing that, one for all. All have one or none has.
pub fn stamp_files<'a>(files: &'a [Entry], videos: &[&Entry]) -> Result<Vec<Option<&'a Entry>>, Finding> {
    let tables = || files.iter().filter(|file| file.kind == Kind::Table);
    let says_time = |table: &Entry| has_any(&words(table.base()), TIME_WORDS);
    let named_like = |names: [&str; 2]| {
        let names = names.map(telling_words);
        let alike = tables().filter(move |table| names.contains(&telling_words(table.stem())));
        alike.min_by_key(|table| (!says_time(table), !table.name.to_lowercase().ends_with("sv")))
    };
    let own: Vec<Option<&Entry>> = videos.iter().map(|video| named_like([video.stem(), &video.name])).collect();
    let Some(lacking) = own.iter().position(Option::is_none).map(|index| videos[index]) else { return Ok(own) };
    if let Some(other) = own.iter().flatten().next() {
        let need = Sought::Stamps { video: &lacking.name, other: &other.name };
        return Err(OfFiles::Missing { files: listed([format!("{}.csv", lacking.stem())]), need }.into());
    }
    let common = ancestors(lacking).filter_map(|folder| named_like([folder; 2])).find(|table| says_time(table));
    Ok(vec![common; videos.len()])
}

/// The tables that could be the IMU's, the likeliest first: known by their header or else by their name.
pub fn imu_tables<'a>(files: &'a [Entry], camera: &Entry) -> Vec<&'a Entry> {
    let is_named = |table: &Entry| has_any(&own_words(table), "imu inertial");
    let mut tables: Vec<&Entry> = files.iter().filter(|file| file.kind == Kind::Table).collect();
    tables.sort_by_cached_key(|table| (!is_named(table), distance(camera, table).0, table.name.len()));
    tables.truncate(LIMITS.tables_opened);
    let (headed, others): (Vec<&Entry>, _) = tables.into_iter().partition(|table| table::imu::has_header(table));
    if headed.is_empty() { others.into_iter().filter(|table| is_named(table)).collect() } else { headed }
}
