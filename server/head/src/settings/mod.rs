//! Every threshold, with its unit and its reason.

mod checking;
mod inertial;
mod pictures;
mod solving;
mod tracking;

pub use checking::{AUDIT, CALIBRATION, DOUBT};
pub use inertial::{COMPARING, INERTIAL};
pub use pictures::{MATCHING, PATCHES, SEARCH};
pub use solving::SOLVING;
pub use tracking::{FITTING, FOLLOWING, KEYFRAMES, RELOCALISATION};
