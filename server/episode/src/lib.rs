//! Writes and reads the episode folder, whose types and file names are in [`shared::episode`].

mod aside;
mod draft;
pub mod figures;
mod preview;
mod read;
pub mod tables;

use std::path::Path;

use shared::finding::{Finding, Writing};

pub use aside::Aside;
pub use draft::{Contents, Draft};
pub use preview::Preview;
pub use read::Episode;

/// Writes a file, and any folders on the way to it.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Finding> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, bytes)).writing(path)
}

/// Writes JSON that people can read too.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<(), Finding> {
    write_file(path, (serde_json::to_string_pretty(value).writing(path)? + "\n").as_bytes())
}
