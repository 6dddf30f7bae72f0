//! Single pictures.

use ffmpeg_next::Error;
use shared::episode::Tile;
use shared::finding::{Finding, Writing};
use vision::colour::Encoding;
use vision::image::Image;
use vision::plane::{Plane, PlaneBuffer};

use crate::{Canvas, encoder};

/// The whole of `image` at `size_px`, as a JPEG with no metadata.
pub fn jpeg(image: &Image, size_px: [u32; 2]) -> Result<Vec<u8>, Finding> {
    /// On FFmpeg's scale of 2 to 31; about libjpeg's quality 90.
    const QUANTISER: i32 = 3;
    let mut canvas = Canvas::new(size_px, Encoding::JPEG);
    canvas.paint(Tile { corner_px: [0, 0], size_px }, image);
    // Unlike H.264, JPEG takes odd sizes.
    canvas.frame.set_width(size_px[0]);
    canvas.frame.set_height(size_px[1]);
    let encode = || -> Result<Vec<u8>, Error> {
        let mut video = encoder::context("mjpeg", &canvas, 1)?;
        video.set_qmin(QUANTISER);
        video.set_qmax(QUANTISER);
        Ok(encoder::encode(&mut video.open()?, &canvas)?.data().ok_or(Error::Bug)?.into())
    };
    encode().writing("A JPEG picture".as_ref())
}

/// `image` after some clockwise quarter turns.
pub fn turned(image: &Image, quarter_turns: usize) -> Image {
    let turn = |plane: Plane| {
        let Plane { width, height, .. } = plane;
        match quarter_turns % 4 {
            1 => PlaneBuffer::from_fn(height, width, |x, y| plane.row(height - 1 - x)[y]),
            2 => PlaneBuffer::from_fn(width, height, |x, y| plane.row(height - 1 - y)[width - 1 - x]),
            _ => PlaneBuffer::from_fn(height, width, |x, y| plane.row(x)[width - 1 - y]),
        }
    };
    match image.chroma() {
        _ if quarter_turns.is_multiple_of(4) => image.clone(),
        Some([blue, red]) => Image::new([image.luma(), blue, red].map(turn), image.encoding()),
        None => Image::new(turn(image.luma()), image.encoding()),
    }
}
