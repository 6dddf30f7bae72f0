//! From the total costs of one row to each pixel's shift.

use pulp::Simd;

use super::bytes::Bytes;
use crate::rectify::BLOCK;

pub struct Totals {
    /// A line for each shift, by the partner's column: a pixel's costs lie on a diagonal, and its rivals for one of the
    /// partner's pixels in a column.
    costs: Vec<u8>,
    stride: usize,
    shifts: usize,
    /// The columns that were set for the row before.
    columns: Vec<usize>,
    /// The best shift of each of the partner's pixels.
    from_partner: Vec<u8>,
    unique: u8,
    slack: u8,
}

impl Totals {
    pub fn new(width: usize, shifts: usize) -> Self {
        let stride = ((width + shifts).div_ceil(BLOCK) | 1) * BLOCK;
        let (unique, slack) = (8u8, 1u8);
        let costs = vec![u8::MAX; stride * shifts];
        Self { costs, stride, shifts, columns: Vec::new(), from_partner: vec![0; stride], unique, slack }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, shift: usize, x: usize, total: Bytes<S>) {
        total.store(&mut self.costs, shift * (self.stride + 1) + x);
    }

    /// Writes the shift of each pixel in the vectors at `columns` that has a clear one.
    #[inline(always)]
    pub fn choose<S: Simd>(&mut self, simd: S, columns: &[usize], shifts: &mut [f32]) {
        for x in std::mem::replace(&mut self.columns, columns.to_vec()) {
            if !columns.contains(&x) {
                for shift in 0..self.shifts {
                    self.set(shift, x, Bytes::all(simd, u8::MAX));
                }
            }
        }
        let (Some(&first), Some(&last)) = (columns.first(), columns.last()) else { return };
        for x in (first..last + S::U8_LANES - 1 + self.shifts).step_by(S::U8_LANES) {
            self.least(simd, x, self.stride).0.store(&mut self.from_partner, x);
        }
        for &x in columns {
            let (winner, least) = self.least(simd, x, self.stride + 1);
            let mut lanes = [[0; BLOCK]; 2];
            winner.store(&mut lanes[0], 0);
            self.rival(simd, x, winner).minus(least).store(&mut lanes[1], 0);
            for (lane, (&winner, &margin)) in lanes[0].iter().zip(&lanes[1]).enumerate().take(S::U8_LANES) {
                let x = x + lane;
                let shift = usize::from(winner);
                let mutual = self.from_partner[x + shift].abs_diff(winner) <= self.slack;
                if mutual & (margin >= self.unique) & (shift > 0) & (shift + 1 < self.shifts) {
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
    fn least<S: Simd>(&self, simd: S, x: usize, step: usize) -> (Bytes<S>, Bytes<S>) {
        let one = Bytes::all(simd, 1);
        let (mut least, mut since) = (Bytes::all(simd, u8::MAX), Bytes::all(simd, 0));
        for shift in 0..self.shifts {
            let lesser = least.min(Bytes::load(simd, &self.costs, x + shift * step));
            (least, since) = (lesser, since.plus(one).and(lesser.equals(least)));
        }
        (Bytes::all(simd, (self.shifts - 1) as u8).minus(since.min(Bytes::all(simd, (self.shifts - 1) as u8))), least)
    }

    /// The least cost of the shifts that are not next to `winner`.
    #[inline(always)]
    fn rival<S: Simd>(&self, simd: S, x: usize, winner: Bytes<S>) -> Bytes<S> {
        let (one, three) = (Bytes::all(simd, 1), Bytes::all(simd, 3));
        let (mut least, mut past_neighbour) = (Bytes::all(simd, u8::MAX), one.minus(winner));
        for shift in 0..self.shifts {
            // Wraps to 253 or more for the winner and its two neighbours, and is 0 elsewhere.
            let barred = past_neighbour.min(three).minus(three);
            least = least.min(Bytes::load(simd, &self.costs, x + shift * (self.stride + 1)).or(barred));
            past_neighbour = past_neighbour.plus(one);
        }
        least
    }
}
