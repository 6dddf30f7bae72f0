//! An NVIDIA card's decoder. FFmpeg decodes on the CPU whatever the card has no circuit for.

use std::ptr::{NonNull, null, null_mut};

use ffmpeg_next::codec::Context;
use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame::Video;
use ffmpeg_next::{Error, ffi};
use shared::finding::{Finding, OfFiles};

pub struct Gpu(NonNull<ffi::AVBufferRef>);

// SAFETY: the reference is only read, to make others, and FFmpeg counts them atomically.
unsafe impl Send for Gpu {}
// SAFETY: as above.
unsafe impl Sync for Gpu {}

impl Gpu {
    pub fn open() -> Result<Self, Finding> {
        super::codec::silence();
        let mut device = null_mut();
        // SAFETY: null names the first card and no options, and `device` is set only on success.
        unsafe {
            ffi::av_hwdevice_ctx_create(&mut device, ffi::AVHWDeviceType::AV_HWDEVICE_TYPE_CUDA, null(), null_mut(), 0)
        };
        NonNull::new(device).map(Self).ok_or_else(|| OfFiles::NoGpu.into())
    }

    /// For a decoder that is not open yet.
    pub(super) fn lend_to(&self, context: &mut Context) {
        // SAFETY: the context takes a reference of its own, and frees it.
        unsafe { (*context.as_mut_ptr()).hw_device_ctx = ffi::av_buffer_ref(self.0.as_ptr()) }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and is not used again.
        unsafe { ffi::av_buffer_unref(&mut self.0.as_ptr()) }
    }
}

/// The card has room for only a few pictures, so each is copied out at once.
pub(super) fn in_main_memory(picture: Video) -> Result<Video, Error> {
    if picture.format() != Pixel::CUDA {
        return Ok(picture);
    }
    let mut copy = Video::empty();
    // SAFETY: both frames are ours. The transfer gives an empty frame its format and planes, but nothing else.
    let status = unsafe {
        ffi::av_hwframe_transfer_data(copy.as_mut_ptr(), picture.as_ptr(), 0)
            .min(ffi::av_frame_copy_props(copy.as_mut_ptr(), picture.as_ptr()))
    };
    if status < 0 { Err(status.into()) } else { Ok(copy) }
}
