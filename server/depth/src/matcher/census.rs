//! A soft census: how much lighter or darker each of a pixel's neighbours is, flattening out within a few grey levels.
//! Exposure hardly changes it, a strong edge counts little more than faint shading, and noise counts less than both.

use vision::plane::whole;

use crate::field::{Field, combine, vectorised};

pub const CHANNELS: usize = 8;

pub struct Census {
    /// One picture for each neighbour.
    pub channels: [Vec<u8>; CHANNELS],
    /// Half the sum of the channels. Half the distance between two pixels is the sum of their channels' maxima less
    /// their two half sums, which takes fewer instructions than the distance itself.
    pub half_sum: Vec<u8>,
    pub width: usize,
}

impl Census {
    pub fn of(picture: &Field) -> Self {
        let (a, b) = (2isize, 1isize);
        let neighbours = if b > 0 {
            [[-a, 0], [a, 0], [0, -a], [0, a], [-b, -b], [b, -b], [-b, b], [b, b]]
        } else {
            [[-1, 0], [1, 0], [0, -1], [0, 1], [-a, -a], [a, -a], [-a, a], [a, a]]
        };
        let (half, soft, soft_share) = (12.0, 0.5, 0.01);
        let channels = neighbours.map(|[right, down]| {
            let mut channel = vec![0; picture.values().len()];
            combine(
                &mut channel,
                [picture.values(), picture.shifted(right, down)],
                #[inline(always)]
                move |[centre, neighbour]| {
                    let difference = neighbour - centre;
                    let sign = difference / (difference.abs() + soft + soft_share * centre);
                    whole(half + if sign.is_nan() { 0.0 } else { half * sign }) as u8
                },
            );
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
