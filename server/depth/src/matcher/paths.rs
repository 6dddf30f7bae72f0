//! Semi-global matching along six evenly spread directions.
//!
//! None of the six runs along a row, so the pixels of a row never wait for one another: a vector holds neighbouring
//! pixels, and no instruction looks across it.

use pulp::Simd;
use vision::plane::whole;

use super::bytes::Bytes;
use super::census::{CHANNELS, Census};
use super::winners::Totals;
use crate::field::{Field, combine};
use crate::rectify::BLOCK;

/// Columns that each of a sweep's three paths moves with every row.
const SLOPES: [isize; 3] = [-2, 0, 2];

/// For each pixel of the reference, the shift that wins clearly and in both pictures, or NaN.
pub fn best_shifts(pictures: &[Field; 2], shifts: usize) -> Field {
    let mut grey = vec![0; pictures[0].width * (pictures[0].height + 2 * GREY_BORDER)];
    combine(
        &mut grey[GREY_BORDER * pictures[0].width..][..pictures[0].values().len()],
        [pictures[0].values()],
        #[inline(always)]
        |[value]| whole(if value.is_nan() { 0.0 } else { value }) as u8,
    );
    let penalties = [6u8, 60u8, 24u8, 2u8];
    let census = pictures.each_ref().map(Census::of);
    pulp::Arch::new().dispatch(Search { pictures, census, grey, shifts, penalties })
}

const GREY_BORDER: usize = 2;

struct Search<'a> {
    pictures: &'a [Field; 2],
    census: [Census; 2],
    /// The reference, between [`GREY_BORDER`] blank rows.
    grey: Vec<u8>,
    shifts: usize,
    penalties: [u8; 4],
}

impl pulp::WithSimd for Search<'_> {
    type Output = Field;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Field {
        let (width, height, lanes) = (self.pictures[0].width, self.pictures[0].height, S::U8_LANES);
        let columns: Vec<Vec<usize>> = (0..height).map(|y| self.columns_in_view(y, lanes)).collect();
        let vector_bytes = self.shifts * lanes;
        let mut from_above = vec![0; columns.iter().map(Vec::len).sum::<usize>() * vector_bytes];
        let mut sweep = Sweep::new(width, height, self.shifts, 1);
        let mut kept = from_above.chunks_exact_mut(vector_bytes);
        for (y, columns) in columns.iter().enumerate() {
            sweep.next_row();
            for (&x, kept) in columns.iter().zip(&mut kept) {
                self.advance(
                    simd,
                    &mut sweep,
                    [x, y],
                    #[inline(always)]
                    |shift, total| total.store(kept, shift * lanes),
                );
            }
        }
        let mut best = Field::unknown(width, height);
        let mut totals = Totals::new(width, self.shifts);
        let mut sweep = Sweep::new(width, height, self.shifts, -1);
        let mut kept = from_above.chunks_exact(vector_bytes).rev();
        for (y, columns) in columns.iter().enumerate().rev() {
            sweep.next_row();
            for (&x, kept) in columns.iter().rev().zip(&mut kept) {
                self.advance(
                    simd,
                    &mut sweep,
                    [x, y],
                    #[inline(always)]
                    |shift, total| totals.set(shift, x, total.saturating_plus(Bytes::load(simd, kept, shift * lanes))),
                );
            }
            totals.choose(simd, columns, &mut best.values_mut()[y * width..][..width]);
        }
        best
    }
}

