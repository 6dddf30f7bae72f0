//! Decodes as few of a track's packets as the frames that are asked for need.

use std::ops::Range;
use std::sync::PoisonError;

use ffmpeg_next::codec::Id;
use ffmpeg_next::frame::Video;
use ffmpeg_next::packet::{Flags, Packet};
use ffmpeg_next::{Discard, Error, decoder, ffi};
use shared::finding::{Damage, Finding};
use vision::image::Image;

use super::planes::Converter;
use super::{Fetch, Gpu, Track, gpu};
use crate::fault;

/// Each packet goes in with its own index for a time, so that a picture that comes out says which it is.
pub struct Decoder {
    codec: decoder::Video,
    fetch: Fetch,
    converter: Converter,
    /// The packets that are still to go in.
    packets: Range<usize>,
    /// The key packet at which decoding last began.
    entered_at: usize,
    /// The frames that will be asked for, rising.
    frames: Vec<u32>,
    /// A picture that came out when an earlier one was wanted, and its packet.
    ahead: Option<(usize, Video)>,
    /// From the last packet that was damaged to the next key: pictures that are built on it.
    spoilt: Range<usize>,
}

impl Decoder {
    /// `frames` rise, and there is at least one.
    pub fn new(track: &Track, frames: Vec<u32>, gpu: Option<&Gpu>) -> Result<Self, Finding> {
        let codec = track.codec.decoder(gpu).map_err(|error| fault::unreadable(&track.source, error))?;
        let last_packet = frames.iter().map(|&frame| &track.packet_of_frame[frame as usize]).max();
        let packets = track.start_of(frames[0] as usize).1..last_packet.map_or(0, |&last| last as usize + 1);
        let fetch = track.store.clone().reader();
        let converter = Converter::default();
        Ok(Self { codec, fetch, converter, entered_at: packets.start, packets, frames, ahead: None, spoilt: 0..0 })
    }

    pub(super) fn first_picture(mut self, track: &Track) -> Result<Video, Finding> {
        let first = self.decode(track, 0)?.filter(|first| self.converter.image(first.clone()).is_ok());
        first.ok_or_else(|| fault::unreadable(&track.source, Damage::FirstPicture))
    }

    /// Frames must be asked for in rising order. One that is damaged is `None`, and is noted in the track.
    pub fn picture(&mut self, track: &Track, frame: usize) -> Result<Option<Image>, Finding> {
        let (first, key) = track.start_of(frame);
        if key > self.packets.start {
            self.enter_at(key);
        }
        let mut decoded = self.decode(track, frame)?;
        // A stream that refreshes its picture bit by bit is whole only from the key after the one that was entered at.
        if decoded.is_none() && key == self.entered_at && first > 0 {
            self.enter_at(track.start_of(first - 1).1);
            decoded = self.decode(track, frame)?;
        }
        let decoded = decoded.filter(|picture| [picture.width(), picture.height()] == track.codec.size_px);
        let image = decoded.and_then(|picture| self.converter.image(picture).ok());
        if image.is_none() {
            track.damaged.lock().unwrap_or_else(PoisonError::into_inner).insert(frame);
        }
        Ok(image)
    }

    fn enter_at(&mut self, key: usize) {
        self.codec.flush();
        self.packets.start = key;
        self.entered_at = key;
        self.ahead = None;
        self.spoilt = 0..0;
    }

    fn decode(&mut self, track: &Track, frame: usize) -> Result<Option<Video>, Finding> {
        while let Some((packet, picture)) =
            self.ahead.take().map_or_else(|| self.next(track, frame), |ahead| Ok(Some(ahead)))?
        {
            match track.packets[packet].frame.map(|shown| (shown as usize).cmp(&frame)) {
                None | Some(std::cmp::Ordering::Less) => {}
                Some(std::cmp::Ordering::Equal) => return Ok(Some(picture).filter(|_| !self.spoilt.contains(&packet))),
                Some(std::cmp::Ordering::Greater) => {
                    self.ahead = Some((packet, picture));
                    break;
                }
            }
        }
        Ok(None)
    }

    /// The next picture that the decoder gives, and its packet.
    fn next(&mut self, track: &Track, wanted: usize) -> Result<Option<(usize, Video)>, Finding> {
        loop {
            let mut picture = Video::empty();
            match self.codec.receive_frame(&mut picture) {
                Ok(()) => {
                    let Some(packet) =
                        picture.pts().map(|pts| pts as usize).filter(|&packet| packet < track.packets.len())
                    else {
                        continue;
                    };
                    if picture.is_corrupt() || picture.has_decode_errors() {
                        self.spoil(track, packet);
                    }
                    let picture =
                        gpu::in_main_memory(picture).map_err(|error| fault::unreadable(&track.source, error))?;
                    return Ok(Some((packet, picture)));
                }
                Err(Error::Eof) => return Ok(None),
                Err(Error::Other { errno: ffi::EAGAIN }) => {}
                Err(_) => self.spoil(track, self.packets.start.saturating_sub(1)),
            }
            match self.packets.next() {
                Some(packet) => self.send(track, packet, wanted)?,
                None if self.codec.send_eof().is_err() => return Ok(None),
                None => {}
            }
        }
    }

    fn send(&mut self, track: &Track, index: usize, wanted: usize) -> Result<(), Finding> {
        let listed = track.packets[index];
        let bytes = (self.fetch)(listed.slot as usize).map_err(|error| fault::unreadable(&track.source, error))?;
        let mut packet = Packet::copy(&bytes);
        packet.set_pts(Some(index as i64));
        packet.set_flags(if listed.is_key { Flags::KEY } else { Flags::empty() });
        // In HEVC, a picture that is marked as no reference may still be one for a higher layer.
        let is_needed = track.codec.id != Id::H264
            || listed.frame.is_some_and(|frame| frame as usize >= wanted && self.frames.binary_search(&frame).is_ok());
        self.codec.skip_frame(if is_needed { Discard::Default } else { Discard::NonReference });
        if bytes.is_empty() || self.codec.send_packet(&packet).is_err() {
            self.spoil(track, index);
        }
        Ok(())
    }

    fn spoil(&mut self, track: &Track, packet: usize) {
        let to_key = track.packets.iter().skip(packet + 1).take_while(|later| !later.is_key).count();
        let start =
            if packet <= self.spoilt.end && !self.spoilt.is_empty() { self.spoilt.start.min(packet) } else { packet };
        self.spoilt = start..self.spoilt.end.max(packet + 1 + to_key);
    }
}
