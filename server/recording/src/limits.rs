//! What is refused for its size. An hour of three 2 MP cameras at 60 Hz is 30 GB and 216,000 frames a camera.

use std::fmt::Display;

use shared::finding::{Counted, Finding, OfFiles};

pub struct Limits {
    pub unpacked_bytes: u64,
    /// Video does not compress and tables shrink about fivefold, so a zip that swells more is no recording.
    pub unpacked_ratio: u64,
    /// Enough for an hour of eight cameras with a file for each picture.
    pub files: usize,
    pub folder_depth: usize,
    pub cameras: usize,
    /// Videos or topics with pictures, used or not.
    pub streams: usize,
    pub side_px: u32,
    pub length_h: i64,
    pub frames: usize,
    /// Ten hours at 1 kHz.
    pub imu_samples: usize,
    pub table_bytes: u64,
    pub calibration_bytes: u64,
    /// One compressed picture or one chunk of an MCAP file: each is held in memory whole.
    pub block_bytes: u64,
    /// In one MCAP file: far more than any rig has, and each one is compared with the others.
    pub topics: usize,
    /// No message that we read has a longer list, and lists cost far more here than in the file.
    pub list_items: usize,
    pub nested_messages: usize,
    /// Any zip may unpack to this much, whatever its own size.
    pub always_unpacked_bytes: u64,
    /// How far a search goes: for the calibration, the IMU's table, and a frame that is cheap to decode.
    pub documents_opened: usize,
    pub tables_opened: usize,
    pub frames_weighed: usize,
}

pub const LIMITS: Limits = Limits {
    unpacked_bytes: 500_000_000_000,
    unpacked_ratio: 50,
    files: 2_000_000,
    folder_depth: 16,
    cameras: 8,
    streams: 32,
    side_px: 8192,
    length_h: 10,
    frames: 5_000_000,
    imu_samples: 36_000_000,
    table_bytes: 4_000_000_000,
    calibration_bytes: 4_000_000,
    block_bytes: 500_000_000,
    topics: 2000,
    list_items: 1 << 12,
    nested_messages: 16,
    always_unpacked_bytes: 100_000_000,
    documents_opened: 64,
    tables_opened: 32,
    frames_weighed: 1000,
};

impl Limits {
    pub const fn length_ns(&self) -> i64 {
        self.length_h * 3_600_000_000_000
    }
}

/// Refuses an `amount` that is over its `limit`.
pub fn within<T: PartialOrd + Display>(file: &str, amount: T, limit: T, what: Counted) -> Result<(), Finding> {
    if amount <= limit { Ok(()) } else { Err(OfFiles::OverLimit { file, what, amount: &amount, limit: &limit }.into()) }
}
