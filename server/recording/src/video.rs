//! One camera's video through FFmpeg.

use std::path::{Path, PathBuf};

use ffmpeg_next as ffmpeg;
use shared::finding::Finding;
use vision::colour::{Encoding, Matrix};
use vision::image::{Image, Planes};
use vision::plane::Plane;

use crate::unreadable;

pub struct Decoder {
    path: PathBuf,
    input: ffmpeg::format::context::Input,
    stream: usize,
    codec: ffmpeg::decoder::Video,
    first_pts: i64,
}

impl Decoder {
    pub fn open(path: &Path, first_frame: usize) -> Result<Self, Finding> {
        let open = || -> Result<Self, ffmpeg::Error> {
            let mut input = ffmpeg::format::input(path)?;
            let video = input.streams().best(ffmpeg::media::Type::Video).ok_or(ffmpeg::Error::StreamNotFound)?;
            let (stream, time_base) = (video.index(), f64::from(video.time_base()));
            let codec = ffmpeg::codec::Context::from_parameters(video.parameters())?.decoder().video()?;
            let mut shown: Vec<i64> = input
                .packets()
                .filter(|(from, _)| from.index() == stream)
                .filter_map(|(_, packet)| packet.pts())
                .collect();
            shown.sort_unstable();
            let first_pts = *shown.get(first_frame).ok_or(ffmpeg::Error::Eof)?;
            let first_us = (first_pts as f64 * time_base * 1e6).ceil() as i64;
            input.seek(first_us, ..first_us)?;
            Ok(Self { path: path.into(), input, stream, codec, first_pts })
        };
        open().map_err(|error| unreadable(path, error))
    }

    pub fn next(&mut self) -> Result<Image, Finding> {
        self.decode().map_err(|error| unreadable(&self.path, error))
    }

    fn decode(&mut self) -> Result<Image, ffmpeg::Error> {
        let mut frame = ffmpeg::frame::Video::empty();
        while self.codec.receive_frame(&mut frame).is_err() || frame.pts() < Some(self.first_pts) {
            if frame.pts().is_some() {
                continue;
            }
            match self.input.packets().find(|(from, _)| from.index() == self.stream) {
                Some((_, packet)) => self.codec.send_packet(&packet)?,
                None => self.codec.send_eof()?,
            }
        }
        if frame.format() != ffmpeg::format::Pixel::YUV420P {
            return Err(ffmpeg::Error::PatchWelcome);
        }
        let matrix = if frame.color_space() == ffmpeg::color::Space::BT709 { Matrix::Bt709 } else { Matrix::Bt601 };
        let full_range = frame.color_range() == ffmpeg::color::Range::JPEG;
        Ok(Image::new(Decoded(frame), Encoding { matrix, full_range }))
    }
}

struct Decoded(ffmpeg::frame::Video);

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
        Some([self.plane(1), self.plane(2)])
    }
}
