//! Test cards in place of rendered pictures: quick enough for an hour of video, and each shows its frame's number.

use nalgebra::Point3;
use shared::lens::Pixel;
use shared::rig::Rig;
use vision::colour::Encoding;
use vision::image::Image;
use vision::plane::PlaneBuffer;

/// The top eighth of each picture is this many blocks side by side: white for 1, the lowest bit on the left.
pub const NUMBER_BITS: usize = 18;
const BLACK: u8 = 16;
const WHITE: u8 = 235;

/// The middle of a bit's block, as shares of a camera's width and height.
pub fn number_cell(bit: usize) -> [f32; 2] {
    [(bit as f32 + 0.5) / NUMBER_BITS as f32, 1.0 / 16.0]
}

/// The number in a camera's picture, given its brightness of 0 to 255 at shares of its width and height.
pub fn read_number(brightness_at: impl Fn([f32; 2]) -> f32) -> usize {
    (0..NUMBER_BITS).map(|bit| usize::from(brightness_at(number_cell(bit)) > 128.0) << bit).sum()
}

pub struct Cards<'a> {
    rig: &'a Rig,
    /// A dim chequerboard, in another tint for each camera.
    backgrounds: Vec<[PlaneBuffer; 3]>,
}

impl<'a> Cards<'a> {
    pub fn new(rig: &'a Rig) -> Self {
        let backgrounds = (0u8..).zip(&rig.cameras).map(|(index, camera)| {
            let [width, height] = camera.size_px.map(|side| side as usize);
            let tint = |code: u8| PlaneBuffer::from_fn(width / 2, height / 2, |_, _| code);
            let squares = |x: usize, y: usize| 70 + 20 * ((x * 10 / width + y * 8 / height) % 2) as u8;
            [PlaneBuffer::from_fn(width, height, squares), tint(116 + 6 * index), tint(138 - 6 * index)]
        });
        Self { rig, backgrounds: backgrounds.collect() }
    }

    /// Each camera's card, with a white dot on each of `dots`, which are in the head's frame.
    pub fn paint(&self, index: usize, dots: &[Point3<f64>]) -> Vec<Option<Image>> {
        let images = self.rig.cameras.iter().zip(self.backgrounds.clone()).map(|(camera, mut planes)| {
            let luma = &mut planes[0];
            dots.iter().filter_map(|dot| camera.sees(dot)).for_each(|pixel| draw_dot(luma, pixel));
            let width = luma.width;
            let number: Vec<u8> = (0..width).map(|x| [BLACK, WHITE][index >> (x * NUMBER_BITS / width) & 1]).collect();
            luma.data.chunks_mut(width).take(luma.height / 8).for_each(|row| row.copy_from_slice(&number));
            Some(Image::new(planes, Encoding::HD_VIDEO))
        });
        images.collect()
    }
}

fn draw_dot(luma: &mut PlaneBuffer, centre: Pixel) {
    let radius_px = 1.0 + luma.width as f64 / 300.0;
    let span = |middle: f64, side: usize| (middle - radius_px) as usize..((middle + radius_px) as usize + 2).min(side);
    for y in span(centre.y, luma.height) {
        for x in span(centre.x, luma.width) {
            let cover = (radius_px + 0.5 - (Pixel::new(x as f64, y as f64) - centre).norm()).clamp(0.0, 1.0);
            let code = &mut luma.data[y * luma.width + x];
            *code += (f64::from(WHITE - *code) * cover) as u8;
        }
    }
}
