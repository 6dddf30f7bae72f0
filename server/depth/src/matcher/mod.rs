//! From a rectified pair to a shift and a confidence for each pixel.

mod bytes;
mod census;
mod network;
mod paths;
mod refine;
mod winners;

use std::ops::Range;
use std::path::Path;

use networks::Device;
use rayon::prelude::*;
use shared::finding::Finding;
use vision::image::Image;

use crate::field::Field;
use crate::rectify::Pair;

/// Rows are matched in bands of about this many, which keeps each band's costs in the cache.
const BAND_ROWS: usize = 160;
/// Rows that a band sees beyond its own, above and below.
const OVERLAP_ROWS: usize = 10;

/// What finds a pair's correspondences.
#[derive(Default)]
pub enum Matcher {
    /// Semi-global matching, refined to a fraction of a pixel.
    #[default]
    BuiltIn,
    Network(Box<network::StereoNetwork>),
}

/// On the reference's rectified picture.
pub(crate) struct Matches {
    /// NaN where unknown.
    pub shift: Field,
    /// 0 to 1.
    pub confidence: Field,
}

impl Matcher {
    /// The FoundationStereo or Fast-FoundationStereo export at `model`; without one, the built-in matcher.
    pub fn new(model: Option<&Path>, device: Device) -> Result<Self, Finding> {
        model.map_or(Ok(Self::BuiltIn), |path| Ok(Self::Network(network::StereoNetwork::load(path, device)?.into())))
    }

    pub(crate) fn run(&self, pair: &Pair, images: [&Image; 2]) -> Result<Matches, Finding> {
        match self {
            Self::BuiltIn => Ok(match_in_bands(pair, images)),
            Self::Network(network) => network.run(pair, images),
        }
    }
}

fn match_in_bands(pair: &Pair, images: [&Image; 2]) -> Matches {
    let [width, height] = pair.warps[0].size();
    let mut all = Matches { shift: Field::unknown(width, height), confidence: Field::unknown(width, height) };
    let rows = height.div_ceil(height.div_ceil(BAND_ROWS));
    let [shifts, confidences] =
        [&mut all.shift, &mut all.confidence].map(|field| field.values_mut().par_chunks_mut(rows * width));
    shifts.zip(confidences).enumerate().for_each(|(band, (shift, confidence))| {
        let seen = (band * rows).saturating_sub(OVERLAP_ROWS)..height.min((band + 1) * rows + OVERLAP_ROWS);
        let own = (band * rows - seen.start) * width;
        let matches = match_band(pair, images, seen);
        shift.copy_from_slice(&matches.shift.values()[own..][..shift.len()]);
        confidence.copy_from_slice(&matches.confidence.values()[own..][..shift.len()]);
    });
    all
}

fn match_band(pair: &Pair, images: [&Image; 2], rows: Range<usize>) -> Matches {
    let pictures = [0, 1].map(|side| Field::warped(images[side], &pair.warps[side], pair.levels[side], rows.clone()));
    let rough = paths::best_shifts(&pictures, pair.shifts);
    refine::refined(&pictures, rough)
}
