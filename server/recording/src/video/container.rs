//! Where each picture lies in a video file. After this one look, the file is read by offset.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use ffmpeg_next::format::context::Input;
use ffmpeg_next::format::stream::{Disposition, Stream};
use ffmpeg_next::packet::{Packet, Ref};
use ffmpeg_next::{Error, ffi, media};
use shared::finding::{Counted, Cut, Finding, OfFiles, Unsupported};

use super::codec::ALLOWED;
use super::{Codec, Fetch, Listed, Store, Track, Unframed, demuxer};
use crate::fault;
use crate::files::Entry;
use crate::limits::{LIMITS, within};
use crate::settings::TIMING;

struct Ranges {
    file: File,
    /// Offset and length.
    slots: Vec<(u64, usize)>,
}

impl Store for Ranges {
    fn reader(self: Arc<Self>) -> Fetch {
        Box::new(move |slot| {
            let mut bytes = vec![0; self.slots[slot].1];
            self.file.read_exact_at(&mut bytes, self.slots[slot].0).map(|()| bytes)
        })
    }
}

/// The video's track, and whether its stamps are times from the container and not merely a count.
pub fn index_video(video: &Entry) -> Result<(Track, bool), Finding> {
    let name = &video.name;
    let (file, length) = video.open()?;
    let mut input = demuxer::open(video.open()?.0).map_err(|_| not_a_video(name, &file))?;
    let is_film = |stream: &Stream| {
        stream.parameters().medium() == media::Type::Video && !stream.disposition().contains(Disposition::ATTACHED_PIC)
    };
    let stream = input.streams().find(is_film).ok_or_else(|| unsupported(name, Unsupported::NoPictures))?;
    let index = stream.index();
    let tick_s = f64::from(stream.time_base());
    let rate_hz = f64::from(stream.avg_frame_rate());
    let mut codec = Codec::of_stream(&stream.parameters());
    let quarter_turns = demuxer::quarter_turns(&stream);
    if !ALLOWED.contains(&codec.id) {
        return Err(unsupported(name, Unsupported::Codec { name: codec.id.name() }));
    }
    within(name, codec.size_px[0].max(codec.size_px[1]), LIMITS.side_px, Counted::PixelsAlongASide)?;
    within(name, stream.frames(), LIMITS.frames as i64, Counted::Pictures)?;
    let is_mp4 = demuxer::is_mp4(&input);
    let is_listed = demuxer::lists_all(&input, &stream);
    let format = input.format().name().to_owned();
    let stated_frames = if format == "avi" { stream.frames() } else { 0 };
    if is_listed {
        // SAFETY: in an MP4, `Scan` takes only the times, places and sizes of packets.
        unsafe { demuxer::skim(&mut input, index) };
    }

    // These containers do not say in what order the pictures are shown.
    let unframed = Unframed::new(codec.id).filter(|_| matches!(&format[..], "avi" | "h264" | "hevc"));
    let mut scan = Scan {
        name,
        length,
        is_mp4,
        ranges: Ranges { file, slots: Vec::new() },
        listed: Vec::new(),
        ticks: Vec::new(),
        unframed,
    };
    let end_s = scan.run(&mut input, index)?;
    let stated_s =
        if format.starts_with("matroska") { input.duration() as f64 * 1e-6 } else { stated_frames as f64 * tick_s };
    if end_s < stated_s - TIMING.end_slack_s {
        return Err(OfFiles::Truncated { file: name, sign: Cut::Early { end_s, stated_s } }.into());
    }
    let Scan { ranges, mut listed, ticks, unframed, .. } = scan;
    if let Some(unframed) = unframed {
        (codec, listed) = unframed.finish();
    }
    let seconds = steady_seconds(&ticks, tick_s, rate_hz);
    let stamp_ns = |packet: &Listed| (seconds[packet.slot].clamp(-1e9, 4e9) * 1e9).round() as i64;
    let track = Track::new(name.clone(), codec, Arc::new(ranges), &listed, stamp_ns)?;
    let whole_file = is_mp4.then(|| video.path.clone());
    Ok((Track { quarter_turns, whole_file, ..track }, !matches!(&format[..], "h264" | "hevc")))
}

struct Scan<'a> {
    name: &'a str,
    length: u64,
    is_mp4: bool,
    ranges: Ranges,
    listed: Vec<Listed>,
    ticks: Vec<i64>,
    unframed: Option<Unframed>,
}

