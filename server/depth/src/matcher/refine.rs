//! Sub-pixel shifts, by Lucas-Kanade steps that stay on one surface, and how far to trust them.
//!
//! The unknown is each pixel's shift, and the cost the robustly weighted squared photometric residuals in its window.
//! The partner is resampled at every pixel's own shift before the two are compared, so a window follows a slanted or
//! curved surface, and nothing draws the result toward whole pixels.

use vision::plane::cell;
use vision::simd::vectorised;

use super::Matches;
use super::surface::Taps::{Five, Three};
use super::surface::{Square, Sums};
use crate::field::Field;
use crate::settings::REFINING;

// A dense square, then a sparse one over its sums, makes a wide window of few taps.
const TINY: Square = Square { taps: Three, step: 1, gap_px: REFINING.near_gap_px };
const SMALL: Square = Square { taps: Five, step: 1, gap_px: REFINING.near_gap_px };
const MEDIUM: Square = Square { taps: Three, step: 4, gap_px: REFINING.far_gap_px };
const LARGE: Square = Square { taps: Five, step: 4, gap_px: REFINING.far_gap_px };
/// For each step, the window that smooths the shifts first and the one in which the step is found.
const STEPS: [(Square, [Square; 2]); 2] = [(SMALL, [SMALL, MEDIUM]), (TINY, [SMALL, LARGE])];
const EXPOSURE: Square = Square { taps: Five, step: 3, gap_px: REFINING.exposure_gap_px };
const SUPPORT: Square = Square { taps: Five, step: 3, gap_px: REFINING.far_gap_px };

pub fn refined([reference, partner]: &[Field; 2], shift: Field) -> Matches {
    let [guide, seen, gain, scratch] = [(); 4].map(|()| Field::unknown(shift.width, shift.height));
    let sums = Sums::new(shift.width, shift.height);
    let mut refiner = Refiner { reference, partner, shift, guide, seen, gain, scratch, sums };
    for (smoothing, window) in STEPS {
        refiner.smooth(smoothing);
        refiner.compare();
        refiner.step(&window);
    }
    let confidence = refiner.confidence();
    refiner.denoise();
    Matches { shift: refiner.shift, confidence }
}

struct Refiner<'a> {
    reference: &'a Field,
    partner: &'a Field,
    shift: Field,
    /// Jumps where one surface ends.
    guide: Field,
    /// The partner's picture as the reference would see it.
    seen: Field,
    /// What `seen` must be multiplied by to be as bright as the reference.
    gain: Field,
    scratch: Field,
    sums: Sums,
}

