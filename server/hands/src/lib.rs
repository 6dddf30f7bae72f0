//! The wearer's two hands. A [`Tracker`] finds and follows every hand during the one pass over the pictures, and
//! decides whose each is; once the head's path is final, [`solve`] gates the wearer's and fits them over the whole clip.

mod body;
mod clip;
mod fit;
mod gating;
mod model;
mod models;
mod nets;
mod output;
mod ownership;
mod pixels;
mod provisional;
pub mod settings;
mod sighting;
mod solution;
mod spline;
mod spool;
pub mod studio;
mod track;
mod window;

pub use clip::Clip;
pub use models::{ModelChoice, Models};
pub use networks::Device;
pub use provisional::Provisional;
pub use solution::{Solution, solve};
pub use track::{Followed, Replay, Sample, Tracker, Trail};
