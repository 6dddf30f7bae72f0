//! A picture on its way to an encoder.

use ffmpeg_next::format::Pixel;
use ffmpeg_next::{color, frame};
use shared::episode::Tile;
use vision::colour::Encoding;
use vision::image::Image;

use crate::resize::resize;

const NO_COLOUR: u8 = 128;

/// 8-bit 4:2:0, with even sides; black until painted.
pub struct Canvas {
    pub(crate) frame: frame::Video,
    encoding: Encoding,
}

impl Canvas {
    /// In the colours that every player takes alike: BT.709 with limited range.
    pub fn for_video(size_px: [u32; 2]) -> Self {
        Self::new(size_px, Encoding::HD_VIDEO)
    }

    pub(crate) fn new(size_px: [u32; 2], encoding: Encoding) -> Self {
        let [width, height] = size_px.map(|side| side.next_multiple_of(2));
        let mut frame = frame::Video::new(Pixel::YUV420P, width, height);
        frame.set_color_range(if encoding.full_range { color::Range::JPEG } else { color::Range::MPEG });
        for (plane, code) in encoding.codes([0.0; 3]).into_iter().enumerate() {
            frame.data_mut(plane).fill(code as u8);
        }
        Self { frame, encoding }
    }

    pub fn size_px(&self) -> [u32; 2] {
        [self.frame.width(), self.frame.height()]
    }

    /// Takes a picture of the canvas's size, pixel for pixel.
    pub fn copy(&mut self, image: &Image) {
        self.paint(Tile { corner_px: [0, 0], size_px: image.size().map(|side| side as u32) }, image);
    }

    /// Fills a tile, whose corner is even, with the whole of `image`.
    pub fn paint(&mut self, tile: Tile, image: &Image) {
        let full = image.size();
        let size = tile.size_px.map(|side| side as usize);
        let level = (full[0] / size[0]).min(full[1] / size[1]).max(1).ilog2().min(Image::LEVELS as u32 - 1) as usize;
        let extent = |level: usize| full.map(|side| side as f32 / (1 << level) as f32);
        resize(image.level(level), extent(level), size, self.rows(0, tile));
        for plane in 1..3 {
            match image.chroma() {
                // Chroma has too little fine detail to need halving first.
                Some(planes) => {
                    resize(planes[plane - 1], extent(1), size.map(|side| side.div_ceil(2)), self.rows(plane, tile))
                }
                None => self.rows(plane, tile).for_each(|row| row.fill(NO_COLOUR)),
            }
        }
        if image.encoding() != self.encoding {
            self.recode(tile, image.encoding());
        }
    }

    /// Makes a tile that has no colour white or black.
    pub fn fill(&mut self, tile: Tile, white: bool) {
        let [luma, ..] = self.encoding.codes([f32::from(white); 3]);
        self.rows(0, tile).for_each(|row| row.fill(luma as u8));
    }

    /// Lays red, green and blue of 0 to 1 over one pixel.
    #[inline]
    pub fn blend(&mut self, [x, y]: [usize; 2], rgb: [f32; 3], opacity: f32) {
        // Of the four pixels that share their chroma, the first speaks for all.
        let planes = if x % 2 == 0 && y % 2 == 0 { 3 } else { 1 };
        for (plane, code) in self.encoding.codes(rgb).into_iter().enumerate().take(planes) {
            let shift = plane.min(1);
            let stride = self.frame.stride(plane);
            let old = &mut self.frame.data_mut(plane)[(y >> shift) * stride + (x >> shift)];
            *old = (f32::from(*old) + (code - f32::from(*old)) * opacity + 0.5) as u8;
        }
    }

    fn rows(&mut self, plane: usize, tile: Tile) -> impl Iterator<Item = &mut [u8]> {
        let step = if plane == 0 { 1 } else { 2 };
        let [[left, top], [width, height]] =
            [tile.corner_px, tile.size_px].map(|pair| pair.map(|px| px.div_ceil(step) as usize));
        let stride = self.frame.stride(plane);
        self.frame.data_mut(plane).chunks_mut(stride).skip(top).take(height).map(move |row| &mut row[left..][..width])
    }

    /// From the codes of `from` to the canvas's own. The map is affine, and chroma does not depend on luma.
    fn recode(&mut self, tile: Tile, from: Encoding) {
        const UNIT: f32 = 4096.0;
        let convert = |codes: [f32; 3]| self.encoding.codes(from.rgb(codes));
        let grey = convert([128.0; 3]);
        let [by_luma, by_blue, by_red] = [[144.0, 128.0, 128.0], [128.0, 144.0, 128.0], [128.0, 128.0, 144.0]]
            .map(|codes| [0, 1, 2].map(|plane| ((convert(codes)[plane] - grey[plane]) / 16.0 * UNIT).round() as i32));
        let grey = grey.map(|code| ((code + 0.5) * UNIT) as i32);
        let code = |plane: usize, luma: u8, blue: u8, red: u8| {
            let [luma, blue, red] = [luma, blue, red].map(|code| i32::from(code) - 128);
            let sum = grey[plane] + by_luma[plane] * luma + by_blue[plane] * blue + by_red[plane] * red;
            (sum / UNIT as i32).clamp(0, 255) as u8
        };
        let [blues, reds] = [1, 2].map(|plane| self.rows(plane, tile).map(|row| row.to_vec()).collect::<Vec<_>>());
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (y, row) in self.rows(0, tile).enumerate() {
                    let (pairs, odd) = row.as_chunks_mut::<2>();
                    for ((pair, &blue), &red) in pairs.iter_mut().zip(&blues[y / 2]).zip(&reds[y / 2]) {
                        *pair = [code(0, pair[0], blue, red), code(0, pair[1], blue, red)];
                    }
                    odd.iter_mut().for_each(|luma| *luma = code(0, *luma, NO_COLOUR, NO_COLOUR));
                }
                for plane in 1..3 {
                    for ((row, blues), reds) in self.rows(plane, tile).zip(&blues).zip(&reds) {
                        for ((out, &blue), &red) in row.iter_mut().zip(blues).zip(reds) {
                            *out = code(plane, 128, blue, red);
                        }
                    }
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_painted_pixel_has_the_colour_of_the_point_that_it_covers() {
        let colour_at = |x: f32, y: f32| [0.1 + x / 250.0, 0.9 - y / 200.0, 0.3];
        let image = Image::from_rgb(203, 151, |x, y| colour_at(x as f32, y as f32));
        for size_px in [[60, 44], [140, 104], [203, 151], [204, 152]] {
            let mut canvas = Canvas::for_video([240, 170]);
            canvas.paint(Tile { corner_px: [16, 16], size_px }, &image);
            let rgb = |x: usize, y: usize| {
                let code = |plane, step| canvas.frame.data(plane)[y / step * canvas.frame.stride(plane) + x / step];
                Encoding::HD_VIDEO.rgb([code(0, 1), code(1, 2), code(2, 2)].map(f32::from))
            };
            assert_eq!([rgb(15, 20), rgb(16 + size_px[0].next_multiple_of(2) as usize, 20)], [[0.0; 3]; 2]);
            for [x, y] in [[3, 5], [size_px[0] - 3, size_px[1] - 4]] {
                let source =
                    |at: u32, axis: usize| (at as f32 + 0.5) * [203.0, 151.0][axis] / size_px[axis] as f32 - 0.5;
                let found = rgb(16 + x as usize, 16 + y as usize);
                let expected = colour_at(source(x, 0), source(y, 1));
                assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.02), "{found:?} {expected:?}");
            }
        }
    }
}
