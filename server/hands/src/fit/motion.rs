//! The terms of the fit that tie a knot to the next one or two. Each is weighted by the time that it spans, so
//! that it means the same however densely the hand was sampled.

use nalgebra::{Matrix3, Vector3};
use shared::pose;
use vision::solve::Loss;

use super::rows::Rows;
use crate::model::{ANGLES, FREEDOMS, Grip};
use crate::settings::Terms;

/// The span of time for which the standard deviations in [`Terms`] are stated.
const STATED_SPAN_S: f64 = 0.1;
/// One large motion must not dominate.
const MOTION_LOSS: Loss = Loss::Huber(1.0);

/// A rate of three unknowns, with its slopes by those at the knot where it starts and at the next.
struct Rate {
    value: Vector3<f64>,
    slopes: [Matrix3<f64>; 2],
}

fn velocity(from: &Grip, to: &Grip, span_s: f64) -> Rate {
    let value = (to.world_from_wrist.translation.vector - from.world_from_wrist.translation.vector) / span_s;
    Rate { value, slopes: [-1.0, 1.0].map(|sign| Matrix3::identity() * sign / span_s) }
}

fn turn_rate(from: &Grip, to: &Grip, span_s: f64) -> Rate {
    let turn = pose::log(&(to.world_from_wrist.rotation * from.world_from_wrist.rotation.inverse()));
    let inverse = pose::inverse_right_jacobian(&turn) / span_s;
    Rate { value: turn / span_s, slopes: [-inverse, inverse.transpose()] }
}

/// Adds `slopes` of one component to the three unknowns from `first` of each knot from `knot` on.
fn place(row: &mut [f64], knot: usize, first: usize, rate: &Rate, component: usize, scale: f64) {
    for (later, slopes) in rate.slopes.iter().enumerate() {
        (0..3).for_each(|axis| row[(knot + later) * FREEDOMS + first + axis] += slopes[(component, axis)] * scale);
    }
}

/// Rows are over the unknowns of `grips`, which are two knots at `times_s`.
pub fn speeds(rows: &mut Rows, grips: &[Grip], times_s: &[f64], terms: &Terms) {
    let span_s = times_s[1] - times_s[0];
    let weight = span_s / STATED_SPAN_S;
    let (shift, turn) = (velocity(&grips[0], &grips[1], span_s), turn_rate(&grips[0], &grips[1], span_s));
    for (first, rate, sigma) in [(0, &shift, terms.root_velocity_m_s), (3, &turn, terms.root_turn_rad_s)] {
        rows.add((rate.value / sigma).into(), weight, MOTION_LOSS, |axis, row| {
            place(row, 0, first, rate, axis, 1.0 / sigma)
        });
    }
    let past_limit = terms.angular_speed_rad_s.powi(-2) * weight;
    rows.barrier(turn.value.norm() - terms.fastest_rad_s, past_limit, |row| {
        (0..3).for_each(|axis| place(row, 0, 3, &turn, axis, turn.value[axis] / turn.value.norm()));
    });
    for angle in 0..ANGLES {
        let rate = (grips[1].angles[angle] - grips[0].angles[angle]) / span_s;
        let slopes = |row: &mut [f64], scale: f64| {
            (row[6 + angle], row[FREEDOMS + 6 + angle]) = (-scale / span_s, scale / span_s)
        };
        let sigma = terms.finger_velocity_rad_s;
        rows.add([rate / sigma], weight, MOTION_LOSS, |_, row| slopes(row, 1.0 / sigma));
        rows.barrier(rate.abs() - terms.fastest_rad_s, past_limit, |row| slopes(row, rate.signum()));
    }
}

/// Rows are over the unknowns of `grips`, which are three knots at `times_s`.
pub fn accelerations(rows: &mut Rows, grips: &[Grip], times_s: &[f64], terms: &Terms) {
    let (spans_s, between_s) = ([times_s[1] - times_s[0], times_s[2] - times_s[1]], (times_s[2] - times_s[0]) / 2.0);
    let weight = between_s / STATED_SPAN_S;
    let rates =
        |rate: fn(&Grip, &Grip, f64) -> Rate| [0, 1].map(|knot| rate(&grips[knot], &grips[knot + 1], spans_s[knot]));
    for (first, [before, after], sigma) in
        [(0, rates(velocity), terms.smooth_m_s2), (3, rates(turn_rate), terms.smooth_turn_rad_s2)]
    {
        let scale = 1.0 / (sigma * between_s);
        rows.add(((after.value - before.value) * scale).into(), weight, MOTION_LOSS, |axis, row| {
            place(row, 0, first, &before, axis, -scale);
            place(row, 1, first, &after, axis, scale);
        });
    }
    let scale = 1.0 / (terms.smooth_fingers_rad_s2 * between_s);
    let shares = [scale / spans_s[0], -scale / spans_s[0] - scale / spans_s[1], scale / spans_s[1]];
    for angle in 0..ANGLES {
        let residual = grips.iter().zip(shares).map(|(grip, share)| grip.angles[angle] * share).sum();
        rows.add([residual], weight, MOTION_LOSS, |_, row| {
            (0..3).for_each(|knot| row[knot * FREEDOMS + 6 + angle] = shares[knot])
        });
    }
}
