//! What a recording's videos or MCAP files hold.

use shared::finding::Finding;

use crate::calibration::Calibration;
use crate::inertial::Inertial;
use crate::video::Track;

pub struct Streams {
    pub tracks: Vec<Track>,
    pub imu: Option<Inertial>,
    /// One that came inside the same file, whose faults matter only if it is used.
    pub calibration: Option<Result<Calibration, Finding>>,
}
