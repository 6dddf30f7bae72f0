//! The best corner of each cell of a picture, by the smaller eigenvalue of the structure tensor (Shi and Tomasi).

use shared::lens::Pixel;
use vision::image::Image;
use vision::plane::Plane;
use vision::statistics::mean;

use super::{SIDE, vectorised};
use crate::settings::PATCHES;

#[derive(Clone, Copy, Debug)]
pub struct Corner {
    /// At full size.
    pub pixel: Pixel,
    /// The mean squared gradient in the weaker direction, in grey levels a pixel.
    pub strength: f32,
}

/// The rows and columns that a corner's strength is summed over.
const WINDOW: usize = 5;

/// The corners of pyramid level `level`, at most one in each square of `cell_px` full-size pixels.
pub fn detect(image: &Image, level: usize, cell_px: usize) -> Vec<Corner> {
    let plane = image.level(level);
    let cell = (cell_px >> level).max(2);
    let size = f64::from(1 << level);
    if plane.width <= 2 * SIDE || plane.height <= 2 * SIDE {
        return Vec::new();
    }
    let weakest =
        PATCHES.weakest_corner * (mean_grey(plane) / PATCHES.usual_grey).clamp(PATCHES.min_grey_share, 1.0).powi(2);
    let mut best = vec![(weakest, 0, 0); plane.width.div_ceil(cell) * plane.height.div_ceil(cell)];
    vectorised(
        #[inline(always)]
        || {
            let mut strengths = Strengths::new(plane.width);
            let mut rows = [0; 3].map(|_| vec![0.0; plane.width]);
            for newest in 1..plane.height - SIDE / 2 {
                rows.rotate_left(1);
                strengths.advance(plane, newest, &mut rows[2]);
                if let Some(y) = newest.checked_sub(WINDOW / 2 + 1).filter(|&y| y >= SIDE / 2) {
                    keep_peaks(&rows, y, cell, &mut best[y / cell * plane.width.div_ceil(cell)..]);
                }
            }
        },
    );
    let corners = best.into_iter().filter(|&(_, x, _)| x > 0);
    let full_size = |coordinate: usize| (coordinate as f64 + 0.5) * size - 0.5;
    corners.map(|(strength, x, y)| Corner { pixel: Pixel::new(full_size(x), full_size(y)), strength }).collect()
}

fn mean_grey(plane: Plane) -> f32 {
    let greys = plane.rows().step_by(SIDE).flat_map(|row| row.iter().step_by(SIDE));
    mean(greys.map(|&grey| f64::from(grey))).unwrap_or(0.0) as f32
}

/// Notes each local maximum of the middle row that beats the best of its cell.
#[inline(always)]
fn keep_peaks([above, row, below]: &[Vec<f32>; 3], y: usize, cell: usize, best: &mut [(f32, usize, usize)]) {
    for (column, (strengths, best)) in row.chunks(cell).zip(best).enumerate() {
        if !strengths.iter().fold(false, |any, &strength| any | (strength > best.0)) {
            continue;
        }
        for x in (column * cell).max(SIDE / 2)..(column * cell + cell).min(row.len() - SIDE / 2) {
            if row[x] > best.0
                && [above, row, below].iter().all(|near| near[x - 1..=x + 1].iter().all(|&v| v <= row[x]))
            {
                *best = (row[x], x, y);
            }
        }
    }
}

/// Running sums of the gradients' products down each column. They are whole numbers, so floats hold them exactly.
struct Strengths {
    recent: [[Vec<f32>; 3]; WINDOW],
    sums: [Vec<f32>; 3],
}

impl Strengths {
    fn new(width: usize) -> Self {
        let zeros = || [0; 3].map(|_| vec![0.0; width - 2]);
        Self { recent: [0; WINDOW].map(|_| zeros()), sums: zeros() }
    }

    /// Takes in row `y`, and writes the strengths of the row half a window above it.
    #[inline(always)]
    fn advance(&mut self, plane: Plane, y: usize, strengths: &mut [f32]) {
        let count = plane.width - 2;
        let (left, right) = (&plane.row(y)[..count], &plane.row(y)[2..][..count]);
        let (above, below) = (&plane.row(y - 1)[1..][..count], &plane.row(y + 1)[1..][..count]);
        for (term, (sums, oldest)) in self.sums.iter_mut().zip(&mut self.recent[y % WINDOW]).enumerate() {
            let (a, b) = if term == 2 { (above, below) } else { (left, right) };
            let (c, d) = if term == 0 { (left, right) } else { (above, below) };
            let sums = &mut sums[..count];
            let oldest = &mut oldest[..count];
            for x in 0..count {
                let product = (f32::from(b[x]) - f32::from(a[x])) * (f32::from(d[x]) - f32::from(c[x]));
                sums[x] += product - oldest[x];
                oldest[x] = product;
            }
        }
        let inner = count + 1 - WINDOW;
        let [xx, xy, yy] = self.sums.each_ref().map(|sums| [0, 1, 2, 3, 4].map(|shift| &sums[shift..][..inner]));
        for (x, strength) in strengths[1 + WINDOW / 2..][..inner].iter_mut().enumerate() {
            let total = |sums: &[&[f32]; WINDOW]| sums[0][x] + sums[1][x] + sums[2][x] + sums[3][x] + sums[4][x];
            let (xx, xy, yy) = (total(&xx), total(&xy), total(&yy));
            *strength = (xx + yy - ((xx - yy) * (xx - yy) + 4.0 * xy * xy).sqrt()) / (8 * WINDOW * WINDOW) as f32;
        }
    }
}
