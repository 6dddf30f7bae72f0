//! A picture of `f32`, NaN where it has no value, with arithmetic that vectorises.

use std::ops::Range;

use vision::image::Image;
use vision::warp::Warp;

/// Rows of NaN above and below the values. A shift of up to this much stays inside the buffer.
const BORDER_ROWS: usize = 24;

#[derive(Clone)]
pub struct Field {
    padded: Vec<f32>,
    pub width: usize,
    pub height: usize,
}

impl Field {
    pub fn unknown(width: usize, height: usize) -> Self {
        Self { padded: vec![f32::NAN; width * (height + 2 * BORDER_ROWS)], width, height }
    }

    /// Some rows of a picture's luma through a warp.
    pub fn warped(image: &Image, warp: &Warp, level: usize, rows: Range<usize>) -> Self {
        let mut field = Self::unknown(warp.size()[0], rows.len());
        warp.fill(field.values_mut(), rows.start, image.level(level), level);
        field
    }

    pub fn values(&self) -> &[f32] {
        self.shifted(0, 0)
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.padded[BORDER_ROWS * self.width..][..self.width * self.height]
    }

    pub fn row(&self, y: usize) -> &[f32] {
        &self.values()[y * self.width..][..self.width]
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

    /// A field of this size, each pixel a function of that pixel in all `inputs`.
    #[inline(always)]
    pub fn like<const N: usize>(&self, inputs: [&[f32]; N], function: impl Fn([f32; N]) -> f32) -> Self {
        let mut field = Self::unknown(self.width, self.height);
        combine(field.values_mut(), inputs, function);
        field
    }

    /// Each pixel the mean of `TAPS` by `TAPS` pixels, `step` apart, of those that have a value and lie on its own
    /// surface: within `gap` of it in `guide`.
    pub fn mean_on_surface<const TAPS: usize>(&self, guide: &Field, step: isize, gap: f32) -> Self {
        self.mean_along::<TAPS>(guide, [step, 0], gap).mean_along::<TAPS>(guide, [0, step], gap)
    }

    fn mean_along<const TAPS: usize>(&self, guide: &Field, [right, down]: [isize; 2], gap: f32) -> Self {
        let mut means = Self::unknown(self.width, self.height);
        let offsets: [isize; TAPS] = std::array::from_fn(|tap| tap as isize - TAPS as isize / 2);
        let [values, guides] = [self, guide].map(|field| offsets.map(|by| field.shifted(by * right, by * down)));
        vectorised(
            #[inline(always)]
            || mean_of_taps(means.values_mut(), values, guides, gap),
        );
        means
    }
}

#[inline(always)]
fn mean_of_taps<const TAPS: usize>(means: &mut [f32], values: [&[f32]; TAPS], guides: [&[f32]; TAPS], gap: f32) {
    let (values, guides) = (cut(values, means.len()), cut(guides, means.len()));
    for i in 0..means.len() {
        let (mut sum, mut count) = (0.0, 0.0);
        for tap in 0..TAPS {
            let value = values[tap][i];
            let counts = ((guides[tap][i] - guides[TAPS / 2][i]).abs() < gap) & !value.is_nan();
            sum += if counts { value } else { 0.0 };
            count += if counts { 1.0 } else { 0.0 };
        }
        means[i] = sum / count;
    }
}

/// Runs `work`, which must be `#[inline(always)]`, with the widest vector instructions that this CPU has.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// Each output a function of the same place in all `inputs`.
#[inline(always)]
pub fn combine<const N: usize, T>(outputs: &mut [T], inputs: [&[f32]; N], function: impl Fn([f32; N]) -> T) {
    #[inline(always)]
    fn apply<const N: usize, T>(outputs: &mut [T], inputs: [&[f32]; N], function: impl Fn([f32; N]) -> T) {
        let inputs = cut(inputs, outputs.len());
        for i in 0..outputs.len() {
            let mut values = [0.0; N];
            for input in 0..N {
                values[input] = inputs[input][i];
            }
            outputs[i] = function(values);
        }
    }
    vectorised(
        #[inline(always)]
        || apply(outputs, inputs, function),
    );
}

/// With their lengths known to be equal, the compiler drops the bounds checks.
#[inline(always)]
fn cut<const N: usize>(mut slices: [&[f32]; N], length: usize) -> [&[f32]; N] {
    for slice in &mut slices {
        *slice = &slice[..length];
    }
    slices
}
