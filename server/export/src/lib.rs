//! Episodes in the formats that teams train with.

mod about;
mod colmap;
mod csv;
mod fields;
mod gltf;
mod lens;
mod lerobot;
mod mcap;
mod mp4;
mod npz;
mod plan;
mod settings;
mod take;
mod tum;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use episode::Aside;
use shared::api::ExportFormat;
use shared::finding::{Finding, OfEpisodes, Writing};
use shared::progress::{Meter, Progress};

use plan::Part;
use take::Take;

pub struct Request {
    pub episodes: Vec<PathBuf>,
    pub format: ExportFormat,
    /// A file if it ends in the format's extension, else a folder. It must not be there yet, or be empty.
    pub out: PathBuf,
    /// For episodes whose review names no task.
    pub task: Option<String>,
    /// The camera that `mp4` shows; without it, the middle one.
    pub camera: Option<usize>,
}

pub struct Exported {
    pub clips: usize,
    pub frames: usize,
    /// What was left out or split, and why.
    pub notes: Vec<Finding>,
}

/// Works on one clip at a time, so memory does not grow with their number. Setting `stop` ends it early,
/// and like any failure leaves nothing behind.
pub fn export(request: &Request, report: &(dyn Fn(Progress) + Sync), stop: &AtomicBool) -> Result<Exported, Finding> {
    let (parts, notes) = plan::parts(request)?;
    let one_file = is_one_file(request, &parts)?;
    let aside = Aside::new(&request.out)?;
    let frames = parts.iter().map(|part| part.frames.len()).sum();
    let meter = Meter::new(report, stop, OfEpisodes::ExportStopped.into());
    let takes = parts.iter().scan(0, |done, part| {
        let before = std::mem::replace(done, *done + part.frames.len());
        Some(Take::open(part, &meter, before, frames))
    });
    if !one_file {
        std::fs::create_dir(aside.path()).writing(&request.out)?;
    }
    let each = |write: &dyn Fn(&Take, &Path) -> Result<(), Finding>| {
        takes.clone().try_for_each(|take| {
            let take = take?;
            let path = match extension(request.format).filter(|_| request.format != ExportFormat::Tum) {
                Some(extension) if !one_file => aside.path().join(format!("{}.{extension}", take.part.stem)),
                _ if parts.len() == 1 => aside.path().into(),
                _ => aside.path().join(&take.part.stem),
            };
            write(&take, &path).and_then(|()| take.advance(take.part.frames.end))
        })
    };
    match request.format {
        ExportFormat::Lerobot => lerobot::write(&parts, takes.clone(), aside.path()),
        ExportFormat::Mcap => each(&mcap::write),
        ExportFormat::Gltf => each(&gltf::write),
        ExportFormat::Npz => each(&npz::write),
        ExportFormat::Colmap => each(&colmap::write),
        ExportFormat::Tum if one_file => each(&tum::write_head),
        ExportFormat::Tum => each(&tum::write),
        ExportFormat::Csv => each(&csv::write),
        ExportFormat::Mp4 => each(&|take, path| mp4::write(take, request.camera, path)),
    }?;
    aside.commit()?;
    Ok(Exported { clips: parts.len(), frames, notes })
}

/// Of the formats that can hold a clip in one file.
fn extension(format: ExportFormat) -> Option<&'static str> {
    match format {
        ExportFormat::Lerobot | ExportFormat::Colmap => None,
        ExportFormat::Mcap => Some("mcap"),
        ExportFormat::Gltf => Some("glb"),
        ExportFormat::Npz => Some("npz"),
        ExportFormat::Tum => Some("tum"),
        ExportFormat::Csv => Some("csv"),
        ExportFormat::Mp4 => Some("mp4"),
    }
}

/// Whether the place names a file, and not a folder; an error if the export cannot go there.
fn is_one_file(Request { format, out, .. }: &Request, parts: &[Part]) -> Result<bool, Finding> {
    let is_empty_folder = out.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    if out.exists() && !is_empty_folder {
        return Err(OfEpisodes::ExportPlaceTaken { path: out }.into());
    }
    let named = extension(*format).zip(out.extension()).is_some_and(|(own, given)| given.eq_ignore_ascii_case(own));
    if named && !is_empty_folder && parts.len() > 1 {
        return Err(OfEpisodes::SeveralClips { path: out, clips: parts.len() }.into());
    }
    Ok(named && !is_empty_folder)
}
