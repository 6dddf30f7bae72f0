//! A decoded frame as an [`Image`]: the decoder's own planes if they are 8-bit 4:2:0 or grey, and else converted.

use std::ptr::NonNull;

use ffmpeg_next::color::{Range, Space};
use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame::Video;
use ffmpeg_next::{Error, ffi};
use vision::colour::{Encoding, Matrix};
use vision::image::{Image, Planes};
use vision::plane::Plane;

/// Made when a frame first needs converting.
#[derive(Default)]
pub struct Converter(Option<NonNull<ffi::SwsContext>>);

// SAFETY: the context is ours alone, and is tied to no thread.
unsafe impl Send for Converter {}

impl Converter {
    pub fn image(&mut self, frame: Video) -> Result<Image, Error> {
        let is_usable = matches!(frame.format(), Pixel::YUV420P | Pixel::YUVJ420P | Pixel::GRAY8);
        let frame = if is_usable { frame } else { self.convert(&frame)? };
        let matrix = match frame.color_space() {
            Space::BT709 => Matrix::Bt709,
            Space::BT2020NCL | Space::BT2020CL => Matrix::Bt2020,
            _ => Matrix::Bt601,
        };
        let full_range = match frame.color_range() {
            Range::Unspecified => frame.format() != Pixel::YUV420P,
            range => range == Range::JPEG,
        };
        Ok(Image::new(Decoded(frame), Encoding { matrix, full_range }))
    }

    fn convert(&mut self, from: &Video) -> Result<Video, Error> {
        let is_grey =
            from.format() != Pixel::PAL8 && from.format().descriptor().is_some_and(|format| format.nb_components() < 3);
        let mut to = Video::new(if is_grey { Pixel::GRAY8 } else { Pixel::YUV420P }, from.width(), from.height());
        // Planar pictures are Y′CbCr and keep their codes; the rest become as in JPEG.
        let keeps_codes =
            from.planes() > 1 && !matches!(from.color_space(), Space::RGB) && from.format() != Pixel::PAL8;
        to.set_color_space(if keeps_codes { from.color_space() } else { Space::BT470BG });
        to.set_color_range(if keeps_codes && from.color_range() != Range::JPEG { Range::MPEG } else { Range::JPEG });
        // SAFETY: both frames are whole, and the context is ours until `drop` frees it. By default it starts no threads.
        let status = unsafe {
            self.0 = self.0.or_else(|| NonNull::new(ffi::sws_alloc_context()));
            let context = self.0.ok_or(Error::Other { errno: ffi::ENOMEM })?;
            // Otherwise the conversion would also map one transfer curve and gamut to another.
            (*to.as_mut_ptr()).color_trc = (*from.as_ptr()).color_trc;
            (*to.as_mut_ptr()).color_primaries = (*from.as_ptr()).color_primaries;
            ffi::sws_scale_frame(context.as_ptr(), to.as_mut_ptr(), from.as_ptr())
        };
        if status < 0 { Err(status.into()) } else { Ok(to) }
    }
}

impl Drop for Converter {
    fn drop(&mut self) {
        if let Some(context) = self.0 {
            // SAFETY: it came from `sws_alloc_context`, and is not used again.
            unsafe { ffi::sws_free_context(&mut context.as_ptr()) }
        }
    }
}

struct Decoded(Video);

impl Decoded {
    fn plane(&self, index: usize) -> Plane<'_> {
        let (width, height) = (self.0.plane_width(index) as usize, self.0.plane_height(index) as usize);
        Plane { data: self.0.data(index), width, height, stride: self.0.stride(index) }
    }
}

impl Planes for Decoded {
    fn luma(&self) -> Plane<'_> {
        self.plane(0)
    }

    fn chroma(&self) -> Option<[Plane<'_>; 2]> {
        (self.0.format() != Pixel::GRAY8).then(|| [self.plane(1), self.plane(2)])
    }
}
