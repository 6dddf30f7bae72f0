//! From a path to the streams and the calibration that it holds.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use shared::finding::{Finding, Mismatch, OfCalibration, OfFiles, OfTables, Sought, listed};
use tempfile::TempDir;

use crate::calibration::{self, Calibration};
use crate::files::layout::{self, Found};
use crate::files::{self, Entry, Kind};
use crate::inertial::Inertial;
use crate::settings::TIMING;
use crate::streams::Streams;
use crate::table::{self, Table};
use crate::timeline::rate_hz;
use crate::video::{Track, index_pictures, index_video};
use crate::{OpenOptions, mcap};

pub struct Opened {
    pub tracks: Vec<Track>,
    pub imu: Option<Inertial>,
    pub calibration: Calibration,
    pub findings: Vec<Finding>,
    pub unpacked: Option<Arc<TempDir>>,
    pub may_link: bool,
}

/// What to call a recording: a folder with one of these names says nothing, so the one above it is taken.
pub fn name_of(path: &Path) -> String {
    let whole = path.canonicalize().ok().filter(|whole| whole.is_dir());
    let parts = whole.as_deref().unwrap_or(path).iter().rev().map(|part| part.to_string_lossy());
    parts.take(2).find(|part| !["recording", "source", "mav0"].contains(&&**part)).unwrap_or("recording".into()).into()
}

pub fn open(path: &Path, options: &OpenOptions) -> Result<Opened, Finding> {
    let given = options.calibration.as_deref().map(|path| Calibration::read(&Entry::named(path)?)).transpose()?;
    let Gathered { whole, files, unpacked } = gather(Entry::named(path)?)?;
    let mut findings = Vec::new();
    let (first, streams) = match layout::find(&files, &whole)? {
        Found::Cameras(cameras) => (cameras[0], read_cameras(&cameras, &files, &mut findings)?),
        Found::Mcap(parts) => (parts[0], mcap::read(&parts, &mut findings)?),
        Found::Zip(inner) => return Err(OfFiles::NestedZip { whole: &whole, inner: &inner.name }.into()),
    };
    let calibration = match given {
        Some(given) => given,
        None => calibration::search(&files, first)
            .transpose()
            .or(streams.calibration)
            .ok_or_else(|| no_calibration(&whole, first))??,
    };
    let imu = match streams.imu {
        None => read_imu_table(&files, first, &mut findings)?,
        inside => inside,
    };
    let may_link = options.link || unpacked.is_some();
    Ok(Opened { tracks: streams.tracks, imu, calibration, findings, unpacked, may_link })
}

struct Gathered {
    /// What messages call it all.
    whole: String,
    /// A zip's files take the place of the zip.
    files: Vec<Entry>,
    unpacked: Option<Arc<TempDir>>,
}

fn gather(given: Entry) -> Result<Gathered, Finding> {
    let whole = given.name.clone();
    let mut files = match given.kind {
        Kind::Folder => files::list(&given.path, &whole)?,
        Kind::Zip | Kind::Mcap => vec![given],
        _ => return Err(OfFiles::LoneFile { file: &whole }.into()),
    };
    let Found::Zip(zip) = layout::find(&files, &whole)? else { return Ok(Gathered { whole, files, unpacked: None }) };
    let whole = zip.name.clone();
    let unpacked = files::unzip(zip)?;
    files.retain(|file| file.kind != Kind::Zip);
    files.extend(files::list(unpacked.path(), &whole)?);
    Ok(Gathered { whole, files, unpacked: Some(Arc::new(unpacked)) })
}

fn read_cameras(cameras: &[&Entry], files: &[Entry], findings: &mut Vec<Finding>) -> Result<Streams, Finding> {
    let (videos, lists): (Vec<&Entry>, Vec<&Entry>) = cameras.iter().partition(|camera| camera.kind == Kind::Video);
    let stamp_files = layout::stamp_files(files, &videos)?;
    if !videos.is_empty() && stamp_files.iter().all(Option::is_none) {
        findings.push(OfTables::StampsAbsent.into());
    }
    let sources =
        videos.into_iter().zip(stamp_files).chain(lists.into_iter().map(|list| (list, None))).collect::<Vec<_>>();
    let read: Vec<Result<_, Finding>> = sources
        .into_par_iter()
        .map(|(camera, stamps)| {
            let mut findings = Vec::new();
            let track = match camera.kind {
                Kind::Video => read_video(camera, stamps, &mut findings)?,
                _ => index_pictures(camera, files, &mut findings)?,
            };
            Ok((track, findings))
        })
        .collect();
    let (tracks, found): (Vec<Track>, Vec<Vec<Finding>>) = read.into_iter().collect::<Result<_, _>>()?;
    findings.extend(found.concat());
    findings.dedup();
    Ok(Streams { tracks, imu: None, calibration: None })
}

fn read_video(video: &Entry, stamps: Option<&Entry>, findings: &mut Vec<Finding>) -> Result<Track, Finding> {
    let (mut track, has_times) = index_video(video)?;
    match stamps {
        Some(stamps) => {
            let own_hz = rate_hz(&track.stamps_ns);
            track.stamps_ns =
                table::stamps::of_video(Table::open(stamps)?, &video.name, track.stamps_ns.len(), findings)?;
            if has_times && track.stamps_ns.len() > 1 {
                findings.extend(compare_rates([stamps, video], [rate_hz(&track.stamps_ns), own_hz])?);
            }
        }
        // Where a container's times begin depends on its encoder.
        None if has_times => {
            let first_ns = track.stamps_ns[0];
            track.stamps_ns.iter_mut().for_each(|stamp_ns| *stamp_ns -= first_ns);
        }
        None => {
            let files = listed([format!("{}.csv", video.stem())]);
            return Err(OfFiles::Missing { files, need: Sought::Times { video: &video.name } }.into());
        }
    }
    Ok(track)
}

fn compare_rates([stamps, video]: [&Entry; 2], [stamps_hz, video_hz]: [f64; 2]) -> Result<Option<Finding>, Finding> {
    let rates = Mismatch::Rates { file: &stamps.name, stamps_hz, video: &video.name, video_hz };
    match (stamps_hz / video_hz).max(video_hz / stamps_hz) {
        ratio if ratio >= TIMING.wrong_unit_ratio => Err(OfTables::StampsUnit { rates }.into()),
        ratio => Ok((ratio >= TIMING.odd_rate_ratio).then(|| OfTables::StampsRate { rates }.into())),
    }
}

fn read_imu_table(files: &[Entry], camera: &Entry, findings: &mut Vec<Finding>) -> Result<Option<Inertial>, Finding> {
    let tables = layout::imu_tables(files, camera);
    let Some((chosen, others)) = tables.split_first() else { return Ok(None) };
    let rivals: Vec<_> =
        others.iter().filter(|other| layout::distance(camera, other).0 == layout::distance(camera, chosen).0).collect();
    if !rivals.is_empty() {
        let others = listed(rivals.iter().map(|other| &other.name));
        findings.push(OfTables::SeveralImus { used: &chosen.name, others }.into());
    }
    table::imu::read(Table::open(chosen)?, findings).map(Some)
}

fn no_calibration(whole: &str, first: &Entry) -> Finding {
    match first.kind {
        Kind::Mcap => OfCalibration::MissingFromMcap { whole }.into(),
        _ => OfCalibration::Missing { whole }.into(),
    }
}