impl Search<'_> {
    /// The first column of each vector worth matching. Whole blocks are left out, the same on every CPU.
    fn columns_in_view(&self, y: usize, lanes: usize) -> Vec<usize> {
        let shown = |side: usize, x: usize, length: usize| {
            self.pictures[side].row(y)[x..][..length].iter().step_by(7).any(|value| !value.is_nan())
        };
        let blocks = (0..self.pictures[0].width).step_by(BLOCK);
        let blocks = blocks.filter(|&x| shown(0, x, BLOCK) && shown(1, x, BLOCK + self.shifts));
        blocks.flat_map(|x| (x..x + BLOCK).step_by(lanes)).collect()
    }

    /// Carries a sweep's paths on to one vector of pixels, and gives each shift's cost with what the paths add to it.
    #[inline(always)]
    fn advance<S: Simd>(&self, simd: S, sweep: &mut Sweep, [x, y]: [usize; 2], mut give: impl FnMut(usize, Bytes<S>)) {
        let ([reference, partner], zero) = (&self.census, Bytes::all(simd, 0));
        let (here, there, reach) = (y * reference.width + x, y * partner.width + x, self.shifts + S::U8_LANES - 1);
        let (mut own, mut others) = ([zero; CHANNELS], [&partner.half_sum[there..][..reach]; CHANNELS]);
        for channel in 0..CHANNELS {
            own[channel] = Bytes::load(simd, &reference.channels[channel], here);
            others[channel] = &partner.channels[channel][there..][..reach];
        }
        let own_sum = zero.minus(Bytes::load(simd, &reference.half_sum, here));
        let other_sums = &partner.half_sum[there..][..reach];
        let (stride, step, down) = (sweep.stride, Bytes::all(simd, self.penalties[0]), sweep.down);
        let [a, b, c] = &mut sweep.paths;
        let jump =
            |slope: isize| (here + GREY_BORDER * reference.width) as isize - down * reference.width as isize - slope;
        let mut fronts = [
            a.front(simd, x, stride, self.jump_penalty(simd, here, jump(SLOPES[0]) as usize)),
            b.front(simd, x, stride, self.jump_penalty(simd, here, jump(SLOPES[1]) as usize)),
            c.front(simd, x, stride, self.jump_penalty(simd, here, jump(SLOPES[2]) as usize)),
        ];
        for shift in 0..self.shifts {
            let mut cost = own_sum.minus(Bytes::load(simd, other_sums, shift));
            for channel in 0..CHANNELS {
                cost = cost.plus(own[channel].max(Bytes::load(simd, others[channel], shift)));
            }
            let mut added = zero;
            for front in &mut fronts {
                added = added.plus(front.step(simd, shift * stride, stride, cost, step));
            }
            give(shift, added.saturating_plus(cost));
        }
        for front in fronts {
            front.least_now.store(front.costs, (self.shifts + 1) * stride);
        }
    }

    /// Depth jumps where the picture does, so a jump is cheaper there.
    #[inline(always)]
    fn jump_penalty<S: Simd>(&self, simd: S, here: usize, before: usize) -> Bytes<S> {
        let [_, jump, at_edge, doublings] = self.penalties;
        let here = Bytes::load(simd, &self.grey, here + GREY_BORDER * self.census[0].width);
        let mut edge = here.distance(Bytes::load(simd, &self.grey, before));
        for _ in 0..doublings {
            edge = edge.saturating_plus(edge);
        }
        Bytes::all(simd, jump).minus(edge.min(Bytes::all(simd, jump - at_edge)))
    }
}

/// Three paths that cross the picture downward or upward together.
struct Sweep {
    paths: [Path; 3],
    stride: usize,
    width: usize,
    down: isize,
}

/// The cheapest way to reach each pixel of a row at each shift. It is updated in place: as a slanted path moves along
/// the row, `start` moves the other way.
struct Path {
    /// A line for each shift, one more that no shift reaches, and a line of each pixel's least cost.
    costs: Vec<u8>,
    start: usize,
    slope: isize,
    shifts: usize,
}

const UNREACHED: u8 = 200;

impl Sweep {
    fn new(width: usize, height: usize, shifts: usize, down: isize) -> Self {
        // An odd number of cache lines, so that the lines of one pixel do not all fall into the same sets.
        let stride = ((width / BLOCK) | 1) * BLOCK;
        let paths = SLOPES.map(|slope| {
            let travel = slope.unsigned_abs() * height;
            let start = if slope > 0 { travel } else { 0 };
            let mut costs = vec![0; (shifts + 2) * stride + travel];
            costs[start + shifts * stride..][..stride].fill(UNREACHED);
            Path { costs, start, slope, shifts }
        });
        Self { paths, stride, width, down }
    }

    /// Paths that enter from the side start afresh.
    fn next_row(&mut self) {
        for path in self.paths.iter_mut().filter(|path| path.slope != 0) {
            path.start = path.start.wrapping_add_signed(-path.slope);
            let entering = path.start + if path.slope > 0 { 0 } else { self.width - 2 };
            for line in 0..path.shifts + 2 {
                let fresh = if line == path.shifts { UNREACHED } else { 0 };
                path.costs[entering + line * self.stride..][..2].fill(fresh);
            }
        }
    }
}

/// One path at one vector of pixels, on its way through the shifts.
struct Front<'a, S: Simd> {
    costs: &'a mut [u8],
    below: Bytes<S>,
    level: Bytes<S>,
    least_before: Bytes<S>,
    least_now: Bytes<S>,
    jump: Bytes<S>,
}

impl Path {
    #[inline(always)]
    fn front<S: Simd>(&mut self, simd: S, x: usize, stride: usize, jump: Bytes<S>) -> Front<'_, S> {
        let costs = &mut self.costs[self.start + x..][..(self.shifts + 1) * stride + S::U8_LANES];
        let (level, least_before) = (Bytes::load(simd, costs, 0), Bytes::load(simd, costs, (self.shifts + 1) * stride));
        Front { costs, below: level, level, least_before, least_now: Bytes::all(simd, u8::MAX), jump }
    }
}

impl<S: Simd> Front<'_, S> {
    /// What this path adds to the cost of the shift whose line starts at `line`.
    #[inline(always)]
    fn step(&mut self, simd: S, line: usize, stride: usize, cost: Bytes<S>, step: Bytes<S>) -> Bytes<S> {
        let above = Bytes::load(simd, self.costs, line + stride);
        let added = self.level.min(self.below.min(above).plus(step)).minus(self.least_before).min(self.jump);
        let reached = cost.plus(added);
        reached.store(self.costs, line);
        (self.below, self.level, self.least_now) = (self.level, above, self.least_now.min(reached));
        added
    }
}
