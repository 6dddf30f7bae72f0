//! A decoded picture, kept as the decoder's own 8-bit 4:2:0 planes and shared between stages.

use std::sync::{Arc, OnceLock};

use crate::colour::Encoding;
use crate::plane::{Plane, PlaneBuffer, to_level};

/// Whatever owns a picture's memory.
pub trait Planes: Send + Sync {
    fn luma(&self) -> Plane<'_>;
    /// Cb and Cr at half size, if the picture has them.
    fn chroma(&self) -> Option<[Plane<'_>; 2]>;
}

impl Planes for PlaneBuffer {
    fn luma(&self) -> Plane<'_> {
        self.view()
    }

    fn chroma(&self) -> Option<[Plane<'_>; 2]> {
        None
    }
}

impl Planes for [PlaneBuffer; 3] {
    fn luma(&self) -> Plane<'_> {
        self[0].view()
    }

    fn chroma(&self) -> Option<[Plane<'_>; 2]> {
        Some([self[1].view(), self[2].view()])
    }
}

/// Cheap to clone. Smaller levels are made on first use, once for all stages.
#[derive(Clone)]
pub struct Image {
    planes: Arc<dyn Planes>,
    smaller: Arc<[OnceLock<PlaneBuffer>; Image::LEVELS - 1]>,
    encoding: Encoding,
}

impl Image {
    pub const LEVELS: usize = 6;

    pub fn new(planes: impl Planes + 'static, encoding: Encoding) -> Self {
        Self { planes: Arc::new(planes), smaller: Arc::default(), encoding }
    }

    /// A picture from red, green and blue of 0 to 1 at each pixel.
    pub fn from_rgb(width: usize, height: usize, rgb_at: impl Fn(usize, usize) -> [f32; 3]) -> Self {
        let codes: Vec<[f32; 3]> =
            (0..width * height).map(|index| Encoding::JPEG.codes(rgb_at(index % width, index / width))).collect();
        let [luma, blue, red] = [0, 1, 2]
            .map(|channel| PlaneBuffer::from_fn(width, height, |x, y| codes[y * width + x][channel].round() as u8));
        Self::new([luma, blue.view().halved(), red.view().halved()], Encoding::JPEG)
    }

    /// Width and height.
    pub fn size(&self) -> [usize; 2] {
        let luma = self.luma();
        [luma.width, luma.height]
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn luma(&self) -> Plane<'_> {
        self.planes.luma()
    }

    pub fn chroma(&self) -> Option<[Plane<'_>; 2]> {
        self.planes.chroma()
    }

    /// Luma halved `level` times, for a level below [`Self::LEVELS`].
    pub fn level(&self, level: usize) -> Plane<'_> {
        match level.checked_sub(1) {
            None => self.luma(),
            Some(larger) => self.smaller[larger].get_or_init(|| self.level(larger).halved()).view(),
        }
    }

    /// Whether the picture has no colour. Grey cameras are usually stored with flat chroma planes.
    pub fn is_grey(&self) -> bool {
        let flat = |plane: &Plane| plane.rows().step_by(8).all(|row| row.iter().all(|code| code.abs_diff(128) <= 3));
        self.chroma().iter().flatten().all(flat)
    }

    /// Red, green and blue of 0 to 1 at a point of the picture.
    pub fn rgb_at(&self, x: f32, y: f32) -> [f32; 3] {
        let [blue, red] =
            self.chroma().map_or([128.0; 2], |planes| planes.map(|plane| plane.sample(to_level(x, 1), to_level(y, 1))));
        self.encoding.rgb([self.luma().sample(x, y), blue, red])
    }
}

/// The pictures of one instant.
#[derive(Clone)]
pub struct RigFrame {
    /// Counts the first camera's frames.
    pub index: usize,
    pub stamp_ns: i64,
    /// In the rig's order; `None` where a camera dropped this frame.
    pub images: Vec<Option<Image>>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_survives_and_grey_is_recognised() {
        let skin = Image::from_rgb(32, 24, |_, _| [0.8, 0.6, 0.5]);
        assert!(skin.rgb_at(9.3, 4.0).iter().zip([0.8, 0.6, 0.5]).all(|(a, b)| (a - b).abs() < 0.01));
        assert!(!skin.is_grey());
        assert!(Image::from_rgb(32, 24, |x, _| [x as f32 / 32.0; 3]).is_grey());
        assert_eq!([skin.level(2).width, skin.level(2).height], [8, 6]);
    }
}
