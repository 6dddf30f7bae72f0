//! The hand stage, driven directly: on real hands, on real motion, and with each term of the fit left out.

mod ablation;
mod model;
mod real;
mod uncertainty;

use std::ops::Range;

use hands::settings::Settings;
use hands::{Clip, Followed, Models, Tracker};
use recording::{Recording, RigFrame};
use shared::pose::Pose;

use crate::context::Bench;

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let (models, settings) = (&Models::load(&Default::default())?, &Settings::default());
    model::offsets(bench, models, settings)?;
    model::real_motion(bench, models, settings)?;
    real::two_fixed_cameras(bench, models, settings)?;
    real::one_worn_camera(bench, models, settings)?;
    real::stills(bench, models, settings)?;
    real::no_hands(bench)?;
    uncertainty::run(bench)?;
    if bench.long { ablation::run(bench, models, settings) } else { Ok(()) }
}

fn follow(clip: Clip, replay: &hands::Replay, world_from_head: &dyn Fn(usize) -> Pose) -> anyhow::Result<Followed> {
    let (mut tracker, mut pushed) = (Tracker::new(clip, replay, &std::env::temp_dir())?, Ok(()));
    replay(0..clip.stamps_ns.len(), &mut |frame| {
        pushed = pushed.clone().and(tracker.push(&frame, Some(world_from_head(frame.index))))
    })?;
    Ok(pushed.map(|()| tracker.finish())?)
}

fn follow_recording(
    clip: Clip,
    recording: &Recording,
    world_from_head: &dyn Fn(usize) -> Pose,
) -> anyhow::Result<Followed> {
    let replay = |range: Range<usize>, take: &mut dyn FnMut(RigFrame)| {
        recording.frames(range)?.try_for_each(|frame| frame.map(&mut *take))
    };
    follow(clip, &replay, world_from_head)
}
