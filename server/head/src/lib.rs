//! The head's pose at every frame. A [`Tracker`] follows patches through one pass over the pictures and builds a map
//! from keyframes; when it finishes, the map is adjusted and frozen, every frame is placed in it, and the IMU adds
//! gravity.

mod audit;
mod bundle;
mod calibration;
mod finish;
pub mod inertial;
mod locate;
mod map;
mod pairs;
mod patch;
mod record;
mod search;
mod settings;
#[cfg(test)]
mod testing;
mod tracker;

pub use audit::{Audit, audit_rig};
pub use finish::Solution;
pub use tracker::{Provisional, Tracker};
