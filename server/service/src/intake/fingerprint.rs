//! What makes two uploads the same recording.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::Result;
use shared::api::is_litter;

use crate::access::keys::hash;

/// A hash of each file's name, size and CRC-32. A zip lists just those, so a folder and any zip of it agree, and
/// nothing is unpacked. Names count, since swapping two videos' names makes another recording.
pub fn fingerprint(recording: &Path) -> Result<String> {
    let mut files = Vec::new();
    if recording.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) && recording.is_file() {
        let mut zip = zip::ZipArchive::new(BufReader::new(File::open(recording)?))?;
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index)?;
            if entry.is_file() {
                files.push((String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.size(), entry.crc32()));
            }
        }
    } else {
        for entry in walkdir::WalkDir::new(recording) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(recording)?.to_string_lossy().into_owned();
                files.push((name, entry.metadata()?.len(), checksum(entry.path())?));
            }
        }
    }
    files.retain(|(path, ..)| !is_litter(path));
    while strip_common_folder(&mut files) {}
    if let [(only, ..)] = &mut files[..] {
        only.clear();
    }
    files.sort();
    Ok(hash(&serde_json::to_string(&files)?))
}

fn strip_common_folder(files: &mut [(String, u64, u32)]) -> bool {
    let Some((folder, _)) = files.first().and_then(|(path, ..)| path.split_once('/')) else { return false };
    let folder = format!("{folder}/");
    let common = files.iter().all(|(path, ..)| path.starts_with(&folder));
    if common {
        files.iter_mut().for_each(|(path, ..)| path.replace_range(..folder.len(), ""));
    }
    common
}

fn checksum(path: &Path) -> Result<u32> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut hasher = crc32fast::Hasher::new();
    while !file.fill_buf()?.is_empty() {
        hasher.update(file.buffer());
        file.consume(file.buffer().len());
    }
    Ok(hasher.finalize())
}
