//! What a decoder or a container must be told of a stream.

use ffmpeg_next::codec::{Id, Parameters};
use ffmpeg_next::format::Pixel;
use ffmpeg_next::{Dictionary, Error, decoder, ffi};

use super::Gpu;
use crate::limits::LIMITS;

/// No other decoder is ever shown an uploaded byte.
pub const ALLOWED: [Id; 9] =
    [Id::H264, Id::HEVC, Id::AV1, Id::VP9, Id::MPEG4, Id::MJPEG, Id::PNG, Id::FFV1, Id::RAWVIDEO];
/// The most that H.264 and HEVC allow.
const MAX_HELD_BACK: u32 = 16;

#[derive(Clone)]
pub struct Codec {
    pub id: Id,
    pub size_px: [u32; 2],
    pub(super) pixel: Pixel,
    /// Parameter sets and the like.
    pub(super) setup: Vec<u8>,
    pub(super) held_back: u32,
}

impl Codec {
    pub fn new(id: Id) -> Self {
        silence();
        Self { id, size_px: [0; 2], pixel: Pixel::None, setup: Vec::new(), held_back: 0 }
    }

    /// Rows of pixels with nothing between them.
    pub fn raw(pixel: Pixel, size_px: [u32; 2]) -> Self {
        Self { pixel, size_px, ..Self::new(Id::RAWVIDEO) }
    }

    /// PNG or JPEG, by how a picture's file starts.
    pub fn of_picture(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::new(Id::PNG)),
            [0xff, 0xd8, ..] => Some(Self::new(Id::MJPEG)),
            _ => None,
        }
    }

    pub(super) fn of_stream(parameters: &Parameters) -> Self {
        // SAFETY: `parameters` lives through this block, and FFmpeg keeps `extradata_size` true to `extradata`.
        unsafe {
            let own = &*parameters.as_ptr();
            let setup = if own.extradata.is_null() {
                &[][..]
            } else {
                std::slice::from_raw_parts(own.extradata, own.extradata_size as usize)
            };
            let size_px = [own.width as u32, own.height as u32];
            let id = parameters.id();
            let raw = ffi::avcodec_pix_fmt_to_codec_tag;
            let pixel = RAW_PIXELS
                .iter()
                .find(|(.., pixel)| raw((*pixel).into()) == own.codec_tag)
                .map_or(Pixel::None, |(.., pixel)| *pixel);
            Self { size_px, pixel, setup: setup.into(), ..Self::new(id) }
        }
    }

    pub(super) fn parameters(&self) -> Parameters {
        let mut parameters = Parameters::new();
        // SAFETY: the parameters are new and ours alone. They take over the setup's copy, which comes from FFmpeg's
        // allocator with the zeroed padding that it asks for.
        unsafe {
            let own = &mut *parameters.as_mut_ptr();
            own.codec_type = ffi::AVMediaType::AVMEDIA_TYPE_VIDEO;
            own.codec_id = self.id.into();
            [own.width, own.height] = self.size_px.map(|side| side as i32);
            own.format = ffi::AVPixelFormat::from(self.pixel) as i32;
            own.video_delay = self.held_back.min(MAX_HELD_BACK) as i32;
            if self.id == Id::RAWVIDEO {
                own.codec_tag = ffi::avcodec_pix_fmt_to_codec_tag(self.pixel.into());
            }
            if !self.setup.is_empty() {
                own.extradata = ffi::av_mallocz(self.setup.len() + ffi::AV_INPUT_BUFFER_PADDING_SIZE as usize).cast();
            }
            if !own.extradata.is_null() {
                own.extradata.copy_from_nonoverlapping(self.setup.as_ptr(), self.setup.len());
                own.extradata_size = self.setup.len() as i32;
            }
        }
        parameters
    }

    /// It runs on the caller's thread alone.
    pub(super) fn decoder(&self, gpu: Option<&Gpu>) -> Result<decoder::Video, Error> {
        let codec = decoder::find(self.id).ok_or(Error::DecoderNotFound)?;
        let mut options = Dictionary::new();
        options.set("threads", "1");
        options.set("max_pixels", &(u64::from(LIMITS.side_px) + 64).pow(2).to_string());
        let mut context = ffmpeg_next::codec::Context::from_parameters(self.parameters())?;
        if let Some(gpu) = gpu {
            gpu.lend_to(&mut context);
        }
        context.decoder().open_as_with(codec, options)?.video()
    }
}

/// Uncompressed pictures by the names that ROS and Foxglove give them, with the bytes of a pixel.
pub const RAW_PIXELS: [(&str, usize, Pixel); 12] = [
    ("mono8 8uc1", 1, Pixel::GRAY8),
    ("mono16", 2, Pixel::GRAY16LE),
    ("rgb8", 3, Pixel::RGB24),
    ("bgr8 8uc3", 3, Pixel::BGR24),
    ("rgba8", 4, Pixel::RGBA),
    ("bgra8", 4, Pixel::BGRA),
    ("yuv422 uyvy", 2, Pixel::UYVY422),
    ("yuv422_yuy2 yuyv", 2, Pixel::YUYV422),
    ("bayer_rggb8", 1, Pixel::BAYER_RGGB8),
    ("bayer_bggr8", 1, Pixel::BAYER_BGGR8),
    ("bayer_gbrg8", 1, Pixel::BAYER_GBRG8),
    ("bayer_grbg8", 1, Pixel::BAYER_GRBG8),
];

/// Faults reach the user as findings, never as FFmpeg's own lines.
pub(super) fn silence() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| ffmpeg_next::log::set_level(ffmpeg_next::log::Level::Quiet));
}
