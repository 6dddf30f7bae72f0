//! Nearest neighbours among a few hundred points, by brute force, which at that size beats a tree.

const LANES: usize = 16;

/// In blocks, each with one list for each coordinate.
pub struct Candidates<const N: usize>(Vec<[[f32; LANES]; N]>);

impl<const N: usize> Candidates<N> {
    pub fn new(points: impl Iterator<Item = [f32; N]>) -> Self {
        let points: Vec<[f32; N]> = points.collect();
        let block = |points: &[[f32; N]]| {
            std::array::from_fn(|axis| {
                std::array::from_fn(|lane| points.get(lane).map_or(f32::INFINITY, |point| point[axis]))
            })
        };
        Self(points.chunks(LANES).map(block).collect())
    }

    pub fn nearest(&self, point: [f32; N], within: f32) -> Option<usize> {
        /// Squared distances sort as their bits do, which leaves the low bits free to carry the index.
        const INDEX_BITS: u32 = 0xfff;
        let mut best = [u32::MAX; LANES];
        vision::simd::vectorised(
            #[inline(always)]
            || {
                for (first, block) in (0..).step_by(LANES).zip(&self.0) {
                    let mut squares = [0f32; LANES];
                    for axis in 0..N {
                        for lane in 0..LANES {
                            squares[lane] += (block[axis][lane] - point[axis]).powi(2);
                        }
                    }
                    for lane in 0..LANES {
                        best[lane] = best[lane].min(squares[lane].to_bits() & !INDEX_BITS | (first + lane as u32));
                    }
                }
            },
        );
        let best = best.into_iter().min()?;
        (f32::from_bits(best & !INDEX_BITS) < within * within).then_some((best & INDEX_BITS) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_point_is_found_in_any_block_and_only_within_reach() {
        let candidates = Candidates::new((0..37).map(|index| [index as f32, 0.0]));
        assert_eq!(
            [0.2, 15.6, 36.4, 38.0].map(|x| candidates.nearest([x, 0.3], 1.0)),
            [Some(0), Some(16), Some(36), None]
        );
        assert_eq!(Candidates::new(std::iter::empty()).nearest([0.0], 1.0), None);
    }
}
