//! The part of a running job that can be played already.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use shared::binary;
use shared::episode::files::{self, PIECE_FRAMES};
use shared::episode::{Frame, Manifest};
use shared::finding::{Finding, Writing};
use shared::hand::HandMesh;
use shared::progress::Progress;

use crate::write_file;

/// Tracks and video may arrive on different threads; a piece is announced once both have it. Nothing is
/// synced to disk: a preview is of no use after a crash.
pub struct Preview<'a> {
    folder: PathBuf,
    frame_count: usize,
    report: &'a (dyn Fn(Progress) + Sync),
    written: Mutex<Written>,
}

#[derive(Default)]
struct Written {
    waiting_frames: Vec<Frame>,
    track_pieces: usize,
    video_pieces: usize,
    announced_pieces: usize,
    unannounced_files: Vec<String>,
}

impl<'a> Preview<'a> {
    /// `manifest` is provisional but for its frame count and review layout; `hand` is the mean right hand.
    pub fn new(
        folder: &Path,
        manifest: &Manifest,
        hand: &HandMesh,
        report: &'a (dyn Fn(Progress) + Sync),
    ) -> Result<Self, Finding> {
        let preview =
            Self { folder: folder.into(), frame_count: manifest.frame_count, report, written: Mutex::default() };
        let manifest = serde_json::to_vec(manifest).writing(folder)?;
        preview.update(|written| {
            preview.write(written, files::MANIFEST.into(), &manifest)?;
            preview.write(written, files::HAND_MESH.into(), &binary::encode(hand))
        })?;
        Ok(preview)
    }

    /// The next frame's provisional head and hands.
    pub fn push(&self, frame: Frame) -> Result<(), Finding> {
        self.update(|written| {
            written.waiting_frames.push(frame);
            let piece = written.track_pieces;
            let waiting = written.waiting_frames.len();
            if waiting == PIECE_FRAMES || piece * PIECE_FRAMES + waiting == self.frame_count {
                let frames = std::mem::take(&mut written.waiting_frames);
                self.write(written, files::track_piece(piece), &binary::encode(&frames))?;
                written.track_pieces += 1;
            }
            Ok(())
        })
    }

    /// Takes the video's initialisation segment, and then each of its pieces.
    pub fn video_sink(&self) -> impl FnMut(&[u8]) -> Result<(), Finding> + Send {
        let mut is_started = false;
        move |bytes| {
            self.update(|written| {
                if !std::mem::replace(&mut is_started, true) {
                    return self.write(written, files::PREVIEW_VIDEO_START.into(), bytes);
                }
                self.write(written, files::preview_video_piece(written.video_pieces), bytes)?;
                written.video_pieces += 1;
                Ok(())
            })
        }
    }

    fn update(&self, change: impl FnOnce(&mut Written) -> Result<(), Finding>) -> Result<(), Finding> {
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut written)?;
        let pieces = written.track_pieces.min(written.video_pieces);
        if pieces > written.announced_pieces {
            written.announced_pieces = pieces;
            let files = std::mem::take(&mut written.unannounced_files);
            (self.report)(Progress::Preview { files, pieces: pieces as u32 });
        }
        Ok(())
    }

    fn write(&self, written: &mut Written, name: String, bytes: &[u8]) -> Result<(), Finding> {
        let path = self.folder.join(&name);
        let partial = path.with_extension("partial");
        write_file(&partial, bytes)?;
        std::fs::rename(partial, &path).writing(&path)?;
        written.unannounced_files.push(name);
        Ok(())
    }
}
