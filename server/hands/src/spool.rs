//! Each hand's windows, kept in a scratch file until the fit needs their pixels.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use shared::finding::{Finding, OfModels};
use vision::colour::Encoding;
use vision::image::Image;
use vision::plane::PlaneBuffer;

use crate::window::Window;

/// The file has no name, so it goes with the process however that ends.
pub struct Spool {
    file: File,
    length: AtomicU64,
    folder: PathBuf,
}

#[derive(Clone, Copy, Debug)]
pub struct Spooled {
    pub window: Window,
    offset: u64,
    coloured: bool,
}

impl Spool {
    pub fn new(folder: &Path) -> Result<Self, Finding> {
        let file = tempfile::tempfile_in(folder).map_err(|error| unusable(folder, &error))?;
        Ok(Self { file, length: AtomicU64::new(0), folder: folder.into() })
    }

    pub fn keep(&self, window: Window, image: &Image) -> Result<Spooled, Finding> {
        let planes = std::iter::once(image.luma()).chain(image.chroma().into_iter().flatten());
        let bytes = planes.map(|plane| plane.data).collect::<Vec<_>>().concat();
        let offset = self.length.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        self.file.write_all_at(&bytes, offset).map_err(|error| unusable(&self.folder, &error))?;
        Ok(Spooled { window, offset, coloured: image.chroma().is_some() })
    }

    /// The pixel terms compare codes with codes, so which colours they stand for is not kept.
    pub fn fetch(&self, spooled: &Spooled) -> Result<Image, Finding> {
        let (mut offset, side) = (spooled.offset, spooled.window.side_px);
        let mut plane = |side: usize| -> Result<PlaneBuffer, Finding> {
            let mut plane = PlaneBuffer::new(side, side);
            self.file.read_exact_at(&mut plane.data, offset).map_err(|error| unusable(&self.folder, &error))?;
            offset += plane.data.len() as u64;
            Ok(plane)
        };
        Ok(match spooled.coloured {
            true => Image::new([plane(side)?, plane(side / 2)?, plane(side / 2)?], Encoding::HD_VIDEO),
            false => Image::new(plane(side)?, Encoding::HD_VIDEO),
        })
    }
}

fn unusable(folder: &Path, error: &io::Error) -> Finding {
    OfModels::ScratchUnwritable { folder, cause: error }.finding().of(error)
}
