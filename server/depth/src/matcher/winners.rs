//! From the total costs of one row to each pixel's shift.

use pulp::Simd;

use super::bytes::Bytes;
use crate::rectify::BLOCK;
use crate::settings::SEARCHING;

pub struct Winners {
    /// A line for each shift, by the partner's column: a pixel's costs lie on a diagonal, and its rivals for one of the
    /// partner's pixels in a column. What is never tried keeps the highest cost.
    costs: Vec<u8>,
    stride: usize,
    shifts: usize,
    /// The best shift of each of the partner's pixels.
    from_partner: Vec<u8>,
}

impl Winners {
    pub fn new(width: usize, shifts: usize) -> Self {
        let stride = ((width + shifts).div_ceil(BLOCK) | 1) * BLOCK;
        let costs = vec![u8::MAX; (stride + 1) * (shifts + 1)];
        Self { costs, stride, shifts, from_partner: vec![0; stride] }
    }

    #[inline(always)]
    pub fn enter<S: Simd>(&mut self, simd: S, x: usize, first_shift: usize, totals: &[u8]) {
        for (total, line) in totals
            .chunks_exact(S::U8_LANES)
            .zip(self.costs[first_shift * (self.stride + 1) + x..].chunks_exact_mut(self.stride + 1))
        {
            Bytes::load(simd, total, 0).store(line, 0);
        }
    }

    /// Writes the shift of each pixel that has a clear one.
    #[inline(always)]
    pub fn choose<S: Simd>(&mut self, simd: S, first_shifts: &[usize], shifts: &mut [f32]) {
        for x in (0..shifts.len() + self.shifts - 1).step_by(S::U8_LANES) {
            self.argmin(simd, x, self.stride).0.store(&mut self.from_partner, x);
        }
        for x in (0..shifts.len()).step_by(S::U8_LANES) {
            let (winner, min) = self.argmin(simd, x, self.stride + 1);
            let mut lanes = [[0; BLOCK]; 2];
            winner.store(&mut lanes[0], 0);
            self.rival(simd, x, winner).minus(min).store(&mut lanes[1], 0);
            for (lane, (&winner, &margin)) in lanes[0].iter().zip(&lanes[1]).enumerate().take(S::U8_LANES) {
                let x = x + lane;
                let shift = usize::from(winner);
                let mutual = self.from_partner[x + shift].abs_diff(winner) <= SEARCHING.mutual_px;
                if mutual
                    & (margin >= SEARCHING.min_margin)
                    & (shift > first_shifts[x / BLOCK])
                    & (shift + 1 < self.shifts)
                {
                    // The tip of a V through the three costs.
                    let cost = |shift: usize| f32::from(self.costs[shift * (self.stride + 1) + x]);
                    let (before, after) = (cost(shift - 1), cost(shift + 1));
                    let higher = if before > after { before } else { after };
                    shifts[x] = f32::from(winner) + 0.5 * (before - after) / (higher - cost(shift));
                }
            }
        }
    }

    /// The first shift with the least cost, and that cost, reading from `x` on in steps of `step`.
    #[inline(always)]
    fn argmin<S: Simd>(&self, simd: S, x: usize, step: usize) -> (Bytes<S>, Bytes<S>) {
        let one = Bytes::all(simd, 1);
        // `since` counts the shifts since the least cost last fell.
        let mut min = Bytes::all(simd, u8::MAX);
        let mut since = Bytes::all(simd, 0);
        for shift in 0..self.shifts {
            let lesser = min.min(Bytes::load(simd, &self.costs, x + shift * step));
            since = since.plus(one).and(lesser.equals(min));
            min = lesser;
        }
        let last = Bytes::all(simd, (self.shifts - 1) as u8);
        (last.minus(since.min(last)), min)
    }

    /// The least cost of the shifts that are not next to `winner`.
    #[inline(always)]
    fn rival<S: Simd>(&self, simd: S, x: usize, winner: Bytes<S>) -> Bytes<S> {
        let one = Bytes::all(simd, 1);
        let three = Bytes::all(simd, 3);
        let mut min = Bytes::all(simd, u8::MAX);
        let mut past_neighbour = one.minus(winner);
        for shift in 0..self.shifts {
            // Wraps to 253 or more for the winner and its two neighbours, and is 0 elsewhere.
            let barred = past_neighbour.min(three).minus(three);
            min = min.min(Bytes::load(simd, &self.costs, x + shift * (self.stride + 1)).or(barred));
            past_neighbour = past_neighbour.plus(one);
        }
        min
    }
}
