//! One 8-bit channel of a picture, borrowed or owned. Pixel centres are at whole numbers.

use crate::simd::vectorised;

#[derive(Clone, Copy)]
pub struct Plane<'a> {
    pub data: &'a [u8],
    pub width: usize,
    pub height: usize,
    /// Bytes from one row to the next.
    pub stride: usize,
}

impl<'a> Plane<'a> {
    #[inline(always)]
    pub fn row(&self, y: usize) -> &'a [u8] {
        &self.data[y * self.stride..][..self.width]
    }

    pub fn rows(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.height).map(move |y| self.row(y))
    }

    /// Bilinear; outside the plane, its nearest edge.
    #[inline(always)]
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        let (x, y) = (x.max(0.0).min((self.width - 1) as f32), y.max(0.0).min((self.height - 1) as f32));
        let (left, top) = (x as u32 as usize, y as u32 as usize);
        let (right, bottom) = ((left + 1).min(self.width - 1), (top + 1).min(self.height - 1));
        let (across, down) = (x - left as f32, y - top as f32);
        let along = |row: usize| {
            let (a, b) =
                (f32::from(self.data[row * self.stride + left]), f32::from(self.data[row * self.stride + right]));
            a + (b - a) * across
        };
        let (upper, lower) = (along(top), along(bottom));
        upper + (lower - upper) * down
    }

    /// [`Self::sample`] at many points, but NaN outside the plane. Call it inside [`vectorised`]: only the
    /// reading of the bytes is then left scalar.
    #[inline(always)]
    pub fn sample_all(&self, xs: &[f32], ys: &[f32], values: &mut [f32]) {
        const BATCH: usize = 128;
        let (right, bottom) = (self.width as f32 - 1.0, self.height as f32 - 1.0);
        let inside = |x: f32, y: f32| (x >= -0.5) & (x <= right + 0.5) & (y >= -0.5) & (y <= bottom + 0.5);
        if self.width < 2 || self.height < 2 {
            for ((value, &x), &y) in values.iter_mut().zip(xs).zip(ys) {
                *value = if !self.data.is_empty() && inside(x, y) { self.sample(x, y) } else { f32::NAN };
            }
            return;
        }
        // Loops over whole batches have no scalar tail.
        let [mut across, mut down, mut samples] = [[0f32; BATCH]; 3];
        let mut corners = [0u32; BATCH];
        for ((values, xs), ys) in values.chunks_mut(BATCH).zip(xs.chunks(BATCH)).zip(ys.chunks(BATCH)) {
            across[..xs.len()].copy_from_slice(xs);
            down[..ys.len()].copy_from_slice(ys);
            for i in 0..BATCH {
                let (left, dx) = cell(across[i], right);
                let (top, dy) = cell(down[i], bottom);
                corners[i] = top * self.stride as u32 + left;
                across[i] = if inside(across[i], down[i]) { dx } else { f32::NAN };
                down[i] = dy;
            }
            // Each index gives way to the four bytes that it points at.
            for corner in &mut corners[..values.len()] {
                let pair = |at: usize| u16::from_le_bytes(self.data[at..at + 2].try_into().unwrap_or_default());
                *corner = u32::from(pair(*corner as usize)) | u32::from(pair(*corner as usize + self.stride)) << 16;
            }
            for i in 0..BATCH {
                let byte = |shift: u32| (corners[i] >> shift & 255) as i32 as f32;
                let upper = byte(0) + (byte(8) - byte(0)) * across[i];
                let lower = byte(16) + (byte(24) - byte(16)) * across[i];
                samples[i] = upper + (lower - upper) * down[i];
            }
            values.copy_from_slice(&samples[..values.len()]);
        }
    }

    /// Each pixel the mean of four; see [`to_level`] for where they lie.
    pub fn halved(&self) -> PlaneBuffer {
        let mut half = PlaneBuffer::new(self.width / 2, self.height / 2);
        vectorised(
            #[inline(always)]
            || {
                for (y, out) in half.data.chunks_exact_mut(half.width.max(1)).enumerate() {
                    let [upper, lower] = [2 * y, 2 * y + 1].map(|y| self.row(y).as_chunks::<2>().0);
                    for ((out, upper), lower) in out.iter_mut().zip(upper).zip(lower) {
                        let (upper, lower) = (u16::from_le_bytes(*upper), u16::from_le_bytes(*lower));
                        *out = (((upper & 255) + (upper >> 8) + (lower & 255) + (lower >> 8) + 2) >> 2) as u8;
                    }
                }
            },
        );
        half
    }
}

