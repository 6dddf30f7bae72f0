//! The wearer's two hands: finding, following, ownership, gating and the whole-clip fit.

mod body;
mod fit;
mod gating;
mod model;
mod nets;
mod ownership;
mod pixels;
mod provisional;
pub mod settings;
mod sighting;
mod solution;
mod spline;
mod spool;
mod track;
mod window;

use std::path::PathBuf;

use nalgebra::Point3;
use networks::Device;
pub use provisional::Provisional;
use shared::finding::Finding;
use shared::hand::HandModel;
use shared::rig::Camera;
pub use solution::solve;
pub use track::{Clip, Followed, Replay, Tracker, Trail};
use vision::image::Image;

/// What takes the place of the built-in models, and where the networks run.
#[derive(Clone, Debug, Default)]
pub struct ModelChoice {
    pub stereo: Option<PathBuf>,
    pub device: Device,
}

pub struct Models {
    palms: nets::PalmDetector,
    landmarks: nets::Landmarker,
    matcher: depth::Matcher,
    pub hand: HandModel,
}

impl Models {
    pub fn load(choice: &ModelChoice) -> Result<Self, Finding> {
        Ok(Self {
            palms: nets::PalmDetector::load(choice.device)?,
            landmarks: nets::Landmarker::load(choice.device)?,
            matcher: depth::Matcher::new(choice.stereo.as_deref(), choice.device)?,
            hand: model::built_in(),
        })
    }
}

fn surface_around(
    views: &[(&Camera, &Image)],
    centre: Point3<f64>,
    radius_m: f64,
    matcher: &depth::Matcher,
) -> Result<Vec<Point3<f64>>, Finding> {
    Ok(depth::around(views, centre, radius_m, matcher)?.iter().map(|point| point.position.cast()).collect())
}
