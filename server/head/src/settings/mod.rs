//! Every threshold, with its unit and its reason.

mod checking;
mod pictures;
mod tracking;

pub use checking::{AUDIT, CALIBRATION, DOUBT, INERTIAL};
pub use pictures::{MATCHING, PATCHES, SEARCH};
pub use tracking::{FITTING, FOLLOWING, KEYFRAMES, RECALL};
