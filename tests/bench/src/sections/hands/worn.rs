//! The one real continuous recording of our job, against marks made by eye; and again as if it were twice as fast.

use episode::Episode;
use hands::settings::Settings;
use hands::{Clip, Models, joints};
use shared::episode::State;
use shared::hand::Side;
use vision::statistics::quantile;

use crate::context::Bench;

const CASE: &str = "real/hot3d-aria";

pub fn run(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    let (folder, _) = bench.episode(CASE)?;
    let figures = bench.score("score_marks.py", &[&bench.case(CASE), &folder])?;
    bench.record(CASE, figures);
    let episode = Episode::open(&folder)?;
    let others = episode.report()?.frames_with_other_hands as f64 / episode.manifest.frame_count as f64;

    let (recording, heads) = super::source_of(&episode)?;
    let stamps_ns = super::stamps_at_30_hz(heads.len());
    let clip = Clip::new(&recording.rig, &stamps_ns, &heads, models, settings);
    let faster = hands::reconstruct(clip, &reconstruct::footage(&recording), &|_| Ok(()))?;
    let meshes = episode.hands()?;
    let faster_meshes = Side::BOTH.map(|side| models.hand.shaped(&faster.shape, side));
    let mut moved_mm = Vec::new();
    for (frame, faster) in episode.frames(0..usize::MAX).zip(&faster.frames) {
        let pairs =
            frame?.hands.into_iter().zip(faster.hands).enumerate().filter_map(|(side, (a, b))| Some((side, a?, b?)));
        let measured = pairs.filter(|(_, a, b)| a.state == State::Measured && b.state == State::Measured);
        moved_mm.extend(measured.map(|(side, a, b)| {
            1e3 * joints::distance(&meshes[side].posed_joints(&a.pose), &faster_meshes[side].posed_joints(&b.pose))
        }));
    }
    bench.record(
        CASE,
        [("with_others", others), ("moved_at_30_hz_p95_mm", quantile(moved_mm, 0.95).unwrap_or(f64::NAN))],
    );
    Ok(())
}
