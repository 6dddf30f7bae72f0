//! Depth for a whole picture of the middle camera.

use shared::finding::Finding;
use shared::rig::{Camera, Rig};
use vision::image::Image;

use crate::fuse::{RangeMap, measure};
use crate::matcher::Matcher;
use crate::rectify::{Pair, Target};

/// A rig's pairs, rectified once for any number of frames.
pub struct WholeFrame {
    /// MID's place in the rig.
    pub middle: usize,
    /// MID, at the size of the result.
    pub camera: Camera,
    /// Each with its partner's place in the rig.
    pairs: Vec<(usize, Pair)>,
}

impl WholeFrame {
    pub fn new(rig: &Rig) -> Self {
        let middle = rig.middle();
        let camera = rig.cameras[middle].clone();
        let target = Target {
            size: camera.size_px.map(|side| side as usize),
            direction: &|pixel| camera.direction(&pixel),
            nearest_m: 0.16,
            px_per_rad: 283.0,
            most_pixels: 1e7,
            round: false,
        };
        let pair = |(partner, _)| Some((partner, Pair::new([&rig.cameras[middle], &rig.cameras[partner]], &target)?));
        let pairs = rig.neighbours(middle).into_iter().filter_map(pair).collect();
        Self { middle, camera, pairs }
    }

    /// `images` are in the rig's order.
    pub fn measure(&self, images: &[Option<Image>], matcher: &Matcher) -> Result<RangeMap, Finding> {
        let image = |camera: usize| images.get(camera)?.as_ref();
        let pairs: Vec<_> = self
            .pairs
            .iter()
            .filter_map(|(partner, pair)| Some((pair, [image(self.middle)?, image(*partner)?])))
            .collect();
        measure(self.camera.size_px.map(|side| side as usize), &pairs, matcher)
    }
}
