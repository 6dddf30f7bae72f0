//! The hand stage, driven directly: on real hands, on real motion, and with each part of it left out.

mod ablation;
mod model;
mod offsets;
mod real;
mod uncertainty;
mod worn;

use episode::Episode;
use hands::Models;
use hands::settings::Settings;
use recording::Recording;
use shared::episode::{HeadSample, State};
use shared::pose::Pose;

use crate::context::Bench;

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let models = &Models::load(&Default::default())?;
    let settings = &Settings::default();
    offsets::run(bench, models)?;
    model::real_motion(bench, models, settings)?;
    real::two_fixed_cameras(bench, models, settings)?;
    real::one_worn_camera(bench, models, settings)?;
    real::stills(bench, models, settings)?;
    real::gloves(bench, models, settings)?;
    real::no_hands(bench)?;
    worn::run(bench, models, settings)?;
    uncertainty::run(bench)?;
    if bench.long { ablation::run(bench, models, settings) } else { Ok(()) }
}

fn head(world_from_head: Pose) -> Option<HeadSample> {
    Some(HeadSample { world_from_head, state: State::Measured, segment: 0, sigma_mm: 0.0, keyframe: false })
}

fn stamps_at_30_hz(count: usize) -> Vec<i64> {
    (0..count as i64).map(|frame| frame * 1_000_000_000 / 30).collect()
}

/// An episode's recording, with its corrected rig, and its head at each frame.
fn source_of(episode: &Episode) -> anyhow::Result<(Recording, Vec<Option<HeadSample>>)> {
    let heads = episode.frames(0..usize::MAX).map(|frame| frame.map(|frame| frame.head)).collect::<Result<_, _>>()?;
    Ok((Recording::open(&episode.folder, &Default::default())?, heads))
}
