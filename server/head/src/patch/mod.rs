//! Small square pictures of the scene, and finding them again to a fraction of a pixel.

mod corners;
mod descriptor;
mod footprint;
mod grid;
mod lucas_kanade;
#[cfg(test)]
mod tests;

pub use corners::detect;
pub use descriptor::{Descriptor, Feature, features};
pub use footprint::{Footprint, NODES};
pub use grid::{Patch, SIDE};
pub use lucas_kanade::{Aligned, Aligner};

use shared::rig::Camera;
use vision::simd::vectorised;

use crate::settings::PATCHES;

/// The largest pyramid level that is worth reading. Beyond a certain sharpness, more pixels only show blur.
pub fn finest_level(camera: &Camera) -> usize {
    ((camera.lens.px_per_rad() / PATCHES.sharpest_px_per_rad).log2().ceil() as usize).min(2)
}
