//! Files as people bring them, read into one checked [`Recording`].

mod folder;
mod video;

use std::ops::Range;
use std::path::{Path, PathBuf};

use nalgebra::Vector3;
use rayon::prelude::*;
use shared::finding::Finding;
use shared::rig::Rig;
pub use vision::image::RigFrame;

/// In the head's frame, on the first camera's clock as far as the calibration knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImuSample {
    pub stamp_ns: i64,
    pub gyro_rad_s: Vector3<f64>,
    pub accel_m_s2: Vector3<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    /// Takes the place of any calibration in the recording.
    pub calibration: Option<PathBuf>,
}

pub struct Recording {
    /// The name of the folder or file.
    pub name: String,
    /// At the size of the pictures.
    pub rig: Rig,
    /// One for each frame of the first camera; rising.
    pub stamps_ns: Vec<i64>,
    /// In order of time; empty without an IMU.
    pub imu: Vec<ImuSample>,
    /// Notes and warnings. An error is returned instead of a recording.
    pub findings: Vec<Finding>,
    videos: Vec<PathBuf>,
}

impl Recording {
    pub fn open(path: &Path, options: &OpenOptions) -> Result<Self, Finding> {
        folder::open(path, options)
    }

    /// The first camera's usual rate.
    pub fn frame_rate_hz(&self) -> f64 {
        let steps = self.stamps_ns.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
        vision::statistics::median(steps).map_or(1.0, |step_ns| 1e9 / step_ns)
    }

    /// Decodes a range of frames, the cameras side by side on the current rayon pool.
    pub fn frames(&self, range: Range<usize>) -> Result<Frames, Finding> {
        let decoders =
            self.videos.iter().map(|path| video::Decoder::open(path, range.start)).collect::<Result<_, _>>()?;
        let stamps: Vec<_> = self.stamps_ns.iter().copied().enumerate().take(range.end).skip(range.start).collect();
        Ok(Frames { decoders, stamps: stamps.into_iter() })
    }
}

pub struct Frames {
    decoders: Vec<video::Decoder>,
    stamps: std::vec::IntoIter<(usize, i64)>,
}

impl Iterator for Frames {
    type Item = Result<RigFrame, Finding>;

    fn next(&mut self) -> Option<Self::Item> {
        let (index, stamp_ns) = self.stamps.next()?;
        let images: Result<_, _> = self.decoders.par_iter_mut().map(|decoder| decoder.next().map(Some)).collect();
        Some(images.map(|images| RigFrame { index, stamp_ns, images }))
    }
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Finding {
    Finding::error("unreadable", format!("{} cannot be read: {cause}.", path.display()), "Copy it from the rig again.")
}
