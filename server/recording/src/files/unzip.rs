//! A zip, unpacked into a temporary folder. Only plain files are ever made there.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use shared::finding::{Counted, Cut, Damage, Finding, OfFiles, Target};
use tempfile::TempDir;
use zip::ZipArchive;
use zip::result::ZipError;

use super::{Entry, Kind, is_never_read};
use crate::fault;
use crate::limits::{LIMITS, within};

/// The index, path and size of a file in the zip.
type Wanted = (usize, PathBuf, u64);

pub fn unzip(zip: &Entry) -> Result<TempDir, Finding> {
    let (file, length) = zip.open()?;
    let archive = ZipArchive::new(BufReader::new(file)).map_err(|error| match error {
        ZipError::InvalidArchive(_) => OfFiles::Truncated { file: &zip.name, sign: Cut::NoZipList }.finding(),
        other => fault::unreadable(&zip.name, other),
    })?;
    let wanted = wanted(zip, &archive)?;
    let total_bytes = wanted.iter().fold(0u64, |sum, (.., size)| sum.saturating_add(*size));
    let allowed_bytes =
        length.saturating_mul(LIMITS.unpacked_ratio).clamp(LIMITS.always_unpacked_bytes, LIMITS.unpacked_bytes);
    within(&zip.name, total_bytes, allowed_bytes, Counted::UnpackedBytes)?;

    let no_room = |error| fault::unwritable(Target::TemporaryFolder, error);
    let folder = tempfile::Builder::new().prefix("megovista-").tempdir().map_err(no_room)?;
    let listing = archive.metadata();
    let unpack_one = |(index, path, size): &Wanted| {
        // SAFETY: the listing is this same file's.
        let mut own = unsafe { ZipArchive::unsafe_new_with_metadata(BufReader::new(zip.open()?.0), listing.clone()) };
        let name = format!("{} in {}", path.display(), zip.name);
        let item = own.by_index(*index).map_err(|error| fault::unreadable(&name, error))?;
        unpack(item, *size, &name, &folder.path().join(path))
    };
    wanted.par_iter().with_max_len(1).find_map_first(|one| unpack_one(one).err()).map_or(Ok(folder), Err)
}

fn wanted(zip: &Entry, archive: &ZipArchive<BufReader<File>>) -> Result<Vec<Wanted>, Finding> {
    within(&zip.name, archive.len(), LIMITS.files, Counted::Files)?;
    let mut wanted = Vec::new();
    for index in 0..archive.len() {
        let item = archive.by_index_data(index).map_err(|error| fault::unreadable(&zip.name, error))?;
        let path = item.enclosed_name().ok_or_else(|| {
            OfFiles::OutsideZip { zip: &zip.name, path: &String::from_utf8_lossy(item.name_raw()) }.finding()
        })?;
        within(&zip.name, path.iter().count().saturating_sub(1), LIMITS.folder_depth, Counted::LevelsOfFolders)?;
        let hidden = path.iter().any(|part| is_never_read(&part.to_string_lossy()));
        if item.is_file() && !hidden && Kind::by_extension(&path).is_some() {
            wanted.push((index, path, item.size()));
        }
    }
    Ok(wanted)
}

fn unpack(item: impl Read, stated_bytes: u64, name: &str, to: &Path) -> Result<(), Finding> {
    let unwritable = |error| fault::unwritable(Target::TemporaryCopy { file: name }, error);
    std::fs::create_dir_all(to.parent().unwrap_or(to)).map_err(unwritable)?;
    let mut file = File::create_new(to).map_err(unwritable)?;
    // One byte more reaches the end, where the checksum is tested, and shows up a false size.
    let mut from = BufReader::with_capacity(1 << 18, item.take(stated_bytes + 1));
    loop {
        let bytes = from.fill_buf().map_err(|error| fault::unreadable(name, error))?;
        let count = bytes.len();
        if count == 0 {
            break;
        }
        file.write_all(bytes).map_err(unwritable)?;
        from.consume(count);
    }
    match from.get_ref().limit() {
        1 => Ok(()),
        _ => Err(fault::unreadable(name, Damage::FalseSize)),
    }
}
