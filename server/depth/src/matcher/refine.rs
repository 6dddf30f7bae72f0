//! From whole shifts to fractions of a pixel, by Lucas-Kanade steps that stay on one surface, and how far to trust them.
//!
//! The partner is resampled at every pixel's own shift before the two are compared, so a window follows a slanted or
//! curved surface, and nothing draws the result toward whole pixels.

use vision::plane::cell;

use super::Matches;
use crate::field::{Field, vectorised};

pub fn refined([reference, partner]: &[Field; 2], rough: Field) -> Matches {
    let gap = 2.0;
    let slope_of = |picture: &Field| {
        picture.like(
            [picture.shifted(-1, 0), picture.shifted(1, 0)],
            #[inline(always)]
            |[left, right]| 0.5 * (right - left),
        )
    };
    let (robust, damp, robust_e) = (0.5, 0.02, 0.5);
    let own_slope = slope_of(reference);
    let mut shift = rough;
    let mut confidence = shift.clone();
    let mut gain = shift.clone();
    let iterations = 3usize;
    for iteration in 0..iterations {
        shift = shift.mean_on_surface::<5>(&shift, 1, gap);
        let seen = resampled(partner, &shift);
        let (gs, ge) = (1.0, 1.0);
        let first = iteration == 0;
        let weight = shift.like(
            [reference.values(), seen.values(), own_slope.values(), gain.values()],
            #[inline(always)]
            move |[own, seen, slope, gain]| {
                let error = if first { 0.0 * seen } else { own - (seen + 1.0) * gain };
                1.0 / (1.0 + gs * slope * slope + ge * error * error)
            },
        );
        let ratio = shift.like(
            [reference.values(), seen.values(), weight.values()],
            #[inline(always)]
            |[own, seen, weight]| weight * own / (seen + 1.0),
        );
        let broad = |field: &Field| field.mean_on_surface::<5>(&shift, 2isize, 3.0);
        gain = shift.like([broad(&ratio).values(), broad(&weight).values()], |[a, b]| a / b);
        let inputs = [reference.values(), seen.values(), gain.values(), own_slope.values()];
        let error = shift.like(
            inputs,
            #[inline(always)]
            |[own, seen, gain, _]| own - (seen + 1.0) * gain,
        );
        let inputs = [error.values(), own_slope.values()];
        let pull = shift.like(
            inputs,
            #[inline(always)]
            move |[error, slope]| error * slope / (robust + slope * slope + robust_e * error * error),
        );
        let stiffness = shift.like(
            inputs,
            #[inline(always)]
            move |[error, slope]| slope * slope / (robust + slope * slope + robust_e * error * error),
        );
        let wide = |field: &Field| field.mean_on_surface::<7>(&shift, 1, gap);
        let (pull, stiffness) = (wide(&pull), wide(&stiffness));
        if iteration + 1 == iterations {
            let seen_slope = slope_of(&seen);
            let floor = 0.3;
            let agreement = shift.like(
                [own_slope.values(), seen_slope.values()],
                #[inline(always)]
                move |[a, b]| {
                    let agreement = 2.0 * a * b / (a * a + b * b + floor);
                    if agreement.is_nan() { 0.0 } else { agreement }
                },
            );
            // Surfaces too small to fill the window lose confidence with it.
            confidence = agreement.mean_on_surface::<5>(&shift, 1, gap).mean_on_surface::<5>(&shift, 4, 3.0);
            let size = support(&shift, 3isize, 2.0);
            let (low, high) = (0.2, 0.5);
            confidence = shift.like(
                [confidence.values(), size.values()],
                #[inline(always)]
                move |[confidence, size]| confidence * ((size - low) / (high - low)).clamp(0.0, 1.0),
            );
        }
        shift = shift.like(
            [shift.values(), pull.values(), stiffness.values()],
            #[inline(always)]
            move |[shift, pull, stiffness]| shift + (pull / (stiffness + damp)).clamp(-1.0, 1.0),
        );
    }

    shift = shift.mean_on_surface::<3>(&shift, 1isize, gap);

    Matches { shift, confidence }
}

fn support(shift: &Field, step: isize, gap: f32) -> Field {
    let taps: [&[f32]; 25] =
        std::array::from_fn(|tap| shift.shifted((tap as isize % 5 - 2) * step, (tap as isize / 5 - 2) * step));
    shift.like(
        taps,
        #[inline(always)]
        move |taps| {
            let mut count = 0.0;
            for tap in taps {
                count += if (tap - taps[12]).abs() < gap { 0.04 } else { 0.0 };
            }
            count
        },
    )
}

/// The partner's picture as the reference would see it.
fn resampled(partner: &Field, shift: &Field) -> Field {
    let mut seen = Field::unknown(shift.width, shift.height);
    let (mut columns, last) = (vec![0; shift.width], (partner.width - 1) as f32);
    vectorised(
        #[inline(always)]
        || {
            for (y, seen) in seen.rows_mut().enumerate() {
                for (x, ((across, column), shift)) in seen.iter_mut().zip(&mut columns).zip(shift.row(y)).enumerate() {
                    (*column, *across) = cell(x as i32 as f32 + shift, last);
                    *across += shift * 0.0;
                }
                let row = partner.row(y);
                for (seen, &column) in seen.iter_mut().zip(&columns) {
                    let [left, right] = [row[column as usize], row[column as usize + 1]];
                    *seen = left + (right - left) * *seen;
                }
            }
        },
    );
    seen
}
