//! An episode on disk.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use shared::binary;
use shared::episode::files::{self, PIECE_FRAMES};
use shared::episode::{FORMAT_VERSION, Frame, Manifest, MapObservation, MapPoint, Report, Review};
use shared::finding::{Finding, OfEpisodes, Unsound};
use shared::hand::{BONES, HandMesh};

/// Holds only the manifest; everything else is read when asked for.
#[derive(Clone, Debug)]
pub struct Episode {
    pub folder: PathBuf,
    pub manifest: Manifest,
}

impl Episode {
    pub fn open(folder: &Path) -> Result<Self, Finding> {
        let version = format_version(folder)?;
        if version > FORMAT_VERSION {
            return Err(OfEpisodes::TooNew { folder, version }.into());
        }
        let path = folder.join(files::MANIFEST);
        let manifest: Manifest = read_json(&path)?;
        let cameras = manifest.rig.cameras.len();
        let sound = cameras > 0 && cameras == manifest.review.tiles.len() && manifest.review.frame_rate_hz > 0;
        ensure(sound && manifest.frame_count > 0, &path, Unsound::Manifest)?;
        Ok(Self { folder: folder.into(), manifest })
    }

    pub fn report(&self) -> Result<Report, Finding> {
        read_json(&self.folder.join(files::REPORT))
    }

    /// An episode without the file is unreviewed and whole.
    pub fn review(&self) -> Result<Review, Finding> {
        let path = self.folder.join(files::REVIEW);
        if !path.exists() {
            return Ok(Review::default());
        }
        read_json(&path)
    }

    /// The wearer's left and right.
    pub fn hands(&self) -> Result<[HandMesh; 2], Finding> {
        let path = self.folder.join(files::HAND_MESH);
        let right: HandMesh = read_binary(&path)?;
        let sound = right.influences.len() == right.vertices.len()
            && right.faces.as_flattened().iter().all(|&vertex| usize::from(vertex) < right.vertices.len())
            && right.influences.iter().flatten().all(|&(bone, _)| usize::from(bone) < BONES);
        ensure(sound, &path, Unsound::Mesh)?;
        Ok([right.clone().mirrored(), right])
    }

    pub fn map(&self) -> Result<(Vec<MapPoint>, Vec<MapObservation>), Finding> {
        let points: Vec<MapPoint> = read_binary(&self.folder.join(files::MAP))?;
        let path = self.folder.join(files::MAP_OBSERVATIONS);
        let observations: Vec<MapObservation> = read_binary(&path)?;
        let cameras = self.manifest.rig.cameras.len();
        let known = |seen: &MapObservation| (seen.point as usize) < points.len() && usize::from(seen.camera) < cameras;
        ensure(observations.iter().all(known), &path, Unsound::Observations)?;
        Ok((points, observations))
    }

    /// The frames from `piece * PIECE_FRAMES` on.
    pub fn piece(&self, piece: usize) -> Result<Vec<Frame>, Finding> {
        let path = self.folder.join(files::track_piece(piece));
        let frames = self.manifest.decode_piece(&read(&path)?).map_err(|_| damaged(&path, Unsound::Encoding))?;
        let expected = self.manifest.frame_count.saturating_sub(piece * PIECE_FRAMES).min(PIECE_FRAMES);
        ensure(frames.len() == expected, &path, Unsound::Piece { frames: frames.len(), expected })?;
        Ok(frames)
    }

    /// Those frames of `range` that the episode has, read a piece at a time.
    pub fn frames(&self, range: Range<usize>) -> impl Iterator<Item = Result<Frame, Finding>> + Send + '_ {
        let end = range.end.min(self.manifest.frame_count);
        (range.start / PIECE_FRAMES..end.div_ceil(PIECE_FRAMES)).flat_map(move |piece| {
            let first = piece * PIECE_FRAMES;
            let (frames, error) = self.piece(piece).map_or_else(|error| (Vec::new(), Some(error)), |all| (all, None));
            frames.into_iter().take(end - first).skip(range.start.saturating_sub(first)).map(Ok).chain(error.map(Err))
        })
    }
}

/// Read by itself, since a later format may change everything else.
pub(crate) fn format_version(folder: &Path) -> Result<u32, Finding> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    let path = folder.join(files::MANIFEST);
    if !path.exists() {
        return Err(OfEpisodes::NotAnEpisode { folder, exists: folder.exists() }.into());
    }
    Ok(read_json::<Versioned>(&path)?.format_version)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Finding> {
    let text = read(path)?;
    // Some editors on Windows start a file with a byte order mark.
    serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text))
        .map_err(|error| damaged(path, error))
}

fn read_binary<T: DeserializeOwned>(path: &Path) -> Result<T, Finding> {
    binary::decode(&read(path)?).map_err(|_| damaged(path, Unsound::Encoding))
}

fn read(path: &Path) -> Result<Vec<u8>, Finding> {
    std::fs::read(path).map_err(|error| damaged(path, error))
}

fn ensure(holds: bool, path: &Path, cause: Unsound) -> Result<(), Finding> {
    if holds { Ok(()) } else { Err(damaged(path, cause)) }
}

fn damaged(path: &Path, cause: impl Display) -> Finding {
    OfEpisodes::Damaged { path, cause: &cause }.into()
}
