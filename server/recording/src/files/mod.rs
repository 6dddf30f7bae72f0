//! The files that were brought, and which of them make up the recording.

pub mod layout;
mod listing;
mod unzip;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use shared::finding::{Counted, Damage, Finding, OfFiles, Sought, listed};

pub use self::listing::list;
pub use self::unzip::unzip;
use crate::{fault, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Folder,
    Zip,
    Mcap,
    Video,
    Picture,
    Table,
    /// YAML or JSON.
    Document,
}

impl Kind {
    fn by_extension(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "zip" => Self::Zip,
            "mcap" => Self::Mcap,
            "mp4" | "mov" | "m4v" | "mkv" | "webm" | "avi" | "nut" => Self::Video,
            "h264" | "264" | "h265" | "265" | "hevc" => Self::Video,
            "png" | "jpg" | "jpeg" => Self::Picture,
            "csv" | "tsv" | "txt" => Self::Table,
            // Only so as to be refused by name, and not overlooked.
            "xlsx" | "xls" | "ods" | "numbers" => Self::Table,
            "yaml" | "yml" | "json" => Self::Document,
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: PathBuf,
    /// Its path inside what was brought. Messages name it so, and never by where a server keeps it.
    pub name: String,
    pub kind: Kind,
}

impl Entry {
    /// A file or folder that was named outright, so that it need not have an extension.
    pub fn named(path: &Path) -> Result<Self, Finding> {
        let whole = path.canonicalize().map_err(|error| refusal(&path.display().to_string(), &error))?;
        let name = path.file_name().or(whole.file_name()).unwrap_or_default().to_string_lossy().into_owned();
        let mut entry = Self { path: whole, name, kind: Kind::Folder };
        if !entry.path.is_dir() {
            let mut start = [0; 5];
            entry.kind = match entry.open()?.0.read_exact_at(&mut start, 0).map(|()| &start) {
                Ok([b'P', b'K', 3, 4, _]) => Kind::Zip,
                Ok(b"\x89MCAP") => Kind::Mcap,
                _ => Kind::by_extension(path).filter(|&kind| kind != Kind::Table).unwrap_or(Kind::Document),
            };
        }
        Ok(entry)
    }

    /// The folder part of its name; empty at the top.
    pub fn folder(&self) -> &str {
        folder_of(&self.name)
    }

    /// Its name less the folder.
    pub fn base(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    /// Its name less the extension.
    pub fn stem(&self) -> &str {
        self.name.rsplit_once('.').map_or(&self.name, |(stem, _)| stem)
    }

    /// Its length in bytes, which is not zero.
    pub fn length(&self) -> Result<u64, Finding> {
        let about = self.path.metadata().map_err(|error| refusal(&self.name, &error))?;
        match about.len() {
            _ if !about.is_file() => Err(fault::unreadable(&self.name, Damage::NotOrdinary)),
            0 => Err(OfFiles::Empty { file: &self.name }.into()),
            length => Ok(length),
        }
    }

    /// The open file and its length.
    pub fn open(&self) -> Result<(File, u64), Finding> {
        let length = self.length()?;
        Ok((File::open(&self.path).map_err(|error| refusal(&self.name, &error))?, length))
    }

    /// Its text, as UTF-8.
    pub fn text(&self, limit_bytes: u64) -> Result<impl Read + use<>, Finding> {
        let (file, length) = self.open()?;
        limits::within(&self.name, length, limit_bytes, Counted::Bytes)?;
        Ok(DecodeReaderBytesBuilder::new().strip_bom(true).build(file))
    }
}

pub fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn refusal(name: &str, error: &std::io::Error) -> Finding {
    match error.kind() {
        ErrorKind::NotFound => OfFiles::Missing { files: listed([name]), need: Sought::Named }.into(),
        _ => fault::unreadable(name, error),
    }
}

/// Hidden files, what a Mac adds to a zip, and the reference that a result is scored against.
fn is_never_read(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX" || name.eq_ignore_ascii_case("truth")
}
