//! An MCAP file as a row of blocks, each a chunk or a lone record, that can be read on their own.

use std::fs::File;
use std::os::unix::fs::FileExt;

use mcap::records::{Record, op};
use mcap::sans_io::linear_reader::{LinearReadEvent, LinearReader, LinearReaderOptions};
use mcap::{MAGIC, McapError, McapResult};

use crate::limits::LIMITS;

/// An opcode and a length.
const PREFIX_BYTES: u64 = 9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Block {
    offset: u64,
    length: u64,
}

pub struct Blocks<'a> {
    file: &'a File,
    file_length: u64,
    offset: u64,
    /// The end of the data was reached, as it is unless the file is cut short.
    pub is_whole: bool,
}

impl<'a> Blocks<'a> {
    /// `None` if the file is no MCAP.
    pub fn of(file: &'a File, file_length: u64) -> Option<Self> {
        let mut magic = [0; MAGIC.len()];
        file.read_exact_at(&mut magic, 0).ok()?;
        (magic == MAGIC).then_some(Self { file, file_length, offset: MAGIC.len() as u64, is_whole: false })
    }
}

impl Iterator for Blocks<'_> {
    type Item = Block;

    fn next(&mut self) -> Option<Block> {
        loop {
            let mut prefix = [0; PREFIX_BYTES as usize];
            self.file.read_exact_at(&mut prefix, self.offset).ok()?;
            let [opcode, length @ ..] = prefix;
            let block = Block { offset: self.offset, length: u64::from_le_bytes(length).checked_add(PREFIX_BYTES)? };
            self.offset = self.offset.checked_add(block.length).filter(|&end| end <= self.file_length)?;
            self.is_whole = matches!(opcode, op::DATA_END | op::FOOTER);
            match opcode {
                op::SCHEMA | op::CHANNEL | op::MESSAGE | op::CHUNK => return Some(block),
                op::ATTACHMENT if block.length < LIMITS.calibration_bytes => return Some(block),
                // No record has the opcode 0: this is room that the recorder never filled.
                op::DATA_END | op::FOOTER | 0 => return None,
                _ => {}
            }
        }
    }
}

impl Block {
    /// Calls `each` on the block's records.
    pub fn visit(self, file: &File, mut each: impl FnMut(Record)) -> McapResult<()> {
        let options = LinearReaderOptions::default().with_skip_start_magic(true).with_skip_end_magic(true);
        let options = options.with_validate_chunk_crcs(true).with_record_length_limit(LIMITS.block_bytes as usize);
        let mut reader = LinearReader::new_with_options(options);
        let mut done = 0;
        let mut unpacked = 0;
        while let Some(event) = reader.next_event() {
            match event? {
                LinearReadEvent::ReadRequest(wanted) => {
                    let count = (wanted.max(1 << 16) as u64).min(self.length - done) as usize;
                    file.read_exact_at(reader.insert(count), self.offset + done)?;
                    reader.notify_read(count);
                    done += count as u64;
                }
                LinearReadEvent::Record { opcode, data } => {
                    unpacked += PREFIX_BYTES + data.len() as u64;
                    if unpacked > LIMITS.block_bytes {
                        return Err(McapError::ChunkTooLarge(unpacked));
                    }
                    match opcode {
                        op::SCHEMA | op::CHANNEL | op::MESSAGE => each(mcap::parse_record(opcode, data)?),
                        // The library slices out of bounds where an attachment has no room for its checksum.
                        op::ATTACHMENT => each(mcap::parse_record(opcode, &[data, &[0; 4]].concat())?),
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }
}
