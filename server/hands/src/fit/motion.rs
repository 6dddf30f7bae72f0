//! The priors that tie a knot to the next one or two. Each is weighted by the time that it spans, so that it means the
//! same however densely the hand was observed.
//!
//! Hands rest and then dart, so the accelerations' standard deviations are estimated along with the poses, for each
//! part of the hand and each moment, as in expectation-maximisation.

use nalgebra::{Matrix3, SVector, Vector3};
use shared::pose;
use vision::solve::Loss;

use super::knot::{Agility, Knot};
use super::rows::Rows;
use crate::model::{ANGLES, FREEDOMS, PoseParameters, TIPS};
use crate::settings::Terms;

/// The span of time for which the standard deviations in [`Terms`] are stated.
const STATED_SPAN_S: f64 = 0.1;
/// One large motion must not dominate.
const MOTION_LOSS: Loss = Loss::Huber(1.5);

/// The entry of [`Agility`] for one of a pose's unknowns.
fn part(unknown: usize) -> usize {
    if unknown < 6 { unknown / 3 } else { 2 + ((unknown - 6) / 4).min(4) }
}

fn calm_sigma(unknown: usize, terms: &Terms) -> f64 {
    [terms.wrist_m_s2, terms.wrist_rad_s2, terms.fingers_rad_s2][part(unknown).min(2)]
}

/// The rates of all unknowns from one knot to the next.
struct Velocity {
    value: SVector<f64, FREEDOMS>,
    span_s: f64,
    /// Of the rotation's rate, by the rotation at each end.
    turn_jacobians: [Matrix3<f64>; 2],
}

impl Velocity {
    fn new(knots: &[Knot], poses: &[PoseParameters]) -> Self {
        let span_s = knots[1].time_s - knots[0].time_s;
        let [from, to] = [poses[0].world_from_wrist, poses[1].world_from_wrist];
        let shift: Vector3<f64> = to.translation.vector - from.translation.vector;
        let turn = pose::log(&(to.rotation * from.rotation.inverse()));
        let bends = poses[1].angles - poses[0].angles;
        let inverse = pose::inverse_right_jacobian(&turn) / span_s;
        let value = SVector::from_iterator(shift.iter().chain(&turn).chain(&bends).copied()) / span_s;
        Self { value, span_s, turn_jacobians: [-inverse, inverse.transpose()] }
    }

    /// Adds the Jacobian of one rate, times `scale`, to a row that begins at the first knot's unknowns.
    fn jacobian(&self, unknown: usize, scale: f64, row: &mut [f64]) {
        for (end, sign) in [-1.0, 1.0].into_iter().enumerate() {
            let own = &mut row[end * FREEDOMS..];
            if part(unknown) == 1 {
                (0..3).for_each(|axis| own[3 + axis] += self.turn_jacobians[end][(unknown - 3, axis)] * scale);
            } else {
                own[unknown] += sign * scale / self.span_s;
            }
        }
    }
}

/// Over two knots: a digit that no camera sees stays as it was.
pub fn hidden_digits(rows: &mut Rows, knots: &[Knot], poses: &[PoseParameters], terms: &Terms) {
    let velocity = Velocity::new(knots, poses);
    let scale = 1.0 / terms.hidden_rad_s;
    for unknown in 6..6 + ANGLES {
        let tip = TIPS[part(unknown) - 2];
        let seen = knots.iter().map(|knot| knot.observation.digit_visibility(tip));
        let weight = (1.0 - seen.fold(1.0, f64::min)).powi(2) * velocity.span_s / STATED_SPAN_S;
        rows.add([velocity.value[unknown] * scale], weight, MOTION_LOSS, |_, row| {
            velocity.jacobian(unknown, scale, row)
        });
    }
}

/// Over three knots.
pub fn accelerations(rows: &mut Rows, knots: &[Knot], poses: &[PoseParameters], terms: &Terms) {
    let [before, after] = [0, 1].map(|first| Velocity::new(&knots[first..], &poses[first..]));
    let between_s = (before.span_s + after.span_s) / 2.0;
    for unknown in 0..FREEDOMS {
        let scale = 1.0 / (calm_sigma(unknown, terms) * knots[1].agility[part(unknown)] * between_s);
        let residual = (after.value[unknown] - before.value[unknown]) * scale;
        rows.add([residual], between_s / STATED_SPAN_S, MOTION_LOSS, |_, row| {
            before.jacobian(unknown, -scale, row);
            after.jacobian(unknown, scale, &mut row[FREEDOMS..]);
        });
    }
}

/// Sets the agility of one track's knots from the accelerations around each.
pub fn estimate_agility(knots: &mut [Knot], poses: &[PoseParameters], terms: &Terms) {
    let counts = Agility::from_fn(|own, _| (0..FREEDOMS).filter(|&unknown| part(unknown) == own).count() as f64);
    let of_three = |(knots, poses): (&[Knot], &[PoseParameters])| {
        let [before, after] = [0, 1].map(|first| Velocity::new(&knots[first..], &poses[first..]));
        let acceleration = (after.value - before.value) * 2.0 / (before.span_s + after.span_s);
        let mut squares = Agility::zeros();
        (0..FREEDOMS)
            .for_each(|unknown| squares[part(unknown)] += (acceleration[unknown] / calm_sigma(unknown, terms)).powi(2));
        (knots[1].time_s, squares.component_div(&counts))
    };
    let squares: Vec<(f64, Agility)> = knots.windows(3).zip(poses.windows(3)).map(of_three).collect();
    for knot in knots {
        let [first, end] = [-1.0, 1.0]
            .map(|sign| squares.partition_point(|(time_s, _)| *time_s < knot.time_s + sign * terms.agility_span_s));
        let mean =
            squares[first..end].iter().map(|(_, squares)| squares).sum::<Agility>() / (end - first).max(1) as f64;
        knot.agility = mean.map(|mean| (terms.agility_gain * mean.sqrt()).max(1.0));
    }
}
