//! Binary descriptors, for matching without a predicted pose. They are read on the plane that touches the sphere of
//! directions, so a corner looks the same at the rim as in the middle, and through any lens.

use std::sync::LazyLock;

use nalgebra::{Matrix2, Vector3};
use rand::prelude::*;
use shared::lens::Pixel;
use shared::rig::Camera;
use vision::image::Image;
use vision::tangent::tangent_basis;

use super::grid::{AREA, Grid, OFFSETS, SIDE, grid_of, moments};
use super::{Footprint, detect, finest_level, vectorised};
use crate::settings::MATCHING;

#[derive(Clone, Copy, Debug)]
pub struct Descriptor([u64; 4]);

/// The pairs of samples that the bits compare; drawn towards the middle, which a change of view disturbs least.
static PAIRS: LazyLock<[[u8; 2]; AREA]> = LazyLock::new(|| {
    let mut random = SmallRng::seed_from_u64(1);
    let mut coordinate = || random.random_range(0..=SIDE as u8 / 2) + random.random_range(0..SIDE as u8 / 2);
    std::array::from_fn(|_| [0; 2].map(|_| coordinate() * SIDE as u8 + coordinate()))
});

impl Descriptor {
    /// Of the corner at `pixel`, whose direction in the camera's frame is `bearing`.
    pub fn at(camera: &Camera, image: &Image, pixel: &Pixel, bearing: &Vector3<f64>) -> Option<Self> {
        let step_rad = MATCHING.sample_rad.max(MATCHING.min_sample_px / camera.lens.px_per_rad());
        let linear = (camera.lens.project_with_jacobian(bearing)?.1 * tangent_basis(bearing) * step_rad).cast::<f32>();
        let turned = vectorised(
            #[inline(always)]
            || {
                let [right, down] = brighter_side(&Footprint::affine(pixel, linear).sample(image)?);
                Footprint::affine(pixel, linear * Matrix2::new(right, -down, down, right)).sample(image)
            },
        )?;
        let mut words = [0; 4];
        for (bit, pair) in PAIRS.iter().enumerate() {
            let [a, b] = pair.map(|sample| turned.as_flattened()[usize::from(sample)]);
            words[bit / 64] |= u64::from(a < b) << (bit % 64);
        }
        Some(Self(words))
    }

    /// The feature that looks most like this, and by how many bits it differs, unless another is nearly as like.
    pub fn best_match(&self, features: &[Feature]) -> Option<(usize, u32)> {
        let (best, min, next) = vectorised(
            #[inline(always)]
            || {
                let mut best = 0;
                let mut min = u32::MAX;
                let mut next = u32::MAX;
                for (index, feature) in features.iter().enumerate() {
                    let bits = (0..4).map(|word| (self.0[word] ^ feature.descriptor.0[word]).count_ones()).sum();
                    if bits < next {
                        (best, min, next) = if bits < min { (index, bits, min) } else { (best, min, bits) };
                    }
                }
                (best, min, next)
            },
        );
        (min <= MATCHING.max_bits && f64::from(min) < MATCHING.ratio * f64::from(next)).then_some((best, min))
    }
}

/// The unit direction towards the centroid of brightness within a disc, which turns with the picture.
#[inline(always)]
fn brighter_side(grid: &Grid) -> [f32; 2] {
    let disc = grid_of(|y, x| grid[y][x] * (AREA as f32 / 4.0 - OFFSETS[x].powi(2) - OFFSETS[y].powi(2)).max(0.0));
    let [right, down] = moments(&disc);
    let length = right.hypot(down).max(f32::MIN_POSITIVE);
    [right / length, down / length]
}

#[derive(Clone, Copy, Debug)]
pub struct Feature {
    pub pixel: Pixel,

    pub descriptor: Descriptor,
}

/// The described corners of a whole picture, one from each of about `cells` cells.
pub fn features(camera: &Camera, image: &Image, cells: usize) -> Vec<Feature> {
    let [width, height] = image.size();
    let cell_px = (width * height / cells).isqrt().max(SIDE / 2);
    let described = detect(image, finest_level(camera) + 1, cell_px).into_iter().filter_map(|corner| {
        let bearing = camera.lens.unproject(&corner.pixel)?;
        let descriptor = Descriptor::at(camera, image, &corner.pixel, &bearing)?;
        Some(Feature { pixel: corner.pixel, descriptor })
    });
    described.collect()
}
