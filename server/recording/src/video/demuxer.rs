//! FFmpeg's demuxers, kept to the one file that we hand them.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::ptr::null;

use ffmpeg_next::format::context::{Input, StreamIo};
use ffmpeg_next::format::stream::Stream;
use ffmpeg_next::{Dictionary, Error, ffi};

/// No playlists, concat lists or picture sequences, which name other files.
const FORMATS: &str = "mov,matroska,avi,nut,h264,hevc";

/// Reads the header and no more; the crate's own functions would go on to decode.
pub fn open(file: File) -> Result<Input, Error> {
    super::codec::silence();
    let mut stream = StreamIo::from_read_seek(file)?;
    let mut options = Dictionary::new();
    options.set("format_whitelist", FORMATS);
    // The file is read through `stream`, so no protocol is needed, and whatever it refers to cannot be opened.
    options.set("protocol_whitelist", "none");
    // SAFETY: FFmpeg frees the context if opening fails, and otherwise `Input` does, before it drops `stream`.
    // What is left of the options is handed back to a `Dictionary`, which frees it.
    unsafe {
        let mut context = ffi::avformat_alloc_context();
        if context.is_null() {
            return Err(Error::Other { errno: ffi::ENOMEM });
        }
        (*context).pb = stream.as_mut_ptr();
        let mut options = options.disown();
        let status = ffi::avformat_open_input(&mut context, null(), null(), &mut options);
        Dictionary::own(options);
        if status < 0 { Err(status.into()) } else { Ok(Input::wrap_with_custom_io(context, stream)) }
    }
}

/// Whether the header of an MP4 or MOV lists every picture of the stream, as it does unless the file is in fragments.
pub fn lists_all(input: &Input, stream: &Stream) -> bool {
    // SAFETY: the stream belongs to `input`, which is borrowed.
    let entries = unsafe { ffi::avformat_index_get_entries_count(stream.as_ptr()) };
    is_mp4(input) && (1..=stream.frames()).contains(&entries.into())
}

pub fn is_mp4(input: &Input) -> bool {
    input.format().name().starts_with("mov")
}

/// From here on, packets come with their times, places and sizes, but their bytes are not read from the disk.
/// The index that FFmpeg shows has no times of presentation, and this is the only way to them.
///
/// # Safety
/// [`lists_all`] must hold, and the data of the packets must not be looked at.
pub unsafe fn skim(input: &mut Input, stream: usize) {
    unsafe extern "C" fn pretend(_: *mut c_void, _: *mut u8, size: c_int) -> c_int {
        size
    }
    // SAFETY: `input` is open, so its streams and its reader are there. No parser will look at the packets.
    unsafe {
        let context = &mut *input.as_mut_ptr();
        for index in (0..context.nb_streams as usize).filter(|&index| index != stream) {
            (**context.streams.add(index)).discard = ffi::AVDiscard::AVDISCARD_ALL;
        }
        context.flags |= ffi::AVFMT_FLAG_NOPARSE | ffi::AVFMT_FLAG_NOFILLIN;
        (*context.pb).read_packet = Some(pretend);
    }
}

/// The rotation tag, in quarter turns clockwise.
pub fn quarter_turns(stream: &Stream) -> u8 {
    let parameters = stream.parameters();
    // SAFETY: the side data belongs to `parameters`, and is read only if it has the nine numbers of a matrix.
    let anticlockwise_deg = unsafe {
        let own = &*parameters.as_ptr();
        let kind = ffi::AVPacketSideDataType::AV_PKT_DATA_DISPLAYMATRIX;
        let matrix = ffi::av_packet_side_data_get(own.coded_side_data, own.nb_coded_side_data, kind).as_ref();
        matrix.filter(|matrix| matrix.size >= 36).map_or(0.0, |matrix| ffi::av_display_rotation_get(matrix.data.cast()))
    };
    (-anticlockwise_deg / 90.0).round().rem_euclid(4.0) as u8
}
