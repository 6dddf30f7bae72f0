//! The pictures near the frame that is being worked on, decoded as they are needed.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use shared::finding::Finding;
use vision::image::RigFrame;

use crate::Clip;

pub type Frames<'a> = Box<dyn Iterator<Item = Result<RigFrame, Finding>> + Send + 'a>;

/// Decodes the frames with these rising indices, one by one as they are taken.
pub type Footage<'a> = dyn Fn(Vec<usize>) -> Result<Frames<'a>, Finding> + Sync + 'a;

/// The footage of frames that are decoded already.
pub fn in_memory<'a>(frames: &'a [RigFrame]) -> impl Fn(Vec<usize>) -> Result<Frames<'a>, Finding> + Sync + 'a {
    move |indices| Ok(Box::new(frames.iter().filter(move |frame| indices.contains(&frame.index)).cloned().map(Ok)))
}

/// The pictures that are kept for following a hand backwards, in bytes and at most in seconds.
const KEPT_BYTES: usize = 160 << 20;
const KEPT_S: f64 = 2.0;

pub struct Reel<'a, 'b> {
    clip: Clip<'a>,
    footage: &'a Footage<'b>,
    /// How many frames of the clip the kept ones span.
    span: usize,
    ahead: Frames<'b>,
    kept: BTreeMap<usize, RigFrame>,
}

impl<'a, 'b> Reel<'a, 'b> {
    pub fn new(clip: Clip<'a>, footage: &'a Footage<'b>) -> Self {
        let pixels: usize =
            clip.rig.cameras.iter().map(|camera| (camera.size_px[0] * camera.size_px[1]) as usize).sum();
        let by_bytes = KEPT_BYTES / (pixels * 3 / 2) * clip.stride;
        let span = by_bytes.min(clip.frames_in(KEPT_S)).max(clip.step);
        Self { clip, footage, span, ahead: Box::new(std::iter::empty()), kept: BTreeMap::new() }
    }

    /// The frames on the way from one to another, both included.
    pub fn between(&mut self, from: usize, to: usize) -> Result<Vec<RigFrame>, Finding> {
        let mut wanted = self.clip.every(self.clip.stride, from.min(to), from.max(to));
        if to < from {
            wanted.reverse();
        }
        for &index in &wanted {
            if self.has(index) {
                continue;
            }
            if to < from { self.rewind(index)? } else { self.wind(index)? }
        }
        let frames = wanted.iter().filter_map(|index| self.kept.get(index).cloned()).collect();
        self.keep_only(to.saturating_sub(self.span)..=to + self.span);
        Ok(frames)
    }

    pub fn has(&self, index: usize) -> bool {
        self.kept.contains_key(&index)
    }

    /// The latest frame stays as well, since the way forwards goes on from it.
    fn keep_only(&mut self, indices: RangeInclusive<usize>) {
        let latest = self.kept.keys().next_back().copied();
        self.kept.retain(|index, _| indices.contains(index) || Some(*index) == latest);
    }

    fn wind(&mut self, index: usize) -> Result<(), Finding> {
        let mut next = self.ahead.find(|frame| !frame.as_ref().is_ok_and(|frame| frame.index < index)).transpose()?;
        if next.as_ref().is_none_or(|frame| frame.index != index) {
            let last = index + self.clip.frames_in(self.clip.settings.following.stretch_s) + self.clip.step;
            self.ahead = (self.footage)(self.clip.every(self.clip.stride, index, last))?;
            next = self.ahead.next().transpose()?;
        }
        self.kept.extend(next.map(|frame| (frame.index, frame)));
        Ok(())
    }

    /// Decoding must start at a key frame, so it pays to take all that can be kept at once.
    fn rewind(&mut self, index: usize) -> Result<(), Finding> {
        self.keep_only(0..=index + self.clip.step);
        for frame in (self.footage)(self.clip.every(self.clip.stride, index.saturating_sub(self.span), index))? {
            let frame = frame?;
            self.kept.insert(frame.index, frame);
        }
        Ok(())
    }
}