impl Scan<'_> {
    /// Gives the time at which the last of all streams ends.
    fn run(&mut self, input: &mut Input, stream: usize) -> Result<f64, Finding> {
        let mut end_s = 0f64;
        loop {
            let mut packet = Packet::empty();
            match packet.read(input) {
                Err(Error::Eof) => return Ok(end_s),
                Err(error) => {
                    let sign = Cut::Demuxer { end_s, said: error.to_string() };
                    return Err(OfFiles::Truncated { file: self.name, sign }.into());
                }
                Ok(()) => {}
            }
            let ticks = packet.pts().or(packet.dts()).unwrap_or(self.ticks.len() as i64);
            let tick_s = input.stream(packet.stream()).map_or(0.0, |stream| stream.time_base().into());
            end_s = end_s.max((ticks as f64 + packet.duration() as f64) * tick_s);
            if packet.stream() == stream && packet.size() > 0 {
                self.add(&packet, ticks)?;
            }
        }
    }

    fn add(&mut self, packet: &Packet, ticks: i64) -> Result<(), Finding> {
        let slot = self.ticks.len();
        let position = packet.position() as u64;
        within(self.name, slot + 1, LIMITS.frames, Counted::Pictures)?;
        within(self.name, packet.size() as u64, LIMITS.block_bytes, Counted::BytesInOnePicture)?;
        if packet.is_corrupt() || position.saturating_add(packet.size() as u64) > self.length {
            return Err(OfFiles::Truncated { file: self.name, sign: Cut::InPicture { pictures: slot } }.into());
        }
        if self.unframed.is_none() && packet.pts().is_none() {
            return Err(unsupported(self.name, Unsupported::NoOrder));
        }
        let offset = if self.is_mp4 { position } else { self.locate(packet.data().unwrap_or_default(), position)? };
        // SAFETY: the packet is borrowed. The crate's own flags leave this one out.
        let is_hidden = unsafe { (*packet.as_ptr()).flags } & ffi::AV_PKT_FLAG_DISCARD != 0;
        match &mut self.unframed {
            Some(unframed) => unframed.add(slot, packet.data().unwrap_or_default()),
            None => self.listed.push(Listed { slot, is_key: packet.is_key(), order: (!is_hidden).then_some(ticks) }),
        }
        self.ranges.slots.push((offset, packet.size()));
        self.ticks.push(ticks);
        Ok(())
    }

    /// Some demuxers give the place of the short header in front of a picture's bytes.
    fn locate(&self, bytes: &[u8], position: u64) -> Result<u64, Finding> {
        let mut around = [0; 128];
        let start = &bytes[..bytes.len().min(64)];
        let read =
            self.ranges.file.read_at(&mut around, position).map_err(|error| fault::unreadable(self.name, error))?;
        let ahead = around[..read].windows(start.len().max(1)).position(|window| window == start);
        Ok(position + ahead.ok_or_else(|| unsupported(self.name, Unsupported::Pieces))? as u64)
    }
}

/// Matroska rounds times to milliseconds. Where they all fit the stated rate, the rate gives them better.
fn steady_seconds(ticks: &[i64], tick_s: f64, rate_hz: f64) -> Vec<f64> {
    let seconds: Vec<f64> = ticks.iter().map(|&ticks| ticks as f64 * tick_s).collect();
    let steady: Vec<f64> = seconds.iter().map(|time_s| (time_s * rate_hz).round() / rate_hz).collect();
    if tick_s == 1e-3 && seconds.iter().zip(&steady).all(|(a, b)| (a - b).abs() < 0.6 * tick_s) {
        steady
    } else {
        seconds
    }
}

fn not_a_video(name: &str, file: &File) -> Finding {
    let mut start = [0; 8];
    if file.read_exact_at(&mut start, 0).is_err() || start.ends_with(b"ftyp") || start.starts_with(b"\x1a\x45\xdf\xa3")
    {
        return OfFiles::Truncated { file: name, sign: Cut::NoVideoIndex }.into();
    }
    unsupported(name, Unsupported::Container)
}

fn unsupported(file: &str, cause: Unsupported) -> Finding {
    OfFiles::VideoUnsupported { file, cause }.into()
}
