//! Trajectories for `evo`. The form has no column for a state, so comments say where it changes.

use std::path::Path;

use episode::tables::Table;
use shared::episode::State;
use shared::finding::Finding;
use shared::hand::Side;
use shared::pose::Pose;

use crate::take::{Sample, Take};

pub fn write(take: &Take, folder: &Path) -> Result<(), Finding> {
    write_head(take, &folder.join("head.tum"))?;
    for side in Side::BOTH {
        let path = |frame: &str| folder.join(format!("wrist_{}_{frame}.tum", side.name()));
        let state = |sample: &Sample| sample.hand_state(side);
        trajectory(take, &path("world"), "world from wrist", |sample| {
            sample.world_from_wrist(side).zip(state(sample))
        })?;
        trajectory(take, &path("head"), "head from wrist", |sample| sample.head_from_wrist(side).zip(state(sample)))?;
    }
    episode::write_json(&folder.join("about.json"), &take.about())
}

pub fn write_head(take: &Take, path: &Path) -> Result<(), Finding> {
    trajectory(take, path, "world from head", |sample| sample.world_from_head().zip(sample.head_state()))
}

fn trajectory(
    take: &Take,
    path: &Path,
    meaning: &str,
    read: impl Fn(&Sample) -> Option<(Pose, State)>,
) -> Result<(), Finding> {
    let mut table = Table::create(path, b' ')?;
    table.word("# time x y z qx qy qz qw:").word(meaning).end_row()?;
    take.conventions().iter().try_for_each(|line| table.word("#").word(line).end_row())?;
    let mut last_state = "";
    for sample in take.samples() {
        let sample = sample?;
        let (pose, state) = read(&sample).unzip();
        if std::mem::replace(&mut last_state, State::name(state)) != State::name(state) {
            table.word("#").word(last_state).word("from frame").integer(sample.index).end_row()?;
        }
        if let Some(pose) = pose {
            table.seconds(sample.frame.stamp_ns).pose(&pose).end_row()?;
        }
    }
    table.finish()
}
