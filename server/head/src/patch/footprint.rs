//! Where a patch lies in a picture: a quadratic map, which follows a fisheye's curvature where an affine one would
//! shift every measurement the same way.

use nalgebra::{Matrix2, Vector2};
use shared::lens::Pixel;
use vision::image::Image;
use vision::plane::{Plane, to_level};

use super::grid::{Grid, OFFSETS, Patch, SIDE};
use super::vectorised;

const REACH: f32 = (SIDE / 2) as f32;

/// The offsets, in a patch's pixels, whose images fix a footprint.
pub const NODES: [[f32; 2]; 6] = [[0.0, 0.0], [REACH, 0.0], [-REACH, 0.0], [0.0, REACH], [0.0, -REACH], [REACH, REACH]];

/// From an offset (u, v) in the patch to full-size pixels of a picture.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub centre: Vector2<f32>,
    pub linear: Matrix2<f32>,
    /// The terms in u², uv and v².
    curvature: [Vector2<f32>; 3],
}

impl Footprint {
    pub fn affine(centre: &Pixel, linear: Matrix2<f32>) -> Self {
        Self { centre: centre.coords.cast(), linear, curvature: [Vector2::zeros(); 3] }
    }

    /// The footprint that takes [`NODES`] to `pixels`.
    pub fn through(pixels: &[Pixel; 6]) -> Self {
        let [right, left, below, above, diagonal] =
            [1, 2, 3, 4, 5].map(|node| (pixels[node] - pixels[0]).cast::<f32>());
        let linear = Matrix2::from_columns(&[right - left, below - above]) / (2.0 * REACH);
        let curvature = [(right + left) / 2.0, diagonal - right - below, (below + above) / 2.0];
        Self { centre: pixels[0].coords.cast(), linear, curvature: curvature.map(|term| term / (REACH * REACH)) }
    }

    pub fn pixel(&self) -> Pixel {
        self.centre.cast().into()
    }

    /// The footprint of a patch whose pixels are `factor` times as large.
    pub fn enlarged(&self, factor: f32) -> Self {
        let curvature = self.curvature.map(|term| term * (factor * factor));
        Self { centre: self.centre, linear: self.linear * factor, curvature }
    }

    /// The picture's pixels to one of the patch's.
    pub fn scale(&self) -> f32 {
        self.linear.determinant().max(0.0).sqrt()
    }

    /// 1 for a square; grows as it is squeezed, and is infinite for a patch seen from behind.
    pub fn distortion(&self) -> f32 {
        self.linear.norm_squared() / (2.0 * self.linear.determinant().max(0.0))
    }

    /// The picture's values under the patch, from the level of about its size; `None` unless all lie in the picture.
    #[inline(always)]
    pub fn sample(&self, image: &Image) -> Option<Grid> {
        let level = ((self.scale() * 1.25) as usize).max(1).ilog2().min(Image::LEVELS as u32 - 1) as usize;
        let shrunk = Self {
            centre: self.centre.map(|coordinate| to_level(coordinate, level)),
            linear: self.linear / (1 << level) as f32,
            curvature: self.curvature.map(|term| term / (1 << level) as f32),
        };
        shrunk.read(image.level(level))
    }

    pub fn cut(&self, image: &Image) -> Option<Patch> {
        let grid = vectorised(
            #[inline(always)]
            || self.sample(image),
        );
        grid.map(|grid| grid.map(|row| row.map(|value| (value + 0.5) as u8)))
    }

    #[inline(always)]
    fn read(&self, plane: Plane) -> Option<Grid> {
        /// Adding this leaves a whole number in the low bits of a float, which is faster than a cast.
        const WHOLE: f32 = (1 << 23) as f32;
        let [uu, uv, vv] = self.curvature;
        let reach = self.linear.abs().column_sum() * REACH + (uu.abs() + uv.abs() + vv.abs()) * (REACH * REACH);
        let (low, high) = ((self.centre - reach).map(f32::floor), self.centre + reach);
        let inside =
            low.x >= 0.0 && low.y >= 0.0 && high.x < plane.width as f32 - 1.0 && high.y < plane.height as f32 - 1.0;
        if !inside {
            return None;
        }
        let window = &plane.data[low.y as usize * plane.stride + low.x as usize..];
        // Every row is likely a cache miss; asking for them all at once makes the waits overlap.
        let last_column = (high.x - low.x) as usize;
        let rows = (high.y - low.y) as usize + 2;
        std::hint::black_box(
            (0..rows).fold(0, |sum, row| sum ^ window[row * plane.stride] ^ window[row * plane.stride + last_column]),
        );
        let mut starts = [[0u32; SIDE]; SIDE];
        let mut fractions = [[[0.0; SIDE]; SIDE]; 2];
        for (row, v) in OFFSETS.into_iter().enumerate() {
            let middle = self.centre - low + (self.linear.column(1) + vv * v) * v;
            let step = self.linear.column(0) + uv * v;
            let [x0, y0]: [f32; 2] = middle.into();
            let [x1, y1]: [f32; 2] = step.into();
            let [x2, y2]: [f32; 2] = uu.into();
            for (column, u) in OFFSETS.into_iter().enumerate() {
                let (x, y) = (x0 + u * (x1 + u * x2), y0 + u * (y1 + u * y2));
                fractions[0][row][column] = x - x.floor();
                fractions[1][row][column] = y - y.floor();
                starts[row][column] = (y.floor() * plane.stride as f32 + x.floor() + WHOLE).to_bits() & ((1 << 23) - 1);
            }
        }

        Some(blend(window, plane.stride, &starts, &fractions))
    }
}

/// Bilinear values, given where in `window` each top left pixel is.
#[inline(always)]
fn blend(window: &[u8], stride: usize, starts: &[[u32; SIDE]; SIDE], [across, down]: &[Grid; 2]) -> Grid {
    let lower = &window[stride..];
    let upper = &window[..lower.len()];
    let mut pairs = [[[0u16; SIDE]; SIDE]; 2];
    let [upper_pairs, lower_pairs] = pairs.each_mut().map(|pairs| pairs.as_flattened_mut());
    for ((&start, above), below) in starts.as_flattened().iter().zip(upper_pairs).zip(lower_pairs) {
        let pair = |row: &[u8]| u16::from_le_bytes([row[start as usize], row[start as usize + 1]]);
        assert!(start as usize + 1 < lower.len(), "the footprint lies in the picture");
        *above = pair(upper);
        *below = pair(lower);
    }
    super::grid::grid_of(
        #[inline(always)]
        |y, x| {
            let along =
                |pair: u16| f32::from(pair & 255) + (f32::from(pair >> 8) - f32::from(pair & 255)) * across[y][x];
            let (above, below) = (along(pairs[0][y][x]), along(pairs[1][y][x]));
            above + (below - above) * down[y][x]
        },
    )
}
