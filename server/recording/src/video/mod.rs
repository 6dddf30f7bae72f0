//! One camera's compressed pictures, indexed once so that any of them can be reached quickly.

mod annexb;
mod codec;
mod container;
mod decoder;
mod demuxer;
mod gpu;
mod pictures;
mod planes;
mod remux;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use shared::finding::{Counted, Damage, Finding};

pub use self::annexb::Unframed;
pub use self::codec::{Codec, RAW_PIXELS};
pub use self::container::index_video;
pub use self::decoder::Decoder;
pub use self::gpu::Gpu;
pub use self::pictures::index_pictures;
pub use self::remux::keep;
use crate::fault;
use crate::limits::{LIMITS, within};

/// Gives the bytes in a slot. It is quickest when the slots rise.
pub type Fetch = Box<dyn FnMut(usize) -> std::io::Result<Vec<u8>> + Send>;

/// Where the compressed pictures lie, each in a numbered slot.
pub trait Store: Send + Sync {
    fn reader(self: Arc<Self>) -> Fetch;
}

/// A compressed picture as a container lists it, in the order of decoding.
#[derive(Clone, Copy)]
pub struct Listed {
    pub slot: usize,
    /// Decoding can start here.
    pub is_key: bool,
    /// Sorts the pictures as they are shown. `None` for one that is only there for others to refer to.
    pub order: Option<i64>,
}

#[derive(Clone, Copy)]
struct Packet {
    slot: u32,
    is_key: bool,
    frame: Option<u32>,
}

pub struct Track {
    /// The file, folder or topic.
    pub source: String,
    pub codec: Codec,
    /// One for each frame; never falling.
    pub stamps_ns: Vec<i64>,
    /// Clockwise, by which a player would turn the pictures. We never do.
    pub quarter_turns: u8,
    /// Frames that would not decode.
    pub damaged: Mutex<BTreeSet<usize>>,
    /// The file, if it holds just this camera and has an index of its own.
    whole_file: Option<PathBuf>,
    store: Arc<dyn Store>,
    packets: Vec<Packet>,
    packet_of_frame: Vec<u32>,
    /// Each key packet, after the first frame that can be decoded from it.
    starts: Vec<(usize, usize)>,
}

impl Track {
    /// `stamp_ns` gives the time of a picture, or of one next to it: the times are sorted apart from the pictures.
    pub fn new(
        source: String,
        codec: Codec,
        store: Arc<dyn Store>,
        listed: &[Listed],
        stamp_ns: impl Fn(&Listed) -> i64,
    ) -> Result<Self, Finding> {
        within(&source, listed.len(), LIMITS.frames, Counted::Pictures)?;
        // A stream that was joined midway starts with pictures that refer to ones which are not there.
        let first = listed.iter().position(|packet| packet.is_key).unwrap_or(listed.len());
        let decodable =
            |packet: &&Listed| packet.is_key || packet.order.is_none() || packet.order >= listed[first].order;
        let listed: Vec<&Listed> = listed[first..].iter().filter(decodable).collect();
        let mut packet_of_frame: Vec<u32> =
            (0..listed.len() as u32).filter(|&index| listed[index as usize].order.is_some()).collect();
        if packet_of_frame.is_empty() {
            return Err(fault::unreadable(&source, Damage::NoKeyFrame));
        }
        packet_of_frame.sort_by_key(|&index| listed[index as usize].order);
        let mut stamps_ns: Vec<i64> = packet_of_frame.iter().map(|&index| stamp_ns(listed[index as usize])).collect();
        stamps_ns.sort_unstable();
        let mut packets: Vec<Packet> = listed
            .iter()
            .map(|packet| Packet { slot: packet.slot as u32, is_key: packet.is_key, frame: None })
            .collect();
        (0..).zip(&packet_of_frame).for_each(|(frame, &index)| packets[index as usize].frame = Some(frame));
        let codec = Codec { held_back: held_back(&packets), ..codec };
        let starts = starts(&packets);
        let damaged = Mutex::default();
        Self {
            source,
            codec,
            stamps_ns,
            quarter_turns: 0,
            damaged,
            whole_file: None,
            store,
            packets,
            packet_of_frame,
            starts,
        }
        .measured()
    }

    /// Only a decoded picture tells its size for sure, and that the stream can be decoded at all.
    fn measured(mut self) -> Result<Self, Finding> {
        let first = Decoder::new(&self, vec![0], None)?.first_picture(&self)?;
        self.codec.size_px = [first.width(), first.height()];
        self.codec.pixel = first.format();
        within(&self.source, first.width().max(first.height()), LIMITS.side_px, Counted::PixelsAlongASide)?;
        Ok(self)
    }

    /// The first frame that the last key packet before `frame` gives, and that packet.
    pub fn start_of(&self, frame: usize) -> (usize, usize) {
        self.starts[self.starts.partition_point(|&(first, _)| first <= frame).saturating_sub(1)]
    }
}

fn starts(packets: &[Packet]) -> Vec<(usize, usize)> {
    let mut found = Vec::new();
    let mut min_after = u32::MAX;
    for (index, packet) in packets.iter().enumerate().rev() {
        min_after = min_after.min(packet.frame.unwrap_or(u32::MAX));
        if packet.is_key {
            found.push((packet.frame.unwrap_or(min_after) as usize, index));
        }
    }
    found.sort_unstable();
    found
}

/// How many pictures a decoder must hold back to give them in order.
fn held_back(packets: &[Packet]) -> u32 {
    let frames = packets.iter().filter_map(|packet| packet.frame);
    (0u32..).zip(frames).map(|(place, frame)| place.saturating_sub(frame)).max().unwrap_or(0)
}