impl Refiner<'_> {
    fn find_surfaces(&mut self, px_per_level: f32) {
        self.guide
            .set([self.shift.values(), self.reference.values()], move |[shift, level]| shift + px_per_level * level);
    }

    fn smooth(&mut self, square: Square) {
        self.find_surfaces(REFINING.px_per_level);
        self.sums.of_all(&self.shift).mean(&self.guide, &[square], &mut self.shift);
    }

    fn compare(&mut self) {
        resample(self.partner, &self.shift, &mut self.seen);
        let [left, own, right] = self.reference.across();
        let levels = |[left, own, right, seen]: [f32; 4]| {
            let gradient = (right - left) * (0.5 / REFINING.flat_levels_per_px);
            let weight = 1.0 / (1.0 + gradient * gradient);
            [weight * own, weight * seen]
        };
        self.sums.of([left, own, right, self.seen.values()], levels).mean(&self.shift, &[EXPOSURE], &mut self.gain);
    }

    /// Starts the sums from the levels of each pixel and its match, and the gradients of the two pictures there.
    #[inline(always)]
    fn sum_matches(&mut self, term: impl Fn([f32; 2], [f32; 2]) -> [f32; 2]) {
        let [a, b, c] = self.reference.across();
        let [d, e, f] = self.seen.across();
        self.sums.of(
            [a, b, c, d, e, f, self.gain.values()],
            #[inline(always)]
            move |[left, own, right, seen_left, seen, seen_right, gain]| {
                term([own, seen * gain], [0.5 * (right - left), 0.5 * (seen_right - seen_left) * gain])
            },
        );
    }

    fn step(&mut self, window: &[Square]) {
        self.sum_matches(|[own, seen], [own_gradient, seen_gradient]| {
            let residual = own - seen;
            let gradient = 0.5 * (own_gradient + seen_gradient);
            let strength = gradient / REFINING.strong_levels_per_px;
            let misfit = residual * (1.0 / REFINING.outlier_levels);
            let weight = gradient / (1.0 + strength * strength + misfit * misfit);
            [weight * residual, weight * gradient + REFINING.damping]
        });
        let [rhs, hessian] = self.sums.over(&self.guide, window);
        self.scratch
            .set([self.shift.values(), rhs, hessian], |[shift, rhs, hessian]| shift + (rhs / hessian).clamp(-1.0, 1.0));
        std::mem::swap(&mut self.shift, &mut self.scratch);
    }

    /// How alike the two pictures' gradients are, where they have any, on a surface of some size.
    fn confidence(&mut self) -> Field {
        self.sum_matches(|[level, _], [own, seen]| {
            let faint = REFINING.faint_levels_per_px + REFINING.faint_share_per_px * level;
            [2.0 * own * seen / (own * own + seen * seen + 2.0 * faint * faint), 1.0]
        });
        self.find_surfaces(REFINING.trust_px_per_level);
        self.sums.mean(&self.guide, &[TINY, LARGE], &mut self.scratch);
        let [_, neighbours] = self.sums.of_all(&self.shift).over(&self.shift, &[SUPPORT]);
        let mut confidence = Field::unknown(self.shift.width, self.shift.height);
        confidence.set([self.scratch.values(), neighbours], |[likeness, neighbours]| {
            let [few, enough] = REFINING.support.map(|share| share * (SUPPORT.taps as u8).pow(2) as f32);
            likeness * ((neighbours - few) / (enough - few)).clamp(0.0, 1.0)
        });
        confidence
    }

    /// Splits each surface into its broad shape and its relief, and keeps what of the relief stands out from noise.
    fn denoise(&mut self) {
        self.smooth(TINY);
        let (broad, broader) = (&mut self.seen, &mut self.gain);
        self.sums.of_all(&self.shift).mean(&self.guide, &[LARGE], broad);
        self.sums.of_all(broad).mean(&self.guide, &[Square { step: 5, ..MEDIUM }], broader);
        self.scratch.set([self.shift.values(), broad.values(), broader.values()], |[fine, broad, broader]| {
            let shape = broad + REFINING.restored * (broad - broader);
            let relief = fine - shape;
            shape + relief * relief * relief / (relief * relief + REFINING.noise_px * REFINING.noise_px)
        });
        std::mem::swap(&mut self.shift, &mut self.scratch);
    }
}

fn resample(partner: &Field, shift: &Field, seen: &mut Field) {
    let mut columns = vec![0; shift.width];
    let last = (partner.width - 1) as f32;
    vectorised(
        #[inline(always)]
        || {
            for ((seen, shifts), partner) in seen.rows_mut().zip(shift.rows()).zip(partner.rows()) {
                for (x, ((fraction, column), shift)) in (0i32..).zip(seen.iter_mut().zip(&mut columns).zip(shifts)) {
                    let (left, past) = cell(x as f32 + shift, last);
                    *column = left;
                    *fraction = if shift.is_nan() { f32::NAN } else { past };
                }
                for (seen, &column) in seen.iter_mut().zip(&columns) {
                    let pair = &partner[column as usize..][..2];
                    *seen = pair[0] + (pair[1] - pair[0]) * *seen;
                }
            }
        },
    );
}
