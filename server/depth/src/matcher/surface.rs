//! Weighted means over windows that stay on one surface.

use pulp::Simd;
use vision::simd::vectorised;

use crate::field::{Field, at, cut};

/// A square of taps `step` pixels apart. Those count whose guide is within `gap_px` of the middle one's. A window is
/// one or more squares, each summing the sums of the last.
#[derive(Clone, Copy)]
pub struct Square {
    pub taps: Taps,
    pub step: isize,
    pub gap_px: f32,
}

/// Along each side.
#[derive(Clone, Copy)]
pub enum Taps {
    Three = 3,
    Five = 5,
}

/// Room for each pixel's weighted sum and sum of weights.
pub struct Sums {
    sums: [Field; 2],
    along_rows: [Field; 2],
}

impl Sums {
    pub fn new(width: usize, height: usize) -> Self {
        let pair = || [(); 2].map(|()| Field::unknown(width, height));
        Self { sums: pair(), along_rows: pair() }
    }

    /// `term` gives a pixel's weighted value and its weight. A pixel where either is NaN adds nothing.
    #[inline(always)]
    pub fn of<const N: usize>(&mut self, inputs: [&[f32]; N], term: impl Fn([f32; N]) -> [f32; 2]) -> &mut Self {
        let [values, weights] = self.sums.each_mut().map(Field::values_mut);
        vectorised(
            #[inline(always)]
            move || {
                let inputs = cut(inputs, values.len());
                let weights = &mut weights[..values.len()];
                for index in 0..values.len() {
                    let [value, weight] = term(at(inputs, index));
                    (values[index], weights[index]) =
                        if (value + weight).is_nan() { (0.0, 0.0) } else { (value, weight) };
                }
            },
        );
        self
    }

    /// Every pixel of `field` that has a value, with the same weight.
    pub fn of_all(&mut self, field: &Field) -> &mut Self {
        self.of([field.values()], |[value]| [value, 1.0])
    }

    /// The weighted sum and the sum of weights in each pixel's window; both 0 where the guide is NaN.
    pub fn over(&mut self, guide: &Field, window: &[Square]) -> [&[f32]; 2] {
        for &square in window {
            let Self { sums, along_rows } = self;
            pulp::Arch::new().dispatch(Pass { from: sums, to: along_rows, guide, square, direction: [1, 0] });
            pulp::Arch::new().dispatch(Pass { from: along_rows, to: sums, guide, square, direction: [0, 1] });
        }
        self.sums.each_ref().map(Field::values)
    }

    /// Sets `mean` to the weighted mean in each pixel's window; NaN where that is empty.
    pub fn mean(&mut self, guide: &Field, window: &[Square], mean: &mut Field) {
        mean.set(self.over(guide, window), |[sum, weight]| sum / weight);
    }
}

struct Pass<'a> {
    from: &'a [Field; 2],
    to: &'a mut [Field; 2],
    guide: &'a Field,
    square: Square,
    direction: [isize; 2],
}

impl pulp::WithSimd for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.square.taps {
            Taps::Three => self.sum::<S, 3>(simd),
            Taps::Five => self.sum::<S, 5>(simd),
        }
    }
}

impl Pass<'_> {
    #[inline(always)]
    fn sum<S: Simd, const TAPS: usize>(self, simd: S) {
        let [sums, weights] = self.to.each_mut().map(|field| S::as_mut_simd_f32s(field.values_mut()).0);
        let length = sums.len().min(weights.len());
        let mut taps = [[&[][..]; 3]; TAPS];
        for (tap, slices) in taps.iter_mut().enumerate() {
            let [right, down] = self.direction.map(|axis| axis * self.square.step * (tap as isize - TAPS as isize / 2));
            for (slice, field) in slices.iter_mut().zip([self.guide, &self.from[0], &self.from[1]]) {
                *slice = &S::as_simd_f32s(field.shifted(right, down)).0[..length];
            }
        }
        let gap = simd.splat_f32s(self.square.gap_px);
        for i in 0..length {
            let mut sum = simd.splat_f32s(0.0);
            let mut weight = simd.splat_f32s(0.0);
            for tap in 0..TAPS {
                let [guide, values, weights] = taps[tap];
                let middle = taps[TAPS / 2][0][i];
                let counts = simd.less_than_f32s(simd.abs_f32s(simd.sub_f32s(guide[i], middle)), gap);
                sum = simd.select_f32s(counts, simd.add_f32s(sum, values[i]), sum);
                weight = simd.select_f32s(counts, simd.add_f32s(weight, weights[i]), weight);
            }
            sums[i] = sum;
            weights[i] = weight;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_keeps_a_slope_and_a_step_and_leaves_holes() {
        let mut field = Field::unknown(64, 20);
        for (y, row) in field.rows_mut().enumerate() {
            for (x, value) in row.iter_mut().enumerate().filter(|&(x, _)| x != 50) {
                *value = 0.125 * y as f32 + if x < 30 { 0.0 } else { 9.0 };
            }
        }
        let mut mean = Field::unknown(64, 20);
        Sums::new(64, 20).of_all(&field).mean(&field, &[Square { taps: Taps::Five, step: 2, gap_px: 2.0 }], &mut mean);
        let row = mean.rows().nth(8).unwrap();
        assert_eq!([row[29], row[30], row[48]], [1.0, 10.0, 10.0]);
        assert!(row[50].is_nan());
    }
}
