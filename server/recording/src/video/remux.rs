//! A track as one file with an index, never encoded again.

use std::error::Error;
use std::fs::File;
use std::path::Path;

use ffmpeg_next::codec::Id;
use ffmpeg_next::format::context::StreamIo;
use ffmpeg_next::packet::{Flags, Packet};
use ffmpeg_next::{Rational, format};
use shared::finding::os_error;

use super::Track;

/// Writes `stem` with a fitting extension: the track's own MP4 or MOV, or its packets in a new one.
pub fn keep(track: &Track, stem: &Path, rate_hz: f64, may_link: bool) -> Result<(), Box<dyn Error>> {
    let Some(whole_file) = &track.whole_file else {
        return remux(track, stem, rate_hz).map_err(|error| match error.downcast_ref() {
            Some(&ffmpeg_next::Error::Other { errno }) => os_error(errno, error.to_string()).into(),
            _ => error,
        });
    };
    let from = whole_file.canonicalize()?;
    let to = stem.with_extension("mp4");
    // Copying a file onto a link to itself would empty it.
    if !may_link || std::fs::hard_link(&from, &to).is_err() {
        std::io::copy(&mut File::open(from)?, &mut File::create_new(to)?)?;
    }
    Ok(())
}

/// The container's times only count the pictures; the stamp file has the true ones.
fn remux(track: &Track, stem: &Path, rate_hz: f64) -> Result<(), Box<dyn Error>> {
    // MP4 cannot hold uncompressed pictures.
    let container = if track.codec.id == Id::RAWVIDEO { "nut" } else { "mp4" };
    let file = StreamIo::from_write_seek(File::create_new(stem.with_extension(container))?)?;
    let mut output = format::output_to_stream(file, None, Some(container))?;
    let period = Rational::new(1, rate_hz.round().clamp(1.0, 1e4) as i32);
    let mut stream = output.add_stream(Id::None)?;
    stream.set_parameters(track.codec.parameters());
    stream.set_time_base(period);
    output.write_header()?;
    let tick = output.stream(0).map_or(period, |stream| stream.time_base());
    let mut fetch = track.store.clone().reader();
    for (index, listed) in (0..).zip(&track.packets) {
        let mut packet = Packet::copy(&fetch(listed.slot as usize)?);
        packet.set_pts(listed.frame.map(i64::from));
        packet.set_dts(Some(index - i64::from(track.codec.held_back)));
        packet.set_duration(1);
        packet.set_flags(if listed.is_key { Flags::KEY } else { Flags::empty() });
        packet.rescale_ts(period, tick);
        packet.write(&mut output)?;
    }
    Ok(output.write_trailer()?)
}
