//! A picture of `f32`, NaN where it has no value, with arithmetic that vectorises.

use std::ops::Range;

use vision::image::Image;
use vision::simd::vectorised;
use vision::warp::Warp;

use crate::aligned::Aligned;

/// Rows of NaN above and below the values, as many as the furthest neighbour that is read.
const BORDER_ROWS: usize = 8;

pub struct Field {
    padded: Aligned<f32>,
    pub width: usize,
    pub height: usize,
}

impl Field {
    pub fn unknown(width: usize, height: usize) -> Self {
        Self { padded: Aligned::filled(f32::NAN, width * (height + 2 * BORDER_ROWS)), width, height }
    }

    /// Some rows of a picture's luma through a warp.
    pub fn warped(image: &Image, warp: &Warp, level: usize, rows: Range<usize>) -> Self {
        let mut field = Self::unknown(warp.size()[0], rows.len());
        warp.fill(field.values_mut(), rows.start, image.level(level), level);
        field
    }

    /// Some columns, counted from `black` up, so that a change of exposure is a plain factor.
    pub fn cropped(&self, columns: Range<usize>, black: f32) -> Self {
        let mut part = Self::unknown(columns.len(), self.height);
        for (part, row) in part.rows_mut().zip(self.rows()) {
            combine(part, [&row[columns.clone()]], move |[level]| if level < black { 0.0 } else { level - black });
        }
        part
    }

    /// Smooths by 1, 2, 1 along both axes.
    pub fn blur(&mut self) {
        let weighted = |[before, own, after]: [f32; 3]| 0.25 * (before + after) + 0.5 * own;
        let mut across = Self::unknown(self.width, self.height);
        across.set(self.across(), weighted);
        self.set([-1, 0, 1].map(|down| across.shifted(0, down)), weighted);
    }

    pub fn values(&self) -> &[f32] {
        self.shifted(0, 0)
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.padded[BORDER_ROWS * self.width..][..self.width * self.height]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values().chunks_exact(self.width)
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let width = self.width;
        self.values_mut().chunks_exact_mut(width)
    }

    /// For each pixel, its neighbour's value. Past the end of a row lies the next row.
    pub fn shifted(&self, right: isize, down: isize) -> &[f32] {
        let start = (BORDER_ROWS as isize + down) * self.width as isize + right;
        &self.padded[start as usize..][..self.width * self.height]
    }

    /// For each pixel: its left neighbour, itself and its right neighbour.
    pub fn across(&self) -> [&[f32]; 3] {
        [-1, 0, 1].map(|right| self.shifted(right, 0))
    }

    /// Each pixel becomes a function of that pixel in all `inputs`.
    #[inline(always)]
    pub fn set<const N: usize>(&mut self, inputs: [&[f32]; N], function: impl Fn([f32; N]) -> f32) {
        combine(self.values_mut(), inputs, function);
    }
}

/// Each output becomes a function of the same place in all `inputs`.
#[inline(always)]
pub fn combine<const N: usize, T>(outputs: &mut [T], inputs: [&[f32]; N], function: impl Fn([f32; N]) -> T) {
    vectorised(
        #[inline(always)]
        move || {
            let inputs = cut(inputs, outputs.len());
            for (index, output) in (0..outputs.len()).zip(outputs) {
                *output = function(at(inputs, index));
            }
        },
    );
}

/// With their lengths known to be equal, the compiler drops the bounds checks that would keep a loop scalar.
#[inline(always)]
pub fn cut<const N: usize>(mut slices: [&[f32]; N], length: usize) -> [&[f32]; N] {
    for slice in &mut slices {
        *slice = &slice[..length];
    }
    slices
}

/// As `map` would, which is not always inlined.
#[inline(always)]
pub fn at<const N: usize>(slices: [&[f32]; N], index: usize) -> [f32; N] {
    let mut values = [0.0; N];
    for input in 0..N {
        values[input] = slices[input][index];
    }
    values
}
