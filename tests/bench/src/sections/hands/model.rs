//! The built-in hand: where the network marks it, and whether it can move as real hands do.

use evaluate::{TrueHand, Truth};
use hands::Models;
use hands::settings::Settings;
use hands::studio::{Known, LANDMARK_OFFSETS_MM, fit_to_joints, measure_landmark_offsets};
use nalgebra::{Point3, Vector3};
use shared::hand::{Joints, Side};
use vision::statistics::{mean, quantile};

use crate::context::Bench;

pub fn offsets(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    let measured = measure_landmark_offsets(models, settings, if bench.long { 3000 } else { 300 })?;
    let apart = measured
        .iter()
        .zip(LANDMARK_OFFSETS_MM)
        .map(|(measured, built_in)| (measured - Vector3::from(built_in)).norm());
    bench.record("own-hand", mean(apart).map(|apart_mm| ("offsets_apart_mm", apart_mm)));
    if bench.long {
        println!("offsets as measured: {:.1?}", measured.map(<[f64; 3]>::from));
    }
    Ok(())
}

/// Ten samples a second of real two-hand motion: believed closely, and then only as closely as landmarks are.
pub fn real_motion(bench: &mut Bench, models: &Models, settings: &Settings) -> anyhow::Result<()> {
    const CASE: &str = "real/umetrack-motion";
    let tracks = Truth::read(&bench.case(CASE).join("truth"), 0.0)?.hands.into_iter().flatten();
    let mut known = Vec::new();
    for (side, track) in Side::BOTH.into_iter().zip(tracks) {
        let rows = track.times_s.iter().zip(&track.values).step_by(3);
        known.extend(rows.filter_map(|(&time_s, hand)| Some(Known { side, time_s, joints: joints(hand.as_ref()?) })));
    }
    for (name, sigma_m) in [("reach", 0.001), ("smoothed", 0.005)] {
        let fitted = fit_to_joints(&models.hand, &settings.terms, &known, sigma_m);
        let errors_mm = || fitted.iter().zip(&known).map(|(fitted, known)| error_mm(fitted, &known.joints));
        let figures = [("mm", mean(errors_mm())), ("p95_mm", quantile(errors_mm(), 0.95))];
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