/// A whole number of 0 to 2²³ as an integer. Unlike `as`, which saturates, this vectorises.
#[inline(always)]
pub fn whole(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits() & 0x7f_ffff
}

/// The first of the two samples that `coordinate` lies between, on an axis of 0 to `last` (1 or more), and how far
/// past it. Outside the axis, and for NaN, one of its ends.
#[inline(always)]
pub fn cell(coordinate: f32, last: f32) -> (u32, f32) {
    let coordinate = if coordinate > 0.0 { coordinate } else { 0.0 };
    let coordinate = if coordinate < last { coordinate } else { last };
    let first = if coordinate < last { coordinate.floor() } else { last - 1.0 };
    (whole(first), coordinate - first)
}

/// A full-size coordinate on a plane that was halved `level` times.
#[inline(always)]
pub fn to_level(coordinate: f32, level: usize) -> f32 {
    (coordinate + 0.5) / (1 << level) as f32 - 0.5
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlaneBuffer {
    /// Row after row, with nothing between them.
    pub data: Vec<u8>,
    pub width: usize,
    pub height: usize,
}

impl PlaneBuffer {
    pub fn new(width: usize, height: usize) -> Self {
        Self { data: vec![0; width * height], width, height }
    }

    pub fn from_fn(width: usize, height: usize, mut value_at: impl FnMut(usize, usize) -> u8) -> Self {
        Self { data: (0..width * height).map(|index| value_at(index % width, index / width)).collect(), width, height }
    }

    #[inline(always)]
    pub fn view(&self) -> Plane<'_> {
        Plane { data: &self.data, width: self.width, height: self.height, stride: self.width }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_reads_the_same_at_every_level() {
        let ramp = PlaneBuffer::from_fn(41, 31, |x, y| (2 * x + 4 * y) as u8);
        let (x, y) = (10.25, 7.5);
        assert_eq!(ramp.view().sample(x, y), 2.0 * x + 4.0 * y);
        assert_eq!(ramp.view().halved().view().sample(to_level(x, 1), to_level(y, 1)), 2.0 * x + 4.0 * y);
    }

    #[test]
    fn many_samples_are_the_single_ones_and_nan_outside() {
        for (width, height) in [(9, 7), (1, 7)] {
            let plane = PlaneBuffer::from_fn(width, height, |x, y| (x * 37 + y * y * 11) as u8);
            let (xs, ys): (Vec<f32>, Vec<f32>) =
                (0..1600).map(|i| ((i % 40) as f32 * 0.25 - 1.0, (i / 40) as f32 * 0.25 - 1.0)).unzip();
            let mut values = vec![0.0; xs.len()];
            plane.view().sample_all(&xs, &ys, &mut values);
            for ((&x, &y), value) in xs.iter().zip(&ys).zip(values) {
                let inside = x >= -0.5 && y >= -0.5 && x <= width as f32 - 0.5 && y <= height as f32 - 0.5;
                assert!(if inside { value == plane.view().sample(x, y) } else { value.is_nan() }, "{x} {y}");
            }
        }
    }

    #[test]
    fn outside_is_the_nearest_edge() {
        let ramp = PlaneBuffer::from_fn(4, 4, |x, y| (x + 10 * y) as u8);
        assert_eq!(ramp.view().sample(-3.0, 99.0), 30.0);
        assert_eq!(ramp.view().sample(f32::NAN, 1.0), 10.0);
    }
}
