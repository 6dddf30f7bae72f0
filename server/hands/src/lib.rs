//! The wearer's two hands, once the head's path is final. [`track`] finds and follows every hand in a second pass over
//! the pictures, [`assign`] decides whose each is, and [`solve`] fits the wearer's and gives every frame.

mod body;
mod clip;
mod fit;
pub mod joints;
pub mod model;
mod models;
pub mod nets;
mod observation;
mod output;
mod ownership;
mod reach;
pub mod settings;
mod spline;
mod track;
mod tracking;
pub mod window;

pub use clip::{Clip, Progress};
pub use models::{ModelChoice, Models};
pub use networks::Device;
pub use observation::{Landmark, Observation, View};
pub use output::{Solution, solve};
pub use ownership::assign;
use shared::finding::Finding;
pub use track::Track;
pub use tracking::{Footage, Frames, in_memory, track};

/// The whole stage.
pub fn reconstruct(clip: Clip, footage: &Footage, progress: &Progress) -> Result<Solution, Finding> {
    /// Its usual part of the stage's time.
    const TRACKING: f32 = 0.85;
    let tracks = track(clip, footage, &|share| progress(share * TRACKING))?;
    solve(clip, &assign(clip, tracks), &|share| progress(TRACKING + share * (1.0 - TRACKING)))
}
