//! Files that were chosen, sorted into a recording.

use shared::api::UNNAMED;
use web_sys::File;

#[derive(Clone)]
pub struct Picked {
    pub path: String,
    pub file: File,
}

pub struct Recording {
    pub name: String,
    /// With their paths inside the recording.
    pub files: Vec<Picked>,
    /// Their places among all that were chosen.
    pub indices: Vec<usize>,
}

impl Recording {
    pub fn title(&self) -> String {
        if self.name.is_empty() { UNNAMED.into() } else { self.name.clone() }
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|picked| picked.file.size() as u64).sum()
    }
}
