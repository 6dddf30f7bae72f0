//! Writes and reads the episode folder, whose types and file names are in [`shared::episode`].

mod aside;
mod draft;
pub mod figures;
mod preview;
mod read;
pub mod tables;

use std::fmt::Display;
use std::path::Path;

use shared::finding::Finding;

pub use aside::Aside;
pub use draft::{Contents, Draft};
pub use preview::Preview;
pub use read::Episode;

/// Turns whatever stopped a file from being written into a finding that names the file.
pub trait Writing<T> {
    fn writing(self, path: &Path) -> Result<T, Finding>;
}

impl<T, E: Display> Writing<T> for Result<T, E> {
    fn writing(self, path: &Path) -> Result<T, Finding> {
        self.map_err(|cause| {
            Finding::error(
                "cannot-write",
                format!("{} cannot be written: {cause}.", path.display()),
                "Check that the disk has room and that you may write there.",
            )
        })
    }
}

/// Writes a file, and any folders on the way to it.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Finding> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, bytes)).writing(path)
}

/// Writes JSON that people can read too.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<(), Finding> {
    write_file(path, (serde_json::to_string_pretty(value).writing(path)? + "\n").as_bytes())
}
