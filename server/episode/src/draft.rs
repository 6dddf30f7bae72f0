//! An episode in the making.

use std::fs;
use std::path::Path;

use shared::binary;
use shared::episode::{Frame, Manifest, MapObservation, MapPoint, Overview, Report, files};
use shared::finding::{Finding, OfEpisodes, Writing};
use shared::hand::HandMesh;

use crate::{Aside, Episode, tables, write_file, write_json};

/// All of an episode but its review video and its source, which are written into the draft beforehand.
pub struct Contents<'a> {
    pub manifest: &'a Manifest,
    pub report: &'a Report,
    /// The wearer's right hand.
    pub hand: &'a HandMesh,
    pub frames: &'a [Frame],
    pub map: &'a [MapPoint],
    pub observations: &'a [MapObservation],
    pub thumbnail_jpeg: &'a [u8],
}

/// Removed when dropped. An episode already at its place stays as it is until [`Self::commit`].
pub struct Draft(Aside);

impl Draft {
    /// Refuses a place that holds anything but an empty folder or an episode.
    pub fn new(folder: &Path) -> Result<Self, Finding> {
        holds_episode(folder)?;
        let aside = Aside::new(folder)?;
        fs::create_dir(aside.path()).writing(folder)?;
        Ok(Self(aside))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes the rest and puts the episode in place. Files that people added to an episode that it replaces
    /// are kept, and so is its review if that was of the same recording.
    pub fn commit(self, contents: &Contents) -> Result<Episode, Finding> {
        self.write(contents)?;
        let folder = self.0.target().to_owned();
        if holds_episode(&folder)? {
            let span = |manifest: &Manifest| (manifest.first_stamp_ns, manifest.frame_count);
            let same_recording = Episode::open(&folder).is_ok_and(|old| span(&old.manifest) == span(contents.manifest));
            self.0.replace_folder(|name| match name {
                files::REVIEW => same_recording,
                _ => name != files::SOURCE && !name.contains(tables::SEGMENT_INFIX),
            })?;
        } else {
            self.0.commit()?;
        }
        Episode::open(&folder)
    }

    fn write(&self, contents: &Contents) -> Result<(), Finding> {
        let &Contents { manifest, report, hand, frames, map, observations, thumbnail_jpeg } = contents;
        assert_eq!(frames.len(), manifest.frame_count, "the manifest counts the frames");
        let at = |name: &str| self.path().join(name);
        write_json(&at(files::MANIFEST), manifest)?;
        write_json(&at(files::REPORT), report)?;
        write_file(&at(files::HAND_MESH), &binary::encode(hand))?;
        write_file(&at(files::OVERVIEW), &binary::encode(&Overview::of(frames, hand)))?;
        write_file(&at(files::MAP), &binary::encode(map))?;
        write_file(&at(files::MAP_OBSERVATIONS), &binary::encode(observations))?;
        write_file(&at(files::THUMBNAIL), thumbnail_jpeg)?;
        for (piece, frames) in frames.chunks(files::PIECE_FRAMES).enumerate() {
            write_file(&at(&files::track_piece(piece)), &binary::encode(frames))?;
        }
        tables::write_all(self.path(), frames, hand)
    }
}

/// Whether there is an episode to replace; an error if there is something else.
fn holds_episode(folder: &Path) -> Result<bool, Finding> {
    if !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
        return Ok(false);
    }
    crate::read::format_version(folder).map(|_| true).map_err(|_| OfEpisodes::PlaceTaken { folder }.into())
}
