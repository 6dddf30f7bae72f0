//! Our own hand model in known grips: pictures of it, on which the landmarks' offsets are measured and which tests
//! reconstruct, and fits of it to known joints.

mod offsets;
mod reach;
mod scene;
#[cfg(test)]
mod tests;

use rand::prelude::*;

pub use self::offsets::measure_landmark_offsets;
pub use self::reach::{Known, fit_to_joints};
use self::scene::Scene;
pub use crate::model::LANDMARK_OFFSETS_MM;
use crate::model::{Angles, RANGES_DEG};

/// Angles within their ranges, with the fingers curled by about `curl`, 0 to 1.
pub(crate) fn likely_angles(curl: f64, random: &mut impl Rng) -> Angles {
    let apart = random.random_range(0.03..0.2);
    let mut curls: [f64; 4] = std::array::from_fn(|_| curl + random.random_range(-apart..apart));
    // Pointing and pinching set the index finger apart, and sometimes the middle one with it.
    if random.random_bool(0.35) {
        let count = if random.random_bool(0.3) { 2 } else { 1 };
        curls[..count].fill(random.random_range(0.0..0.7));
    }
    // From a hook, bent at the outer joints, to a beak, bent at the knuckles.
    let beak = random.random_range(-0.2..0.2);
    Angles::from_fn(|angle, _| {
        let (least, most) = RANGES_DEG[angle];
        let degrees = match (curls.get(angle / 4), angle % 4) {
            (Some(_), 1) => random.random_range(-6.0..6.0),
            (Some(curl), joint) => {
                (curl + if joint == 0 { beak } else { -beak / 2.0 } + random.random_range(-0.06..0.06)) * most * 0.85
            }
            (None, _) => random.random_range(least..most) * 0.5,
        };
        degrees.clamp(least, most).to_radians()
    })
}
