//! The hand stage on our own hand, whose truth is exact.

mod fitting;
mod seeing;

use std::sync::LazyLock;

use hands::Models;
use shared::episode::{HeadSample, State};
use shared::pose::Pose;
use studio::examples::Studio;
use studio::limb::Anatomy;

static MODELS: LazyLock<Models> = LazyLock::new(|| Models::load(&Default::default()).unwrap());
static STUDIO: LazyLock<Studio> =
    LazyLock::new(|| Studio { anatomy: Anatomy::new(&MODELS.hand), textures: Default::default() });

fn stamps_ns(count: usize, rate_hz: f64) -> Vec<i64> {
    (0..count).map(|frame| (frame as f64 * 1e9 / rate_hz).round() as i64).collect()
}

fn head(world_from_head: Pose) -> Option<HeadSample> {
    Some(HeadSample { world_from_head, state: State::Measured, segment: 0, sigma_mm: 0.0, keyframe: false })
}
