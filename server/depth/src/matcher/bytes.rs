//! A vector of bytes as wide as this CPU's, with the few operations that matching needs.

use pulp::Simd;

#[derive(Clone, Copy)]
pub struct Bytes<S: Simd>(S, S::u8s);

macro_rules! lane_by_lane {
    ($($name:ident $operation:ident),*) => {$(
        #[inline(always)]
        pub fn $name(self, other: Self) -> Self {
            Self(self.0, self.0.$operation(self.1, other.1))
        }
    )*};
}

impl<S: Simd> Bytes<S> {
    // `plus` and `minus` wrap.
    lane_by_lane!(plus add_u8s, minus sub_u8s, min min_u8s, max max_u8s, and and_u8s, or or_u8s);

    #[inline(always)]
    pub fn all(simd: S, value: u8) -> Self {
        Self(simd, simd.splat_u8s(value))
    }

    #[inline(always)]
    pub fn load(simd: S, from: &[u8], at: usize) -> Self {
        Self(simd, *bytemuck::from_bytes(&from[at..at + S::U8_LANES]))
    }

    #[inline(always)]
    pub fn store(self, to: &mut [u8], at: usize) {
        to[at..at + S::U8_LANES].copy_from_slice(bytemuck::bytes_of(&self.1));
    }

    #[inline(always)]
    pub fn saturating_plus(self, other: Self) -> Self {
        self.plus(other.min(Self(self.0, self.0.not_u8s(self.1))))
    }

    #[inline(always)]
    pub fn distance(self, other: Self) -> Self {
        self.max(other).minus(self.min(other))
    }

    /// 255 where the two are equal, and 0 elsewhere.
    #[inline(always)]
    pub fn equals(self, other: Self) -> Self {
        let one = Self::all(self.0, 1);
        self.minus(other).min(one).minus(one)
    }
}
