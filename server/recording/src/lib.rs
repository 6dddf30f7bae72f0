//! Files as people bring them, read into one checked [`Recording`].

mod assemble;
mod calibration;
mod fault;
mod files;
mod frames;
#[cfg(test)]
mod fuzz;
mod inertial;
mod keep;
mod limits;
mod matching;
mod mcap;
mod open;
mod settings;
mod sizes;
mod streams;
mod summary;
mod table;
mod timeline;
mod tree;
mod video;
mod words;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use shared::finding::Finding;
use shared::rig::Rig;
pub use vision::image::RigFrame;

pub use self::frames::Frames;
pub use self::inertial::ImuSample;
pub use self::open::name_of;
pub use self::summary::lone_calibration;
pub use self::table::{Mark, Row, Table};
pub use self::words::keyword;

#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    /// Takes the place of any calibration in the recording.
    pub calibration: Option<PathBuf>,
    /// Nothing will overwrite the videos, so an episode may hold hard links to them in place of copies.
    pub link: bool,
}

pub struct Recording {
    /// The name of the folder or file.
    pub name: String,
    /// At the size of the pictures.
    pub rig: Rig,
    /// One for each frame of the first camera; rising, and never none.
    pub stamps_ns: Vec<i64>,
    /// In order of time; empty without an IMU.
    pub imu: Vec<ImuSample>,
    /// How far the IMU's stamps may be out where it shares no clock with the cameras; else 0.
    pub imu_clock_doubt_s: f64,
    /// The names of the videos did not say which camera each is, so their pictures have to.
    pub order_is_guess: bool,
    /// Notes and warnings. An error is returned instead of a recording.
    pub findings: Vec<Finding>,
    calibration: calibration::Calibration,
    /// In the rig's order.
    tracks: Vec<Arc<video::Track>>,
    inertial: Option<inertial::Inertial>,
    timeline: timeline::Timeline,
    gpu: Option<video::Gpu>,
    /// Holds a zip's files until the recording and all its streams of frames are dropped.
    unpacked: Option<Arc<tempfile::TempDir>>,
    may_link: bool,
}

impl Recording {
    /// A folder, a zip, an MCAP file, or an episode's folder.
    pub fn open(path: &Path, options: &OpenOptions) -> Result<Self, Finding> {
        Self::assemble(name_of(path), open::open(path, options)?)
    }

    /// The first camera's usual rate.
    pub fn frame_rate_hz(&self) -> f64 {
        timeline::rate_hz(&self.stamps_ns)
    }

    /// The file, folder or topic of each camera.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.tracks.iter().map(|track| track.source.as_str())
    }
}
