//! The episode: a self-contained folder that holds one recording's result.

pub mod files;
mod frame;
mod manifest;
mod map;
mod numbering;
mod overview;
mod piece;
mod report;
mod review;
mod upright;

pub use frame::{Frame, Gate, HandSample, HeadSample, OtherHand, State};
pub use manifest::{FORMAT_VERSION, HandIdentity, Manifest, ReviewLayout, Tile};
pub use map::{MapObservation, MapPoint};
pub use overview::{Lane, Overview, Place, Span};
pub use report::{CalibrationFit, Doubt, HandReport, HeadReport, Report, Verdict};
pub use review::Review;
