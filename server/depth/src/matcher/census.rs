//! A soft census: how much lighter or darker each of a pixel's neighbours is, flattening out within a few grey levels.
//! Exposure hardly changes it, a strong edge counts little more than faint shading, and noise counts less than both.

use pulp::Simd;
use vision::plane::whole;
use vision::simd::vectorised;

use super::bytes::Bytes;
use crate::aligned::Aligned;
use crate::field::{Field, combine};
use crate::rectify::{BLOCK, MAX_SHIFTS};
use crate::settings::SEARCHING;

const NEIGHBOURS: [[isize; 2]; 8] = [[-2, 0], [2, 0], [0, -2], [0, 2], [-1, -1], [1, -1], [-1, 1], [1, 1]];
const CHANNELS: usize = NEIGHBOURS.len();
/// A channel where the neighbour is as bright as the pixel, or unknown. It runs from 0 to twice this.
const LEVEL: f32 = 12.0;

pub struct Census {
    /// One picture for each neighbour.
    channels: [Vec<u8>; CHANNELS],
    /// Half the sum of the channels. Half the distance between two pixels is the sum of their channels' maxima less
    /// their two half sums, which takes fewer instructions than the distance itself.
    half_sum: Vec<u8>,
    width: usize,
}

impl Census {
    pub fn of(picture: &Field) -> Self {
        let channels = NEIGHBOURS.map(|[right, down]| {
            let mut channel = vec![0; picture.values().len()];
            combine(&mut channel, [picture.values(), picture.shifted(right, down)], |[centre, neighbour]| {
                let difference = neighbour - centre;
                let sign = difference / (difference.abs() + SEARCHING.soft_levels + SEARCHING.soft_share * centre);
                whole(LEVEL + if sign.is_nan() { 0.0 } else { LEVEL * sign }) as u8
            });
            channel
        });
        let mut half_sum = vec![0u8; picture.values().len()];
        vectorised(
            #[inline(always)]
            || {
                for channel in &channels {
                    half_sum.iter_mut().zip(channel).for_each(|(sum, value)| *sum += value);
                }
                half_sum.iter_mut().for_each(|sum| *sum /= 2);
            },
        );
        Self { channels, half_sum, width: picture.width }
    }
}

/// The costs of one vector of the reference's pixels at each shift that is tried.
pub struct Costs {
    /// The stretch of the partner's channels and half sum that they are compared with. At fixed distances from each
    /// other, all are read through one pointer.
    stretch: [[u8; MAX_SHIFTS + 1 + BLOCK]; CHANNELS + 1],
    /// A vector for each shift from the first on.
    pub by_shift: Aligned<u8>,
}

impl Costs {
    pub fn new(bytes: usize) -> Self {
        Self { stretch: [[0; _]; _], by_shift: Aligned::filled(0, bytes) }
    }

    /// Also adds them to `totals`, whose wait for memory then hides behind this arithmetic.
    #[inline(always)]
    pub fn compute<S: Simd>(
        &mut self,
        simd: S,
        [reference, partner]: &[Census; 2],
        [x, y]: [usize; 2],
        first_shift: usize,
        totals: &mut [u8],
    ) {
        let (here, there) = (y * reference.width + x, y * partner.width + x + first_shift);
        let reach = totals.len() / S::U8_LANES + S::U8_LANES - 1;
        for (stretch, channel) in self.stretch.iter_mut().zip(partner.channels.iter().chain([&partner.half_sum])) {
            stretch[..reach].copy_from_slice(&channel[there..][..reach]);
        }
        let own_sum = Bytes::load(simd, &reference.half_sum, here);
        let mut own = [own_sum; CHANNELS];
        for (own, channel) in own.iter_mut().zip(&reference.channels) {
            *own = Bytes::load(simd, channel, here);
        }
        let vectors = self.by_shift.chunks_exact_mut(S::U8_LANES).zip(totals.chunks_exact_mut(S::U8_LANES));
        for (shift, (costs, totals)) in (0..MAX_SHIFTS).zip(vectors) {
            let mut cost = Bytes::all(simd, 0).minus(own_sum).minus(Bytes::load(simd, &self.stretch[CHANNELS], shift));
            for (own, stretch) in own.iter().zip(&self.stretch) {
                cost = cost.plus(own.max(Bytes::load(simd, stretch, shift)));
            }
            cost.store(costs, 0);
            Bytes::load(simd, totals, 0).saturating_plus(cost).store(totals, 0);
        }
    }
}
