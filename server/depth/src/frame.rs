//! Depth for a whole picture of the middle camera.

use std::sync::OnceLock;

use nalgebra::Vector3;
use rayon::prelude::*;
use shared::finding::{Finding, OfModels};
use shared::lens::Pixel;
use shared::rig::{Camera, Rig};
use vision::image::Image;

use crate::fuse::{RangeMap, measure};
use crate::matcher::Matcher;
use crate::rectify::{Pair, Target};
use crate::settings::{FRAME, RECTIFYING};

/// A rig's pairs, rectified once for any number of frames.
pub struct WholeFrame {
    /// MID's place in the rig.
    pub middle: usize,
    /// MID, at the size of the result.
    pub camera: Camera,
    /// Each with its partner's place in the rig.
    pairs: Vec<(usize, Pair)>,
    rays: OnceLock<Vec<Vector3<f32>>>,
}

impl WholeFrame {
    /// The result is on MID's own grid, or on that grid shrunk to `width_px`.
    pub fn new(rig: &Rig, width_px: Option<u32>) -> Result<Self, Finding> {
        let middle = rig.middle();
        let reference = rig.cameras.get(middle).ok_or_else(no_pair)?;
        let [own_width, own_height] = reference.size_px;
        let width = width_px.map_or(own_width, |width| width.max(FRAME.min_width_px).min(own_width));
        let height = (f64::from(own_height) * f64::from(width) / f64::from(own_width)).round().max(1.0) as u32;
        let camera = reference.resized([width, height]);
        let along = |side: u32, probe: u32| f64::from(side) * f64::from(probe) / f64::from(FRAME.probes - 1) - 0.5;
        let pair = |(partner, other)| {
            let target = Target {
                size: [width as usize, height as usize],
                direction: &|pixel| camera.direction(&pixel),
                probes: (0..FRAME.probes * FRAME.probes)
                    .map(|i| Pixel::new(along(width, i % FRAME.probes), along(height, i / FRAME.probes)))
                    .collect(),
                nearest_m: FRAME.nearest_m,
                pixels: FRAME.rectified_pixels,
            };
            Some((partner, Pair::new([reference, other], &target)?))
        };
        let close =
            |(_, other): &(usize, &Camera)| (other.centre() - reference.centre()).norm() <= FRAME.max_baseline_m;
        let pairs: Vec<_> = rig.cameras.par_iter().enumerate().filter(close).filter_map(pair).collect();
        if pairs.is_empty() { Err(no_pair()) } else { Ok(Self { middle, camera, pairs, rays: OnceLock::new() }) }
    }

    /// The places in the rig of the cameras that MID is matched with.
    pub fn partners(&self) -> impl Iterator<Item = usize> {
        self.pairs.iter().map(|(partner, _)| *partner)
    }

    /// `images` are in the rig's order. A pair that lacks a picture is left out; with none left, all is unknown.
    pub fn measure(&self, images: &[Option<Image>], matcher: &Matcher) -> Result<RangeMap, Finding> {
        let image = |camera: usize| images.get(camera)?.as_ref();
        let pairs: Vec<_> = self
            .pairs
            .iter()
            .filter_map(|(partner, pair)| Some((pair, [image(self.middle)?, image(*partner)?])))
            .collect();
        measure(self.camera.size_px.map(|side| side as usize), &pairs, matcher)
    }

    /// The unit direction of each pixel of the result, in the head's frame; zero outside the lens's field.
    pub fn rays(&self) -> &[Vector3<f32>] {
        self.rays.get_or_init(|| {
            let [width, height] = self.camera.size_px;
            let pixels =
                (0..width * height).map(|index| Pixel::new(f64::from(index % width), f64::from(index / width)));
            pixels.map(|pixel| self.camera.direction(&pixel).unwrap_or_default().cast()).collect()
        })
    }
}

fn no_pair() -> Finding {
    let [min_mm, max_mm] = [RECTIFYING.min_baseline_m, FRAME.max_baseline_m].map(|baseline_m| baseline_m * 1e3);
    OfModels::NoStereoPair { min_mm, max_mm }.finding()
}
