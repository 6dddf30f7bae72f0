//! From a rectified pair to a shift and a confidence for each pixel.

mod bands;
mod bytes;
mod census;
mod network;
mod paths;
mod refine;
mod surface;
mod winners;

use std::path::Path;

use networks::Device;
use shared::finding::Finding;
use vision::image::Image;

use crate::field::Field;
use crate::rectify::Pair;

/// What finds a pair's correspondences. The default is the built-in matcher.
#[derive(Default)]
pub struct Matcher(Option<network::StereoNetwork>);

/// On the reference's rectified picture.
pub(crate) struct Matches {
    /// NaN where unknown.
    pub shift: Field,
    /// Up to 1.
    pub confidence: Field,
}

impl Matches {
    fn unknown([width, height]: [usize; 2]) -> Self {
        Self { shift: Field::unknown(width, height), confidence: Field::unknown(width, height) }
    }
}

impl Matcher {
    /// The FoundationStereo or Fast-FoundationStereo export at `model`; without one, the built-in matcher.
    pub fn new(model: Option<&Path>, device: Device) -> Result<Self, Finding> {
        model.map(|path| network::StereoNetwork::load(path, device)).transpose().map(Self)
    }

    pub(crate) fn run(&self, pair: &Pair, images: [&Image; 2]) -> Result<Matches, Finding> {
        self.0.as_ref().map_or_else(|| Ok(bands::run(pair, images)), |network| network.run(pair, images))
    }
}
