//! Resampling a picture through any smooth map, such as a fisheye seen as a pinhole or rectified.

use shared::lens::Pixel;

use crate::image::Image;
use crate::plane::{Plane, PlaneBuffer, to_level, whole};
use crate::simd::vectorised;

/// The map is evaluated this many output pixels apart and interpolated between. For a lens the error of
/// that is a few hundredths of a pixel.
const GRID_STEP: usize = 8;

/// For each pixel of an output picture, where it lies in a camera's full-size picture.
#[derive(Clone)]
pub struct Warp {
    width: usize,
    height: usize,
    /// NaN where the map has no value.
    grid: Vec<[f32; 2]>,
    columns: usize,
}

impl Warp {
    pub fn new([width, height]: [usize; 2], source_of: impl Fn(Pixel) -> Option<Pixel>) -> Self {
        let (columns, rows) = (width.div_ceil(GRID_STEP) + 1, height.div_ceil(GRID_STEP) + 1);
        let grid = (0..columns * rows).map(|node| {
            let output = Pixel::new((node % columns * GRID_STEP) as f64, (node / columns * GRID_STEP) as f64);
            source_of(output).map_or([f32::NAN; 2], |source| [source.x as f32, source.y as f32])
        });
        Self { width, height, grid: grid.collect(), columns }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// The level of the source that can be read without aliasing at the middle of the output.
    pub fn level(&self) -> usize {
        let middle = (self.grid.len() / self.columns - 1) / 2 * self.columns + (self.columns - 1) / 2;
        let [a, b] = [self.grid[middle], self.grid[middle + 1]];
        Self::level_for((b[0] - a[0]).hypot(b[1] - a[1]) / GRID_STEP as f32)
    }

    /// The level to read when each output pixel spans `source_px` of the full-size picture.
    pub fn level_for(source_px: f32) -> usize {
        ((source_px * 1.3).log2() as usize).min(Image::LEVELS - 1)
    }

    /// The source coordinates of output row `y`, NaN where there are none. Both lists are padded.
    #[inline(always)]
    pub fn source_row(&self, y: usize, source: &mut [Vec<f32>; 2]) {
        let nodes = &self.grid[y / GRID_STEP * self.columns..];
        let down = (y % GRID_STEP) as f32 / GRID_STEP as f32;
        for (axis, source) in source.iter_mut().enumerate() {
            source.resize((self.columns - 1) * GRID_STEP, 0.0);
            let mut along = nodes
                .iter()
                .zip(&nodes[self.columns..])
                .map(|(upper, lower)| upper[axis] + (lower[axis] - upper[axis]) * down);
            let mut start = along.next().unwrap_or(f32::NAN);
            for (cell, end) in source.as_chunks_mut::<GRID_STEP>().0.iter_mut().zip(along) {
                let step = (end - start) / GRID_STEP as f32;
                *cell = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0].map(|across| start + step * across);
                start = end;
            }
        }
    }

    /// Output row after output row from `first_row` on, unrounded and NaN where the map shows nothing.
    /// `plane` is the source halved `level` times.
    pub fn fill(&self, output: &mut [f32], first_row: usize, plane: Plane, level: usize) {
        let mut source = [Vec::new(), Vec::new()];
        vectorised(
            #[inline(always)]
            || {
                for (y, row) in output.chunks_exact_mut(self.width.max(1)).enumerate() {
                    self.source_row(first_row + y, &mut source);
                    source.iter_mut().flatten().for_each(|coordinate| *coordinate = to_level(*coordinate, level));
                    plane.sample_all(&source[0], &source[1], row);
                }
            },
        );
    }

    /// `plane`, which is the source halved `level` times, through the map; `outside` where it shows nothing.
    pub fn plane(&self, plane: Plane, level: usize, outside: u8) -> PlaneBuffer {
        let mut output = PlaneBuffer::new(self.width, self.height);
        let mut values = vec![0.0; self.width * GRID_STEP];
        for (strip, codes) in output.data.chunks_mut(values.len().max(1)).enumerate() {
            self.fill(&mut values[..codes.len()], strip * GRID_STEP, plane, level);
            vectorised(
                #[inline(always)]
                || {
                    for (code, value) in codes.iter_mut().zip(&values) {
                        *code = if value.is_nan() { outside } else { whole((value + 0.5).floor()) as u8 };
                    }
                },
            );
        }
        output
    }

    /// Luma through the map, 0 where it shows nothing.
    pub fn luma(&self, image: &Image) -> PlaneBuffer {
        let level = self.level();
        self.plane(image.level(level), level, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::colour::Encoding;

    #[test]
    fn an_affine_map_of_a_ramp_is_exact_and_black_outside() {
        let ramp = Image::new(PlaneBuffer::from_fn(60, 60, |x, y| (x + 2 * y + 9) as u8), Encoding::JPEG);
        let turned = Warp::new([21, 13], |at| Some(Pixel::new(at.y + 5.0, 10.0 - at.x))).luma(&ramp);
        let expected = PlaneBuffer::from_fn(21, 13, |x, y| if x <= 10 { (y + 5 + 2 * (10 - x) + 9) as u8 } else { 0 });
        assert_eq!(turned, expected);
    }

    #[test]
    fn shrinking_reads_a_smaller_level_so_that_fine_stripes_do_not_alias() {
        let stripes = Image::new(PlaneBuffer::from_fn(128, 128, |x, _| 200 * (x % 2) as u8), Encoding::JPEG);
        let small = Warp::new([16, 16], |at| Some(at * 4.0)).luma(&stripes);
        assert!(small.data.iter().all(|&value| value == 100));
    }
}
