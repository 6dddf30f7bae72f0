//! A topic with pictures: listed as the file is scanned, and read again from its blocks when they are decoded.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::sync::Arc;

use ffmpeg_next::codec::Id;
use mcap::records::Record;
use shared::finding::{Counted, Finding, Flaw};

use super::message::Message;
use super::records::Block;
use super::schema::Schema;
use crate::limits::{LIMITS, within};
use crate::tree::Node;
use crate::video::{Codec, Fetch, Listed, RAW_PIXELS, Store, Track, Unframed};
use crate::words::keyword;

/// Where a message is.
#[derive(Clone, Copy)]
pub struct Place {
    pub part: usize,
    pub block: Block,
    pub channel: u16,
    /// Among all the block's records.
    pub record: usize,
}

pub struct Pictures {
    codec: Codec,
    unframed: Option<Unframed>,
    /// For uncompressed pictures, the bytes of a row without its padding.
    row_bytes: Option<usize>,
    places: Vec<Place>,
}

impl Pictures {
    /// `None` if the message is no picture.
    pub fn start(first: &Message) -> Option<Result<Self, Flaw>> {
        let fields = Node::root(&first.fields);
        let kind = fields.get("format encoding").filter(|_| !first.data.is_empty())?.text().ok()?;
        let says = |names: [&str; 2]| names.iter().any(|name| keyword(kind).contains(name));
        let size_px = fields.numbers_at(["width", "height"]).unwrap_or_default().map(|side| side as u32);
        let is_swapped = fields.number_or("is_bigendian", 0.0) == Ok(1.0);
        let raw = RAW_PIXELS.iter().find(|(names, ..)| names.split(' ').any(|name| name.eq_ignore_ascii_case(kind)));
        let (codec, row_bytes) = match (raw.filter(|_| fields.get("step").is_some()), Codec::of_picture(&first.data)) {
            (Some(&(_, bytes, pixel)), _) if !(is_swapped && kind == "mono16") => {
                (Codec::raw(pixel, size_px), Some(bytes * size_px[0] as usize))
            }
            (_, Some(codec)) => (codec, None),
            _ if says(["h264", "avc"]) => (Codec::new(Id::H264), None),
            _ if says(["h265", "hevc"]) => (Codec::new(Id::HEVC), None),
            _ => return Some(Err(Flaw::PictureEncoding { encoding: kind.into() })),
        };
        Some(Ok(Self { unframed: Unframed::new(codec.id), codec, row_bytes, places: Vec::new() }))
    }

    pub fn add(&mut self, place: Place, message: &Message) {
        self.unframed.iter_mut().for_each(|unframed| unframed.add(self.places.len(), &message.data));
        self.places.push(place);
    }

    pub fn into_track(
        self,
        source: String,
        parts: Arc<[File]>,
        schema: Arc<Schema>,
        stamps_ns: &[i64],
    ) -> Result<Track, Finding> {
        within(&source, self.codec.size_px[0].max(self.codec.size_px[1]), LIMITS.side_px, Counted::PixelsAlongASide)?;
        let (codec, listed) = self.unframed.map(Unframed::finish).unwrap_or_else(|| {
            let mut listed: Vec<Listed> =
                (0..stamps_ns.len()).map(|slot| Listed { slot, is_key: true, order: Some(stamps_ns[slot]) }).collect();
            listed.sort_by_key(|packet| packet.order);
            (self.codec, listed)
        });
        let rows = self.row_bytes.map(|bytes| (codec.size_px[1] as usize, bytes));
        let store = Messages { parts, schema, rows, places: self.places };
        Track::new(source, codec, Arc::new(store), &listed, |packet| stamps_ns[packet.slot])
    }
}

struct Messages {
    parts: Arc<[File]>,
    schema: Arc<Schema>,
    /// How many, and how long.
    rows: Option<(usize, usize)>,
    places: Vec<Place>,
}

impl Messages {
    /// The channel's messages in the block of `place`, by record.
    fn block(&self, place: Place) -> io::Result<BTreeMap<usize, Vec<u8>>> {
        let mut found = BTreeMap::new();
        let mut count = 0;
        let visited = place.block.visit(&self.parts[place.part], |record| {
            if let Record::Message { header, data } = record
                && header.channel_id == place.channel
            {
                found.insert(count, data.into_owned());
            }
            count += 1;
        });
        visited.map(|()| found).map_err(io::Error::other)
    }

    fn picture(&self, message: &[u8]) -> Option<Vec<u8>> {
        let data = self.schema.decode(message)?.data;
        let Some((rows, row_bytes)) = self.rows else { return Some(data) };
        let padded = data.chunks(data.len().checked_div(rows)?.max(1));
        Some(padded.map(|row| row.get(..row_bytes)).collect::<Option<Vec<_>>>()?.concat())
    }
}

impl Store for Messages {
    fn reader(self: Arc<Self>) -> Fetch {
        let mut held = None;
        let mut messages = BTreeMap::new();
        Box::new(move |slot| {
            let place = self.places[slot];
            if held != Some((place.part, place.block)) {
                messages = self.block(place)?;
                held = Some((place.part, place.block));
            }
            Ok(messages.get(&place.record).and_then(|message| self.picture(message)).unwrap_or_default())
        })
    }
}
