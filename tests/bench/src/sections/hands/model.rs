//! Whether the built-in hand can move as real hands do.

use anyhow::Context;
use evaluate::{TrueHand, Truth};
use hands::settings::Settings;
use hands::{Clip, Models, Track};
use nalgebra::Point3;
use shared::hand::{Joints, Side};
use shared::pose::Pose;
use vision::statistics::{mean, quantile};

use crate::context::Bench;

/// Real two-hand motion at 30 Hz, of which the fit is given every third frame: believed closely, and then only as
/// closely as landmarks are. It is scored at those frames, and between them.
pub fn real_motion(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    const CASE: &str = "real/umetrack-motion";
    const EVERY: usize = 3;
    let truth = Truth::read(&bench.case(CASE).join("truth"), 0.0)?.hands.context("the case has no hands")?;
    let stamps_ns: Vec<i64> = truth[0].times_s.iter().map(|time_s| (time_s * 1e9) as i64).collect();
    let known: Vec<Vec<Option<Joints>>> =
        truth.iter().map(|track| track.values.iter().map(|hand| hand.as_ref().map(joints)).collect()).collect();
    let rig = scene::example_rig([640, 640]);
    let heads = vec![super::head(Pose::identity()); stamps_ns.len()];
    for (name, sigma_m) in [("reach", 0.001), ("smoothed", 0.005)] {
        let track = |side: Side| {
            let given = known[side as usize].iter().enumerate().step_by(EVERY);
            // Each joint is in two of the three views.
            let sigma_m = sigma_m * 2f64.sqrt() / settings.terms.reprojection;
            let observations =
                given.filter_map(|(frame, joints)| Some(studio::known::observation(frame, joints.as_ref()?, sigma_m)));
            Track { side, own: true, observations: observations.collect() }
        };
        let solution =
            hands::solve(Clip::new(&rig, &stamps_ns, &heads, models, settings), &Side::BOTH.map(track), &|_| Ok(()))?;
        let mut errors_mm = [Vec::new(), Vec::new()];
        for side in Side::BOTH {
            let mesh = models.hand.shaped(&solution.shape, side);
            for (index, (frame, known)) in solution.frames.iter().zip(&known[side as usize]).enumerate() {
                let error = frame.hands[side as usize]
                    .zip(*known)
                    .map(|(found, known)| error_mm(&mesh.posed_joints(&found.pose), &known));
                errors_mm[usize::from(index % EVERY > 0)].extend(error);
            }
        }
        let [at, between] = errors_mm;
        let figures =
            [("mm", mean(at)), ("between_mm", mean(between.clone())), ("between_p95_mm", quantile(between, 0.95))];
        bench.record(CASE, figures.map(|(unit, value)| (format!("{name}_{unit}"), value.unwrap_or(f64::NAN))));
    }
    Ok(())
}

/// NaN where the reference has no joint.
pub fn joints(hand: &TrueHand) -> Joints {
    hand.joints.map(|joint| joint.unwrap_or(Point3::from([f64::NAN; 3])))
}

pub fn error_mm(found: &Joints, truth: &Joints) -> f64 {
    mean(found.iter().zip(truth).map(|(found, truth)| 1e3 * (found - truth).norm()).filter(|error| error.is_finite()))
        .unwrap_or(f64::NAN)
}
