//! What each part of the fit is worth: the rendered cases' mean figures without it.

use std::collections::BTreeMap;

use episode::Episode;
use hands::settings::{Settings, Terms};
use hands::{Clip, Models};
use shared::hand::Side;

use crate::context::Bench;

const CASES: [&str; 7] = ["sample", "walk", "carry", "brisk", "gloves", "captured", "stacked"];
const OFF: f64 = f64::INFINITY;

type LeaveOut = fn(&mut Terms);

const LEFT_OUT: [(&str, LeaveOut); 12] = [
    ("nothing", |_| ()),
    ("landmarks", |terms| terms.reprojection = OFF),
    ("second-opinion", |terms| terms.second_opinion = OFF),
    ("relative-depth", |terms| terms.relative_depth = OFF),
    ("outline", |terms| terms.outline_weight = 0.0),
    ("surface", |terms| terms.surface_weight = 0.0),
    ("visibility", |terms| terms.hidden_weight = 1.0),
    ("hidden-digits", |terms| terms.hidden_rad_s = OFF),
    ("agility", |terms| terms.agility_gain = 0.0),
    ("collision", |terms| terms.collision_weight = 0.0),
    ("pose-prior", |terms| terms.pose_prior = 1e3),
    ("joint-limits", |terms| terms.joint_limit_deg = OFF),
];

pub fn run(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    let mut means = vec![BTreeMap::<&str, f64>::new(); LEFT_OUT.len()];
    for case in CASES.map(|name| format!("rendered/{name}")) {
        let (recording, heads) = super::source_of(&Episode::open(&bench.episode(&case)?.0)?)?;
        let clip = Clip::new(&recording.rig, &recording.stamps_ns, &heads, models, settings);
        let tracks = hands::assign(clip, hands::track(clip, &reconstruct::footage(&recording), &|_| Ok(()))?);
        for ((_, leave_out), means) in LEFT_OUT.iter().zip(&mut means) {
            let mut settings = settings.clone();
            leave_out(&mut settings.terms);
            // Every frame is scored, however unsure.
            settings.output.max_sigma_m = OFF;
            let clip = Clip::new(&recording.rig, &recording.stamps_ns, &heads, models, &settings);
            let solution = hands::solve(clip, &tracks, &|_| Ok(()))?;
            let out = bench.scratch("ablation");
            episode::tables::write_all(&out, &solution.frames, &models.hand.shaped(&solution.shape, Side::Right))?;
            let scores = bench.score("score.py", &[&bench.case(&case), &out])?;
            for name in ["mpjpe_mm", "pa_mpjpe_mm", "wrist_mm", "jitter_ratio"] {
                *means.entry(name).or_default() += scores[name] / CASES.len() as f64;
            }
        }
    }
    LEFT_OUT.iter().zip(means).for_each(|((name, _), means)| bench.record(&format!("without-{name}"), means));
    Ok(())
}
