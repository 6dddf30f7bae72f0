//! Every file under a folder that could be part of a recording.

use std::path::Path;

use shared::episode::files::{MANIFEST, SOURCE};
use shared::finding::{Counted, Finding};

use super::{Entry, Kind, is_never_read};
use crate::fault;
use crate::limits::{LIMITS, within};

/// In order of name. `whole` is what messages call the folder.
pub fn list(folder: &Path, whole: &str) -> Result<Vec<Entry>, Finding> {
    let mut found = Vec::new();
    let mut sources = Vec::new();
    let mut seen = 0;
    let mut waiting = vec![(folder.to_owned(), String::new())];
    waiting.retain(|_| !folder.ends_with("truth"));
    while let Some((folder, prefix)) = waiting.pop() {
        within(whole, prefix.matches('/').count(), LIMITS.folder_depth, Counted::LevelsOfFolders)?;
        // An episode's own video and tables are results, not input.
        if folder.join(MANIFEST).is_file() && folder.join(SOURCE).is_dir() {
            sources.push(format!("{prefix}{SOURCE}/"));
            waiting.push((folder.join(SOURCE), format!("{prefix}{SOURCE}/")));
            continue;
        }
        let unreadable = |error| fault::unreadable(&format!("{whole}/{prefix}"), error);
        for item in folder.read_dir().map_err(unreadable)? {
            seen += 1;
            within(whole, seen, LIMITS.files, Counted::Files)?;
            let item = item.map_err(unreadable)?;
            let base = item.file_name().to_string_lossy().into_owned();
            let path = item.path();
            let file_type = item.file_type().map_err(unreadable)?;
            if is_never_read(&base) {
                continue;
            }
            if file_type.is_dir() || (file_type.is_symlink() && path.is_dir()) {
                waiting.push((path, format!("{prefix}{base}/")));
            } else if let Some(kind) = Kind::by_extension(&path) {
                found.push(Entry { path, name: format!("{prefix}{base}"), kind });
            }
        }
    }
    // An episode that was written into its recording's folder is not part of that recording.
    let is_own = |entry: &Entry| !sources.iter().any(|source| entry.name.starts_with(source));
    if found.iter().any(|entry| is_own(entry) && !matches!(entry.kind, Kind::Table | Kind::Document)) {
        found.retain(is_own);
    }
    found.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}
