//! Whether each hand's `sigma_mm` tracks its real error, and how much of that error is a difference of skeletons.

use episode::Episode;
use evaluate::Truth;
use nalgebra::Vector3;
use shared::hand::{JOINTS, Joints, Side};
use vision::align::Alignment;
use vision::statistics::{mean, quantile};

use super::model::{error_mm, joints};
use crate::context::Bench;

struct Pair {
    sigma_mm: f64,
    found: Joints,
    truth: Joints,
    /// Found less true, along the axes of the hand.
    residuals_mm: [Vector3<f64>; JOINTS],
}

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    let mut all = Vec::new();
    for case in ["rendered/workbench", "rendered/still", "rendered/visitor", "rendered/beside", "rendered/walk"] {
        let pairs = pairs(bench, case)?;
        // What is the same in every frame of the hand's own frame is a matter of where each skeleton puts its joints.
        let steady_mm = (0..JOINTS).map(|joint| {
            (pairs.iter().map(|pair| pair.residuals_mm[joint]).sum::<Vector3<f64>>() / pairs.len() as f64).norm()
        });
        bench.record(case, mean(steady_mm).map(|steady_mm| ("steady_offset_mm", steady_mm)));
        all.extend(pairs.iter().map(|pair| (pair.sigma_mm, error_mm(&pair.found, &pair.truth))));
    }
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ratio = |share| quantile(all.iter().map(|(sigma_mm, error_mm)| error_mm / sigma_mm), share);
    let error_of = |part: &[(f64, f64)]| mean(part.iter().map(|(_, error_mm)| *error_mm));
    let figures = [
        ("error_over_sigma_p5", ratio(0.05)),
        ("error_over_sigma_p50", ratio(0.5)),
        ("error_over_sigma_p95", ratio(0.95)),
        ("surest_tenth_mm", error_of(&all[..all.len() / 10])),
        ("least_sure_tenth_mm", error_of(&all[all.len() - all.len() / 10..])),
    ];
    bench.record("rendered", figures.map(|(name, value)| (name, value.unwrap_or(f64::NAN))));
    Ok(())
}

/// In the world of the truth, which has a row for each frame.
fn pairs(bench: &mut Bench, case: &str) -> anyhow::Result<Vec<Pair>> {
    let episode = Episode::open(&bench.episode(case)?.0)?;
    let truth = Truth::read(&bench.case(case).join("truth"), episode.manifest.first_stamp_ns as f64 / 1e9)?;
    let meshes = episode.hands()?;
    let mut pairs = Vec::new();
    for frame in episode.frames(0..episode.manifest.frame_count) {
        let frame = frame?;
        let time_s = (frame.stamp_ns - episode.manifest.first_stamp_ns) as f64 / 1e9;
        pairs.extend(Side::BOTH.into_iter().filter_map(|side| {
            let hand = frame.hands[side as usize]?;
            let true_from_found = truth.head.at(time_s)? * frame.head?.world_from_head.inverse();
            let (before, after, share) = truth.hands.as_ref()?[side as usize].around(time_s)??;
            let found = meshes[side as usize].posed_joints(&hand.pose).map(|joint| true_from_found * joint);
            let truth = joints(if share < 0.5 { before } else { after });
            let laid = Alignment::rigid(&found, &truth)?;
            let to_hand = (true_from_found * hand.pose.world_from_wrist).rotation.inverse();
            let flip = if side == Side::Left { -1.0 } else { 1.0 };
            let residuals_mm = std::array::from_fn(|joint| {
                (to_hand * (laid.apply(&found[joint]) - truth[joint])).component_mul(&Vector3::new(flip, 1.0, 1.0))
                    * 1e3
            });
            Some(Pair { sigma_mm: hand.sigma_mm.into(), found, truth, residuals_mm })
        }));
    }
    Ok(pairs)
}
