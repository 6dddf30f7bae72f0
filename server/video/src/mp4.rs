//! One video stream in MP4, and nothing else: no audio, dates or places.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};

use ffmpeg_next::format::context::{Output, StreamIo};
use ffmpeg_next::{Dictionary, Error, Packet, Rational, codec, ffi, format};
use shared::finding::{Finding, Writing};
use vision::image::Image;

use crate::{Canvas, Encoder, Settings};

/// A file whose index comes first, so that it plays while it loads. Frame `n` is shown at `n / rate` seconds.
pub struct VideoFile {
    /// What the next frame shows.
    pub canvas: Canvas,
    pub(crate) encoder: Encoder,
    pub(crate) path: PathBuf,
    muxer: Muxer,
}

impl VideoFile {
    pub fn create(path: &Path, size_px: [u32; 2], frame_rate_hz: u32, settings: Settings) -> Result<Self, Finding> {
        path.parent().map_or(Ok(()), std::fs::create_dir_all).writing(path)?;
        let canvas = Canvas::for_video(size_px);
        let encoder = Encoder::open(&canvas, frame_rate_hz, settings, codec::Flags::GLOBAL_HEADER).writing(path)?;
        let address = format!("file:{}", path.to_str().ok_or("its name is not UTF-8").writing(path)?);
        let muxer = format::output_as(&address, "mp4").and_then(|output| Muxer::start(output, &encoder, "faststart"));
        Ok(Self { canvas, encoder, path: path.into(), muxer: muxer.map_err(io_error).writing(path)? })
    }

    /// Adds the canvas as it is now.
    pub fn push(&mut self) -> Result<Packet, Finding> {
        let packet = self.encoder.encode(&mut self.canvas).writing(&self.path)?;
        self.muxer.write(&packet).map_err(io_error).writing(&self.path)?;
        Ok(packet)
    }

    /// Adds a picture of the video's own size or, without one, the last picture again.
    pub fn push_image(&mut self, image: Option<&Image>) -> Result<(), Finding> {
        if let Some(image) = image {
            self.canvas.copy(image);
        }
        self.push().map(drop)
    }

    /// The one tag that a file may have.
    pub fn set_comment(&mut self, comment: &str) {
        self.muxer.output.set_metadata(Dictionary::from_iter([("comment", comment.replace('\0', "").as_str())]));
    }

    pub fn finish(mut self) -> Result<(), Finding> {
        self.muxer.output.write_trailer().map_err(io_error).writing(&self.path)
    }
}

fn io_error(error: Error) -> std::io::Error {
    match error {
        Error::Other { errno } => shared::finding::os_error(errno, error.to_string()),
        _ => std::io::Error::other(error),
    }
}

/// The same packets as fragmented MP4 in memory, for Media Source Extensions.
pub(crate) struct Fragments {
    muxer: Muxer,
    written: Receiver<Vec<u8>>,
}

impl Fragments {
    pub fn new(encoder: &Encoder) -> Result<Self, Error> {
        let (sender, written) = mpsc::channel();
        let output = format::output_to_stream(StreamIo::from_write(Chunks(sender))?, None, Some("mp4"))?;
        Ok(Self { muxer: Muxer::start(output, encoder, "empty_moov+default_base_moof+frag_custom")?, written })
    }

    pub fn write(&mut self, packet: &Packet) -> Result<(), Error> {
        self.muxer.write(packet)
    }

    /// Before any packet, the initialisation segment; afterwards, the packets since the last call as one fragment.
    pub fn take(&mut self) -> Result<Vec<u8>, Error> {
        // SAFETY: the context is open and has its own I/O context; a null packet asks the muxer to flush.
        let status = unsafe {
            let context = self.muxer.output.as_mut_ptr();
            let status = ffi::av_write_frame(context, std::ptr::null_mut());
            ffi::avio_flush((*context).pb);
            status
        };
        if status < 0 { Err(status.into()) } else { Ok(self.written.try_iter().collect::<Vec<_>>().concat()) }
    }
}

struct Chunks(Sender<Vec<u8>>);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.send(bytes.into()).map(|()| bytes.len()).map_err(std::io::Error::other)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

struct Muxer {
    output: Output,
    frame_time: Rational,
}

impl Muxer {
    fn start(mut output: Output, encoder: &Encoder, flags: &str) -> Result<Self, Error> {
        let frame_time = encoder.codec.time_base();
        let mut stream = output.add_stream_with(&encoder.codec)?;
        stream.set_time_base(frame_time);
        stream.set_avg_frame_rate(frame_time.invert());
        output.write_header_with(Dictionary::from_iter([("movflags", flags), ("fflags", "+bitexact")]))?;
        Ok(Self { output, frame_time })
    }

    fn write(&mut self, packet: &Packet) -> Result<(), Error> {
        let mut packet = packet.clone();
        packet.rescale_ts(self.frame_time, self.output.stream(0).ok_or(Error::StreamNotFound)?.time_base());
        packet.write(&mut self.output).map(drop)
    }
}
