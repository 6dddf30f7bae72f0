//! The review video: every camera in one stream, so that they cannot drift apart.

use std::path::Path;

use shared::episode::files::{self, PIECE_FRAMES};
use shared::episode::{Manifest, ReviewLayout};
use shared::finding::{Finding, Writing};
use vision::image::{Image, RigFrame};

use crate::mp4::Fragments;
use crate::{Settings, VideoFile, jpeg, layout, turned};

/// A seek decodes a third of a second at most, and half of a 20 Mbit/s link is enough to play.
const SETTINGS: Settings = Settings { key_interval: 20, rate_factor: 25, max_kbit_s: Some(10_000) };
const _: () = assert!(PIECE_FRAMES.is_multiple_of(SETTINGS.key_interval), "each piece starts with a key frame");

type Sink<'a> = Box<dyn FnMut(&[u8]) -> Result<(), Finding> + Send + 'a>;

pub struct ReviewEncoder<'a> {
    file: VideoFile,
    layout: ReviewLayout,
    preview: Option<(Sink<'a>, Fragments)>,
    thumbnail: Thumbnail,
    middle_frame: usize,
}

impl<'a> ReviewEncoder<'a> {
    /// Writes into an episode's `folder`, and hands `preview` the same packets: an initialisation segment, then a
    /// fragment for each piece. Of the manifest, only the rig, the frame count and the review layout are read.
    pub fn new(
        folder: &Path,
        manifest: &Manifest,
        preview: Option<impl FnMut(&[u8]) -> Result<(), Finding> + Send + 'a>,
    ) -> Result<Self, Finding> {
        let path = folder.join(files::REVIEW_VIDEO);
        let layout = &manifest.review;
        let file = VideoFile::create(&path, layout.size_px, layout.frame_rate_hz, SETTINGS)?;
        let start = |preview| -> Result<_, Finding> {
            let mut preview: Sink = Box::new(preview);
            let mut fragments = Fragments::new(&file.encoder).writing(&path)?;
            preview(&fragments.take().writing(&path)?)?;
            Ok((preview, fragments))
        };
        Ok(Self {
            preview: preview.map(start).transpose()?,
            file,
            layout: layout.clone(),
            thumbnail: Thumbnail { camera: manifest.rig.middle(), image: Image::from_rgb(2, 2, |_, _| [0.0; 3]) },
            middle_frame: manifest.frame_count / 2,
        })
    }

    /// Takes every frame, in order. A camera that dropped this one shows its last picture again.
    pub fn push(&mut self, frame: &RigFrame) -> Result<(), Finding> {
        for (camera, (&tile, image)) in self.layout.tiles.iter().zip(&frame.images).enumerate() {
            let Some(image) = image else { continue };
            self.file.canvas.paint(tile, image);
            if camera == self.thumbnail.camera && frame.index <= self.middle_frame {
                self.thumbnail.image = image.clone();
            }
        }
        for (cell, white) in self.layout.number_cells(self.file.encoder.frame_count) {
            self.file.canvas.fill(cell, white);
        }
        let packet = self.file.push()?;
        if let Some((_, fragments)) = &mut self.preview {
            fragments.write(&packet).writing(&self.file.path)?;
        }
        if self.piece_is_whole() { self.end_piece() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<Thumbnail, Finding> {
        if !self.piece_is_whole() {
            self.end_piece()?;
        }
        self.file.finish()?;
        Ok(self.thumbnail)
    }

    fn piece_is_whole(&self) -> bool {
        self.file.encoder.frame_count.is_multiple_of(PIECE_FRAMES)
    }

    fn end_piece(&mut self) -> Result<(), Finding> {
        let Some((preview, fragments)) = &mut self.preview else { return Ok(()) };
        preview(&fragments.take().writing(&self.file.path)?)
    }
}

/// The middle camera halfway through, kept until it is known which way is up.
pub struct Thumbnail {
    camera: usize,
    image: Image,
}

impl Thumbnail {
    pub fn jpeg(&self, manifest: &Manifest) -> Result<Vec<u8>, Finding> {
        const PIXELS: f64 = 480.0 * 360.0;
        let upright = turned(&self.image, manifest.quarter_turns(self.camera));
        jpeg(&upright, layout::shrunk(upright.size().map(|side| side as u32), PIXELS))
    }
}
