//! Names inside an episode's folder, and inside the preview folder of a running job.

/// A [`super::Manifest`] as JSON. Also in a preview.
pub const MANIFEST: &str = "episode.json";
/// A [`super::Report`] as JSON.
pub const REPORT: &str = "report.json";
/// A [`super::Review`] as JSON. Optional.
pub const REVIEW: &str = "review.json";
/// The wearer's right [`crate::hand::HandMesh`]; the left is its mirror. A preview holds the mean hand.
pub const HAND_MESH: &str = "hand.bin";
/// An [`super::Overview`].
pub const OVERVIEW: &str = "overview.bin";
/// A list of [`super::MapPoint`].
pub const MAP: &str = "map.bin";
/// A list of [`super::MapObservation`].
pub const MAP_OBSERVATIONS: &str = "map-observations.bin";
/// H.264 with the cameras tiled as [`super::ReviewLayout`] says.
pub const REVIEW_VIDEO: &str = "review.mp4";
pub const THUMBNAIL: &str = "thumbnail.jpg";
pub const HEAD_TUM: &str = "head.tum";
pub const HEAD_CSV: &str = "head.csv";
pub const HANDS_CSV: &str = "hands.csv";
/// A folder with the recording itself, never re-encoded, and the calibration that was used.
pub const SOURCE: &str = "source";
/// On a server: the uploaded files that [`SOURCE`] does not hold as they were.
pub const SENT: &str = "sent";

/// Frames in each piece of the tracks but the last.
pub const PIECE_FRAMES: usize = 120;

/// A list of [`super::Frame`], from frame `piece * PIECE_FRAMES` on; see [`super::Manifest::decode_piece`].
/// Also in a preview.
pub fn track_piece(piece: usize) -> String {
    format!("tracks/{piece:05}.bin")
}

/// Only in a preview: the start of the review video as fragmented MP4.
pub const PREVIEW_VIDEO_START: &str = "video/start.mp4";

/// Only in a preview: the fragments of the review video that go with a piece of the tracks.
pub fn preview_video_piece(piece: usize) -> String {
    format!("video/{piece:05}.m4s")
}
