//! Writing, reading and exporting episodes.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use super::Finding;
use super::list::joined;
use crate::episode::{FORMAT_VERSION, files};

findings! { OfEpisodes:
    Unwritable { path: &'a Path, cause: &'a dyn Display } => Error CannotWrite,
        "{} cannot be written: {cause}." [path.display()], "Check that the disk has room and that you may write there.";
    BeingWritten { path: &'a Path } => Error BeingWritten,
        "{} is being written by another run." [path.display()], "Wait for it to end, or choose another place.";
    PlaceTaken { folder: &'a Path } => Error PlaceTaken,
        "{} is already there, and is neither an episode nor an empty folder." [folder.display()],
        "Name a new folder for the episode.";
    SameName { path: &'a Path } => Error SameName,
        "{} is named for two results." [path.display()], "Give each a name of its own.";
    Stopped => Error Stopped, "Processing was stopped before its end.", "Nothing was written; start it again.";
    NotAnEpisode { folder: &'a Path, exists: bool } => Error NotAnEpisode,
        "{} is not an episode: {}."
        [folder.display(), if exists { format!("it has no {}", files::MANIFEST) } else { "it does not exist".into() }],
        "Name a folder that `megovista process` wrote.";
    TooNew { folder: &'a Path, version: u32 } => Error EpisodeTooNew,
        "{} has format {version}; this program reads up to {FORMAT_VERSION}." [folder.display()], "Update MEgoVista.";
    /// The cause is an [`Unsound`], or a library's error.
    Damaged { path: &'a Path, cause: &'a dyn Display } => Error EpisodeDamaged,
        "{} cannot be read: {cause}." [path.display()], "{}" [match path.ends_with(files::REVIEW) {
            true => "Mend that file, or delete it.",
            false => "Copy the episode again, or process its recording again.",
        }];
    OtherSource { folder: &'a Path } => Error EpisodeDamaged,
        "{} is not the recording that its episode was made from." [folder.display()], "Copy the episode again.";
    NoSuchCamera { camera: usize, last: usize } => Error NoSuchCamera,
        "There is no camera {camera}.", "Choose one from 0 to {last}.";
    NoSuchFrame { frame: usize, last: usize } => Error NoSuchFrame,
        "There is no frame {frame}.", "Choose one from 0 to {last}.";
    NoSuchFrameIn { recording: &'a str, frame: usize, last: usize } => Error NoSuchFrame,
        "{recording} has no frame {frame}.", "Choose from 0 to {last}.";
    FrameDropped { camera: usize, frame: usize } => Error FrameDropped,
        "Camera {camera} has no picture of frame {frame}.", "Try the next.";
    ExportPlaceTaken { path: &'a Path } => Error PlaceTaken,
        "{} is already there." [path.display()], "Delete it, or name another place.";
    ExportStopped => Error Interrupted, "The export was stopped before its end.", "Nothing was written.";
    SeveralClips { path: &'a Path, clips: usize } => Error SeveralClips,
        "{} names one file, but {clips} clips go out, each as its own." [path.display()],
        "Leave out the extension, and they go into a folder of that name.";
    /// Each is an episode's name, its cameras' sizes and its rate.
    MixedRigs { rigs: [(&'a str, &'a [[u32; 2]], u32); 2] } => Error MixedRigs,
        "A LeRobot data set has one frame rate and one set of cameras, but {}." [rigs.map(|(name, sizes_px, rate_hz)| {
            let sizes: Vec<String> = sizes_px.iter().map(|size_px| joined(size_px, "×")).collect();
            format!("{name} has {} at {rate_hz} Hz", sizes.join(", "))
        }).join(" and ")], "Export the episodes of each kind of rig by themselves.";
    LeftOut { folder: &'a Path } => Note LeftOut,
        "{} is left out: it was rejected, or its trim keeps nothing."
        [folder.display()], "Change its review to export it.";
    FramesLeftOut { folder: &'a Path, frames: &'a Range<usize> } => Note LeftOut,
        "Frames {} to {} of {} are left out: the head was never found in them."
        [frames.start, frames.end - 1, folder.display()], "Record them again.";
    Split { folder: &'a Path, frames: &'a Range<usize>, clips: usize } => Note Split,
        "Frames {} to {} of {} go out as {clips} clips: the head was lost, and found again in another world."
        [frames.start, frames.end - 1, folder.display()], "Do not join their positions.";
    NothingToExport { notes: &'a [Finding] } => Error NothingToExport,
        "There is nothing to export.{}"
        [notes.iter().take(3).map(|note| format!(" {}", note.message)).collect::<String>()],
        "Choose other episodes, or change their reviews.";
}

phrases! {
    /// What is wrong with one of an episode's files.
    Unsound:
    Manifest => "its cameras, rate or frames are missing";
    Mesh => "its faces or weights name vertices or bones that it lacks";
    Observations => "it names points or cameras that the episode lacks";
    Piece { frames: usize, expected: usize } => "it has {frames} frames, and not {expected}";
    Encoding => "it is cut short or damaged";
}
