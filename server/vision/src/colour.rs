//! Between a video's Y′CbCr and RGB.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matrix {
    Bt601,
    Bt709,
    Bt2020,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub matrix: Matrix,
    /// Luma runs from 0 to 255, as in JPEG, and not from 16 to 235.
    pub full_range: bool,
}

impl Encoding {
    pub const JPEG: Self = Self { matrix: Matrix::Bt601, full_range: true };
    pub const HD_VIDEO: Self = Self { matrix: Matrix::Bt709, full_range: false };

    /// The shares of red and of blue in luma.
    #[inline(always)]
    fn shares(self) -> (f32, f32) {
        match self.matrix {
            Matrix::Bt601 => (0.299, 0.114),
            Matrix::Bt709 => (0.2126, 0.0722),
            Matrix::Bt2020 => (0.2627, 0.0593),
        }
    }

    /// The code of black, the span of luma and the span of chroma.
    #[inline(always)]
    fn ranges(self) -> (f32, f32, f32) {
        if self.full_range { (0.0, 255.0, 255.0) } else { (16.0, 219.0, 224.0) }
    }

    /// From codes of 0 to 255, to red, green and blue of 0 to 1.
    #[inline(always)]
    pub fn rgb(self, [luma, blue, red]: [f32; 3]) -> [f32; 3] {
        let (red_share, blue_share) = self.shares();
        let (black, luma_span, chroma_span) = self.ranges();
        let luma = (luma - black) * (1.0 / luma_span);
        let red = (red - 128.0) * (2.0 * (1.0 - red_share) / chroma_span);
        let blue = (blue - 128.0) * (2.0 * (1.0 - blue_share) / chroma_span);
        let green = (red * red_share + blue * blue_share) * (-1.0 / (1.0 - red_share - blue_share));
        [red, green, blue].map(|difference| (luma + difference).clamp(0.0, 1.0))
    }

    /// The inverse of [`Self::rgb`].
    pub fn codes(self, [red, green, blue]: [f32; 3]) -> [f32; 3] {
        let (red_share, blue_share) = self.shares();
        let (black, luma_span, chroma_span) = self.ranges();
        let luma = red_share * red + (1.0 - red_share - blue_share) * green + blue_share * blue;
        let chroma = |value: f32, share: f32| 128.0 + chroma_span * (value - luma) / (2.0 * (1.0 - share));
        [black + luma_span * luma, chroma(blue, blue_share), chroma(red, red_share)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pure_red_has_the_codes_of_the_standards() {
        assert_eq!(Encoding::HD_VIDEO.codes([1.0, 0.0, 0.0]).map(f32::round), [63.0, 102.0, 240.0]);
        assert_eq!(Encoding::JPEG.codes([1.0, 0.0, 0.0]).map(f32::floor), [76.0, 84.0, 255.0]);
    }

    #[test]
    fn colours_come_back() {
        for encoding in [Encoding::JPEG, Encoding::HD_VIDEO] {
            let colour = [0.8, 0.5, 0.1];
            assert!(encoding.rgb(encoding.codes(colour)).iter().zip(colour).all(|(a, b)| (a - b).abs() < 1e-5));
        }
    }
}
