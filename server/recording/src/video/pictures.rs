//! A camera with a file for each picture, as in EuRoC and TUM-VI: `data.csv` beside `data/`.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use shared::finding::{Counted, Damage, Finding, OfFiles, Sought, listed};

use super::{Codec, Fetch, Listed, Store, Track};
use crate::fault;
use crate::files::{Entry, Kind};
use crate::limits::{LIMITS, within};
use crate::table::{Table, stamps};

struct Files(Vec<PathBuf>);

impl Store for Files {
    fn reader(self: Arc<Self>) -> Fetch {
        Box::new(move |slot| -> io::Result<Vec<u8>> { std::fs::read(&self.0[slot]) })
    }
}

/// A name in `list` counts only if it is one of `files` in the list's own `data` folder, so none leads elsewhere.
pub fn index_pictures(list: &Entry, files: &[Entry], findings: &mut Vec<Finding>) -> Result<Track, Finding> {
    let inside =
        files.iter().filter(|file| file.kind == Kind::Picture && file.folder().eq_ignore_ascii_case(list.stem()));
    let inside: BTreeMap<&str, &Entry> = inside.map(|file| (file.base(), file)).collect();
    let mut rows = stamps::read(Table::open(list)?, &[], findings)?;
    for row in rows.iter_mut().filter(|row| row.picture.is_empty()) {
        row.picture = format!("{}.png", row.stamp_ns);
    }
    rows.sort_by_key(|row| row.stamp_ns);
    rows.dedup_by(|a, b| a.picture == b.picture);
    let mut paths = Vec::new();
    for row in &rows {
        let name = row.picture.strip_prefix("data/").unwrap_or(&row.picture);
        let picture = inside.get(name).ok_or_else(|| absent(list, name))?;
        within(&picture.name, picture.length()?, LIMITS.block_bytes, Counted::Bytes)?;
        paths.push(picture.path.clone());
    }
    let source = list.stem().to_owned();
    let first = paths.first().map(std::fs::read).transpose().map_err(|error| fault::unreadable(&source, error))?;
    let codec = Codec::of_picture(&first.unwrap_or_default())
        .ok_or_else(|| fault::unreadable(&source, Damage::PictureFormat))?;
    let listed: Vec<Listed> =
        (0..paths.len()).map(|slot| Listed { slot, is_key: true, order: Some(slot as i64) }).collect();
    Track::new(source, codec, Arc::new(Files(paths)), &listed, |packet| rows[packet.slot].stamp_ns)
}

fn absent(list: &Entry, name: &str) -> Finding {
    if !name.contains(['/', '\\']) {
        let files = listed([format!("{}/{name}", list.stem())]);
        return OfFiles::Missing { files, need: Sought::Listed { list: &list.name } }.into();
    }
    OfFiles::OutsideFolder { list: &list.name, path: name, folder: list.stem() }.into()
}
