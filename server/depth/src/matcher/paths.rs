//! Semi-global matching along six evenly spread directions. The unknown is each pixel's shift, a disparity counted from
//! the nearest. Along each path, dynamic programming minimises the census costs plus penalties for steps and jumps.
//!
//! None of the six runs along a row, so the pixels of a row never wait for one another: a vector holds neighbouring
//! pixels, and no instruction looks across it.

use pulp::Simd;
use vision::plane::whole;

use super::bytes::Bytes;
use super::census::{Census, Costs};
use super::winners::Winners;
use crate::aligned::Aligned;
use crate::field::{Field, combine};
use crate::rectify::BLOCK;
use crate::settings::SEARCHING;

/// Columns that each of a sweep's three paths moves with every row.
const SLOPES: [isize; 3] = [-2, 0, 2];
/// Rows around the reference's levels, so that every pixel has one before it on each path.
const BORDER_ROWS: usize = 2;
/// More than any path's cost, and still short of overflow.
const UNREACHED: u8 = 200;

/// For each pixel of the reference, the shift that wins clearly and in both pictures, or NaN.
pub fn best_shifts(pictures: &[Field; 2], first_shifts: &[usize], shifts: usize) -> Field {
    let Field { width, height, .. } = pictures[0];
    let mut levels = vec![0; width * (height + 2 * BORDER_ROWS)];
    combine(&mut levels[BORDER_ROWS * width..][..width * height], [pictures[0].values()], |[level]| whole(level) as u8);
    pulp::Arch::new().dispatch(Search {
        census: pictures.each_ref().map(Census::of),
        levels,
        width,
        height,
        first_shifts,
        shifts,
    })
}

struct Search<'a> {
    census: [Census; 2],
    levels: Vec<u8>,
    width: usize,
    height: usize,
    /// For each block.
    first_shifts: &'a [usize],
    shifts: usize,
}

impl pulp::WithSimd for Search<'_> {
    type Output = Field;

    /// Sweeps down and keeps each pixel's cost and its paths' charges; then sweeps up, adding the same and choosing
    /// row by row.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Field {
        let row_bytes: usize = self.first_shifts.iter().map(|first| (self.shifts - first) * BLOCK).sum();
        let mut totals = Aligned::filled(0, self.height * row_bytes);
        let mut costs = Costs::new(self.shifts * S::U8_LANES);
        let mut winners = Winners::new(self.width, self.shifts);
        let mut best = Field::unknown(self.width, self.height);
        for down in [1, -1] {
            let mut paths = SLOPES.map(|slope| Path::new(&self, slope));
            for row in 0..self.height {
                let y = if down > 0 { row } else { self.height - 1 - row };
                paths.iter_mut().for_each(Path::next_row);
                let mut start = y * row_bytes;
                for x in (0..self.width).step_by(S::U8_LANES) {
                    let first = self.first_shifts[x / BLOCK];
                    let totals = &mut totals[start..][..(self.shifts - first) * S::U8_LANES];
                    start += totals.len();
                    costs.compute(simd, &self.census, [x, y], first, totals);
                    for path in &mut paths {
                        let jump = self.jump_penalty(simd, [x, y], [path.slope, down]);
                        path.advance(simd, [x, first], jump, &costs.by_shift, totals);
                    }
                    if down < 0 {
                        winners.enter(simd, x, first, totals);
                    }
                }
                if down < 0 {
                    winners.choose(simd, self.first_shifts, &mut best.values_mut()[y * self.width..][..self.width]);
                }
            }
        }
        best
    }
}

impl Search<'_> {
    /// Depth jumps where the picture does, so a jump is cheaper there.
    #[inline(always)]
    fn jump_penalty<S: Simd>(&self, simd: S, [x, y]: [usize; 2], [right, down]: [isize; 2]) -> Bytes<S> {
        let here = (y + BORDER_ROWS) * self.width + x;
        let before = here.wrapping_add_signed(-down * self.width as isize - right);
        let edge = Bytes::load(simd, &self.levels, here).distance(Bytes::load(simd, &self.levels, before));
        let twice = edge.saturating_plus(edge);
        let relief =
            twice.saturating_plus(twice).min(Bytes::all(simd, SEARCHING.jump_penalty - SEARCHING.edge_penalty));
        Bytes::all(simd, SEARCHING.jump_penalty).minus(relief)
    }
}

/// The cheapest way along one direction to each pixel of a row, at each shift. It is updated in place: as a slanted
/// path moves along the row, `start` moves the other way.
struct Path {
    /// A line for each shift, a line that no shift reaches, and a line of each pixel's least cost.
    costs: Aligned<u8>,
    start: usize,
    stride: usize,
    slope: isize,
    width: usize,
    shifts: usize,
}

impl Path {
    fn new(&Search { width, height, shifts, .. }: &Search, slope: isize) -> Self {
        // An odd number of cache lines, so that the lines of one pixel do not all fall into the same sets.
        let stride = ((width / BLOCK) | 1) * BLOCK;
        let travel = slope.unsigned_abs() * height;
        let start = if slope > 0 { travel } else { 0 };
        let mut costs = Aligned::filled(0, (shifts + 2) * stride + travel);
        costs[start + shifts * stride..][..stride].fill(UNREACHED);
        Self { costs, start, stride, slope, width, shifts }
    }

    /// Where the path enters from the side, it starts afresh.
    fn next_row(&mut self) {
        self.start = self.start.wrapping_add_signed(-self.slope);
        let entering = self.start + if self.slope > 0 { 0 } else { self.width - 2 };
        for line in (0..self.shifts + 2).filter(|_| self.slope != 0) {
            self.costs[entering + line * self.stride..][..2].fill(if line == self.shifts { UNREACHED } else { 0 });
        }
    }

    /// Goes on to the vector of pixels at `x`, and adds what it charges for each shift from `first` on to `totals`.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, [x, first]: [usize; 2], jump: Bytes<S>, costs: &[u8], totals: &mut [u8]) {
        let (lines, minima) = self.costs[self.start + x..].split_at_mut((self.shifts + 1) * self.stride);
        let min_before = Bytes::load(simd, minima, 0);
        let mut min = Bytes::all(simd, u8::MAX);
        let (mut line, lines) = lines[first * self.stride..].split_at_mut(self.stride);
        let step = Bytes::all(simd, SEARCHING.step_penalty);
        let mut same = Bytes::load(simd, line, 0);
        let mut below = same;
        let vectors = costs.chunks_exact(S::U8_LANES).zip(totals.chunks_exact_mut(S::U8_LANES));
        for ((cost, totals), next_line) in vectors.zip(lines.chunks_exact_mut(self.stride)) {
            let above = Bytes::load(simd, next_line, 0);
            let penalty = same.min(below.min(above).plus(step)).minus(min_before).min(jump);
            let reached = Bytes::load(simd, cost, 0).plus(penalty);
            reached.store(line, 0);
            Bytes::load(simd, totals, 0).saturating_plus(penalty).store(totals, 0);
            below = same;
            same = above;
            min = min.min(reached);
            line = next_line;
        }
        min.store(minima, 0);
    }
}
