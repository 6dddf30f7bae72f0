//! H.264 and HEVC outside a container that says which pictures are keys and in what order they are shown.

use std::ptr::{NonNull, null_mut};

use ffmpeg_next::codec::{Context, Id};
use ffmpeg_next::ffi;

use super::{Codec, Listed};

/// Lists Annex B access units, one after another, with FFmpeg's parser.
pub struct Unframed {
    id: Id,
    parser: NonNull<ffi::AVCodecParserContext>,
    context: Context,
    /// The parameter sets that the first key needs; later keys need not repeat them.
    setup: Vec<u8>,
    listed: Vec<Listed>,
    has_key: bool,
    reorders: bool,
    /// Picture order counts start again at most keys: how often they have, and the highest since.
    restarts: i64,
    highest: i32,
    padded: Vec<u8>,
}

impl Unframed {
    /// `None` for other codecs.
    pub fn new(id: Id) -> Option<Self> {
        super::codec::silence();
        matches!(id, Id::H264 | Id::HEVC).then_some(())?;
        let mut context = Context::new();
        // SAFETY: the parser and the context are new and ours alone; `drop` closes the parser.
        let parser = unsafe {
            (*context.as_mut_ptr()).codec_id = id.into();
            let parser = NonNull::new(ffi::av_parser_init(ffi::AVCodecID::from(id) as _))?;
            (*parser.as_ptr()).flags |= ffi::PARSER_FLAG_COMPLETE_FRAMES;
            parser
        };
        Some(Self {
            id,
            parser,
            context,
            setup: Vec::new(),
            listed: Vec::new(),
            has_key: false,
            reorders: false,
            restarts: 0,
            highest: 0,
            padded: Vec::new(),
        })
    }

    pub fn add(&mut self, slot: usize, unit: &[u8]) {
        let slice_at = self.first_slice(unit);
        // Only headers are parsed.
        let (is_key, count, is_bidirectional) =
            self.parse(&unit[..slice_at.map_or(unit.len(), |at| unit.len().min(at + 2048))]);
        if !self.has_key && self.setup.len() < 1 << 16 && (is_key || slice_at.is_none()) {
            self.setup.extend(&unit[..slice_at.unwrap_or(unit.len())]);
        }
        if slice_at.is_none() {
            return;
        }
        if is_key && count <= self.highest {
            self.restarts += 1;
            self.highest = count;
        }
        self.highest = self.highest.max(count);
        self.has_key |= is_key;
        self.reorders |= is_bidirectional;
        self.listed.push(Listed { slot, is_key, order: Some((self.restarts << 32) + i64::from(count)) });
    }

    pub fn finish(mut self) -> (Codec, Vec<Listed>) {
        if !self.reorders {
            // Lost pictures upset the counts, but not this.
            self.listed.iter_mut().for_each(|packet| packet.order = Some(packet.slot as i64));
        }
        (Codec { setup: std::mem::take(&mut self.setup), ..Codec::new(self.id) }, std::mem::take(&mut self.listed))
    }

    /// Where the start code of the first coded slice is.
    fn first_slice(&self, unit: &[u8]) -> Option<usize> {
        let is_slice =
            |header: u8| if self.id == Id::H264 { (1..=5).contains(&(header & 31)) } else { header >> 1 < 32 };
        unit.windows(4).position(|bytes| bytes[..3] == [0, 0, 1] && is_slice(bytes[3]))
    }

    /// Whether it is a key, its picture order count, and whether it may refer to later pictures.
    fn parse(&mut self, bytes: &[u8]) -> (bool, i32, bool) {
        self.padded.clear();
        self.padded.extend(bytes.iter().chain(&[0; ffi::AV_INPUT_BUFFER_PADDING_SIZE as usize]));
        let mut out = null_mut();
        let mut out_size = 0;
        let none = ffi::AV_NOPTS_VALUE;
        // SAFETY: the input has the padding that FFmpeg may read into, and the output, which points into it, is not used.
        let parser = unsafe {
            let parser = self.parser.as_ptr();
            let context = self.context.as_mut_ptr();
            ffi::av_parser_parse2(
                parser,
                context,
                &mut out,
                &mut out_size,
                self.padded.as_ptr(),
                bytes.len() as i32,
                none,
                none,
                -1,
            );
            self.parser.as_ref()
        };
        (
            parser.key_frame == 1,
            parser.output_picture_number,
            parser.pict_type == ffi::AVPictureType::AV_PICTURE_TYPE_B as i32,
        )
    }
}

impl Drop for Unframed {
    fn drop(&mut self) {
        // SAFETY: it came from `av_parser_init`, and is not used again.
        unsafe { ffi::av_parser_close(self.parser.as_ptr()) }
    }
}
