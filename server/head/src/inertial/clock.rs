//! A first comparison of the gyro with the pictures: how far apart their clocks are, and whether they agree at all.

use nalgebra::Vector3;
use rayon::prelude::*;
use shared::pose::log;
use vision::statistics::{mean, median};

use super::{Imu, Measured};
use crate::settings::{COMPARING, INERTIAL};

/// The turn between two measured frames.
struct Turn {
    from_s: f64,
    to_s: f64,
    rate_rad_s: Vector3<f64>,
}

#[derive(Clone, Copy, Default)]
pub struct Comparison {
    /// To be added to the IMU's times.
    pub offset_s: f64,
    pub gyro_bias: Vector3<f64>,
    misfit_rad_s: f64,
    /// Summed over the turns that the IMU covers, so that a chance fit to a few of them does not win.
    explained_rad_s: f64,
}

/// The offset at which the gyro explains the turning best; `None` if it does so at none. Where the head hardly turns,
/// any offset would do, and `assumed_s` is kept.
pub fn compare(imu: &Imu, times_s: &[f64], measured: &[Option<Measured>], assumed_s: f64) -> Option<Comparison> {
    let turns = turns(times_s, measured);
    let turning_rad_s = mean(turns.iter().map(|turn| turn.rate_rad_s.norm())).unwrap_or(0.0);
    let telling = turning_rad_s > INERTIAL.min_turning && turns.len() >= COMPARING.min_turns;
    // With no common clock and no motion to find it by, only an IMU that never tilts still says where up is.
    if imu.clock_doubt_s > 0.0 && !telling && !imu.keeps_its_tilt() {
        return None;
    }
    let assumed = at_offset(imu, &turns, assumed_s);
    let steps =
        if telling { ((INERTIAL.widest_offset_s + imu.clock_doubt_s) / COMPARING.offset_step_s) as i32 } else { -1 };
    let tried: Vec<_> = (-steps..=steps)
        .into_par_iter()
        .filter_map(|step| at_offset(imu, &turns, f64::from(step) * COMPARING.offset_step_s))
        .collect();
    let found = tried.into_iter().max_by(|a, b| a.explained_rad_s.total_cmp(&b.explained_rad_s));
    // Among so many offsets one may fit fairly well by chance, so the one that is found has more to prove.
    let bar_rad_s = (INERTIAL.max_unexplained * turning_rad_s)
        .min(assumed.map_or(f64::INFINITY, |assumed| assumed.misfit_rad_s))
        / 2.0;
    let best = found.filter(|found| found.misfit_rad_s < bar_rad_s).or(assumed);
    let Some(best) = best else {
        return found.is_none().then_some(Comparison { offset_s: assumed_s, ..Default::default() });
    };
    let unexplained_rad_s = best.misfit_rad_s + (best.gyro_bias.norm() - 2.0 * INERTIAL.gyro_bias).max(0.0);
    (unexplained_rad_s < INERTIAL.max_unexplained * turning_rad_s.max(INERTIAL.min_turning)).then_some(best)
}

/// A bounded sample of turns, each long enough to stand clear of the poses' noise.
fn turns(times_s: &[f64], measured: &[Option<Measured>]) -> Vec<Turn> {
    let mut posed: Vec<_> = times_s
        .iter()
        .zip(measured)
        .filter_map(|(&time_s, measured)| Some((time_s, measured.as_ref()?.world_from_head.rotation)))
        .collect();
    posed.dedup_by(|later, earlier| later.0 - earlier.0 < COMPARING.min_turn_s);
    let turns = posed.windows(2).step_by(posed.len().div_ceil(COMPARING.max_turns).max(1)).map(|pair| {
        let [(from_s, from), (to_s, to)] = [pair[0], pair[1]];
        Turn { from_s, to_s, rate_rad_s: log(&(from.inverse() * to)) / (to_s - from_s) }
    });
    turns.collect()
}

/// `None` if the IMU covers too few of the turns to tell.
fn at_offset(imu: &Imu, turns: &[Turn], offset_s: f64) -> Option<Comparison> {
    let excesses = turns.iter().filter_map(|turn| {
        let preintegrated = imu.between(turn.from_s - offset_s, turn.to_s - offset_s, &Vector3::zeros())?;
        Some((log(&preintegrated.rotation) / (turn.to_s - turn.from_s) - turn.rate_rad_s, turn.rate_rad_s.norm()))
    });
    let (excesses, rates): (Vec<Vector3<f64>>, Vec<f64>) = excesses.unzip();
    let gyro_bias = Vector3::from_fn(|axis, _| median(excesses.iter().map(|excess| excess[axis])).unwrap_or(0.0));
    let misfit_rad_s = mean(excesses.iter().map(|excess| (excess - gyro_bias).norm()))?;
    let explained_rad_s = rates.iter().map(|rate| rate - misfit_rad_s / INERTIAL.max_unexplained).sum();
    (excesses.len() >= COMPARING.min_turns.max(turns.len() / 5)).then_some(Comparison {
        offset_s,
        gyro_bias,
        misfit_rad_s,
        explained_rad_s,
    })
}
