//! Made-up episodes of any length, for tests and benchmarks. None of this is in the product.

mod hand;
mod motion;
#[cfg(test)]
mod tests;

use std::path::Path;

use episode::{Contents, Draft, Episode, Preview, figures, write_file, write_json};
use nalgebra::{Point3, Vector3};
use scene::card::Cards;
use shared::episode::{Doubt, FORMAT_VERSION, Frame, HandIdentity, Manifest, files};
use shared::finding::Finding;
use shared::hand::HandMesh;
use shared::progress::Progress;
use shared::rig::{Camera, Rig};
use video::{ReviewEncoder, Settings, VideoFile};
use vision::image::RigFrame;

pub use hand::tube_hand;
pub use motion::{
    CYCLE_FRAMES, FINGERS_HIDDEN, HEAD_BRIDGED, HEAD_MISSING, HIDDEN_JOINTS, LEFT_MISSING, OTHER_HAND, RIGHT_BRIDGED,
};
pub use scene::card::{NUMBER_BITS, number_cell, read_number};

/// A head that looks about over two moving hands. The pictures show the frame's number along their top, and a
/// white dot on each wrist and fingertip.
#[derive(Clone)]
pub struct Synthetic {
    pub name: String,
    pub frame_count: usize,
    pub frame_rate_hz: u32,
    pub rig: Rig,
    /// The right hand.
    pub hand: HandMesh,
    /// From this frame on, the head is in segment 1, whose world is another.
    pub second_segment_from: Option<usize>,
    /// Before this frame, the cameras dropped one.
    pub dropped_before: Option<usize>,
    /// Whether to write `source/`.
    pub with_source: bool,
}

impl Synthetic {
    /// Three cameras of 320 × 260 at 60 Hz. For a long episode, give it a smaller [`scene::example_rig`].
    pub fn new(frame_count: usize) -> Self {
        Self {
            name: "synthetic".into(),
            frame_count,
            frame_rate_hz: 60,
            rig: scene::example_rig([320, 260]),
            hand: tube_hand(),
            second_segment_from: None,
            dropped_before: None,
            with_source: true,
        }
    }

    pub fn manifest(&self) -> Manifest {
        Manifest {
            format_version: FORMAT_VERSION,
            made_by: "synthetic".into(),
            name: self.name.clone(),
            rig: self.rig.clone(),
            frame_count: self.frame_count,
            first_stamp_ns: self.stamp_ns(0),
            duration_s: self.frame_count as f64 / f64::from(self.frame_rate_hz),
            frame_rate_hz: self.frame_rate_hz.into(),
            gravity_aligned: true,
            up_in_head: self.world_from_head(0.0).inverse_transform_vector(&Vector3::z()),
            segment_count: 1 + u16::from(self.second_segment_from.is_some()),
            hand: HandIdentity { model: "synthetic".into(), shape: vec![0.5, -0.25] },
            review: video::review_layout(&self.rig, self.frame_rate_hz.into()),
        }
    }

    pub fn write(&self, folder: &Path) -> Result<Episode, Finding> {
        self.write_with(folder, None)
    }

    /// Also writes a preview, as a running job does.
    pub fn write_with_preview(
        &self,
        folder: &Path,
        preview: &Path,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Result<Episode, Finding> {
        self.write_with(folder, Some(&Preview::new(preview, &self.manifest(), &self.hand, report)?))
    }

    fn write_with(&self, folder: &Path, preview: Option<&Preview>) -> Result<Episode, Finding> {
        let draft = Draft::new(folder)?;
        let manifest = self.manifest();
        let frames: Vec<Frame> = (0..self.frame_count).map(|index| self.frame(index)).collect();
        let mut review = ReviewEncoder::new(draft.path(), &manifest, preview.map(Preview::video_sink))?;
        let mut source = if self.with_source { self.start_source(&draft.path().join(files::SOURCE))? } else { vec![] };
        let cards = Cards::new(&self.rig);
        let meshes = [self.hand.clone().mirrored(), self.hand.clone()];
        for (index, frame) in frames.iter().enumerate() {
            let images = cards.paint(index, &wrists_and_tips(&meshes, frame));
            let pictures = RigFrame { index, stamp_ns: frame.stamp_ns, images };
            review.push(&pictures)?;
            source.iter_mut().zip(&pictures.images).try_for_each(|(video, image)| video.push_image(image.as_ref()))?;
            preview.map_or(Ok(()), |preview| preview.push(frame.clone()))?;
        }
        source.into_iter().try_for_each(VideoFile::finish)?;
        let (map, observations) = self.map(&frames);
        let mut report = figures::report(&frames, &self.hand);
        report.head.map_points = map.len();
        let doubt =
            |start| Doubt { frames: start..start + LEFT_MISSING.len(), reason: "The left hand is lost.".into() };
        let starts = (LEFT_MISSING.start..self.frame_count.saturating_sub(LEFT_MISSING.len())).step_by(CYCLE_FRAMES);
        report.doubts = starts.map(doubt).collect();
        draft.commit(&Contents {
            manifest: &manifest,
            report: &report,
            hand: &self.hand,
            frames: &frames,
            map: &map,
            observations: &observations,
            thumbnail_jpeg: &review.finish()?.jpeg(&manifest)?,
        })
    }

    /// Writes the stamps and the calibration, and opens a video for each camera.
    fn start_source(&self, folder: &Path) -> Result<Vec<VideoFile>, Finding> {
        const SETTINGS: Settings = Settings { key_interval: 30, rate_factor: 18, max_kbit_s: None };
        let stamps: String = (0..self.frame_count).map(|index| format!("{}\n", self.stamp_ns(index))).collect();
        write_json(&folder.join("calibration.json"), &self.rig)?;
        let start = |(index, camera): (usize, &Camera)| {
            write_file(&folder.join(format!("cam{index}.csv")), stamps.as_bytes())?;
            VideoFile::create(&folder.join(format!("cam{index}.mp4")), camera.size_px, self.frame_rate_hz, SETTINGS)
        };
        self.rig.cameras.iter().enumerate().map(start).collect()
    }
}

/// In the head's frame.
fn wrists_and_tips(meshes: &[HandMesh; 2], frame: &Frame) -> Vec<Point3<f64>> {
    let mut dots = Vec::new();
    for (mesh, hand) in meshes.iter().zip(&frame.hands) {
        let Some((head, hand)) = frame.head.zip(*hand) else { continue };
        let wrist_and_tips = mesh.posed_joints(&hand.pose).into_iter().step_by(4);
        dots.extend(wrist_and_tips.map(|joint| head.world_from_head.inverse_transform_point(&joint)));
    }
    dots
}
