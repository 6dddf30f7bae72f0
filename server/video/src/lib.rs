//! Encodes pictures through FFmpeg: the review video, exported video and stills.

mod canvas;
mod encoder;
mod layout;
mod mp4;
mod resize;
mod review;
mod still;

pub use canvas::Canvas;
pub use encoder::{Encoder, Settings};
pub use layout::{review_layout, tiled};
pub use mp4::VideoFile;
pub use review::{ReviewEncoder, Thumbnail};
pub use still::{jpeg, turned};
