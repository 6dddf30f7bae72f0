//! H.264 through x264: one thread, so that the bytes never depend on the machine's cores, and no B-frames, so
//! that each picture gives its packet at once and frames are stored in the order shown.

use ffmpeg_next::{self as ffmpeg, Dictionary, Error, Packet, codec, color, encoder};

use crate::Canvas;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Frames from one key frame to the next, exactly. A seek decodes up to this many.
    pub key_interval: usize,
    /// x264's constant rate factor: lower is finer, and 6 less doubles the size.
    pub rate_factor: u8,
    /// Quality gives way where a second of video would take more than this.
    pub max_kbit_s: Option<u32>,
}

pub struct Encoder {
    pub(crate) codec: encoder::video::Encoder,
    pub(crate) frame_count: usize,
}

impl Encoder {
    /// Each packet is one frame in Annex B form, and key frames carry their parameter sets.
    pub fn new(canvas: &Canvas, frame_rate_hz: u32, settings: Settings) -> Result<Self, Error> {
        Self::open(canvas, frame_rate_hz, settings, codec::Flags::empty())
    }

    pub(crate) fn open(canvas: &Canvas, rate_hz: u32, settings: Settings, flags: codec::Flags) -> Result<Self, Error> {
        let Settings { key_interval, rate_factor, max_kbit_s } = settings;
        let mut video = context("libx264", canvas, rate_hz)?;
        video.set_flags(flags);
        video.set_colorspace(color::Space::BT709);
        video.set_color_primaries(color::Primaries::BT709);
        video.set_color_transfer_characteristic(color::TransferCharacteristic::BT709);
        // Sub-pixel motion halves the quickest preset's bit rate on head-worn video, for a tenth more time.
        let mut parameters = format!("keyint={key_interval}:scenecut=0:bframes=0:crf={rate_factor}:subme=1");
        parameters.extend(max_kbit_s.map(|max| format!(":vbv-maxrate={max}:vbv-bufsize={max}")));
        let options = [("preset", "ultrafast"), ("tune", "zerolatency"), ("x264-params", &parameters)];
        Ok(Self { codec: video.open_with(Dictionary::from_iter(options))?, frame_count: 0 })
    }

    pub fn encode(&mut self, canvas: &mut Canvas) -> Result<Packet, Error> {
        canvas.frame.set_pts(Some(self.frame_count as i64));
        self.frame_count += 1;
        let mut packet = encode(&mut self.codec, canvas)?;
        packet.set_duration(1);
        Ok(packet)
    }
}

/// An encoder for pictures like `canvas`, not yet opened.
pub(crate) fn context(name: &str, canvas: &Canvas, rate_hz: u32) -> Result<encoder::video::Video, Error> {
    // Encoders chatter on standard error; what matters comes back as an error code.
    ffmpeg::log::set_level(ffmpeg::log::Level::Quiet);
    let codec = encoder::find_by_name(name).ok_or(Error::EncoderNotFound)?;
    let mut video = codec::Context::new_with_codec(codec).encoder().video()?;
    video.set_width(canvas.frame.width());
    video.set_height(canvas.frame.height());
    video.set_format(canvas.frame.format());
    video.set_color_range(canvas.frame.color_range());
    video.set_aspect_ratio((1, 1));
    video.set_time_base((1, rate_hz as i32));
    video.set_frame_rate(Some((rate_hz as i32, 1)));
    video.set_threading(ffmpeg::threading::Config::count(1));
    Ok(video)
}

pub(crate) fn encode(codec: &mut encoder::video::Encoder, canvas: &Canvas) -> Result<Packet, Error> {
    let mut packet = Packet::empty();
    codec.send_frame(&canvas.frame)?;
    codec.receive_packet(&mut packet)?;
    Ok(packet)
}
