//! Provisional head and hands for the page, a piece at a time.

use episode::Preview;
use hands::settings::Settings;
use hands::{Clip, Models};
use recording::{Recording, RigFrame};
use shared::episode::files::PIECE_FRAMES;
use shared::episode::{HeadSample, State};
use shared::finding::Finding;

/// Each piece is a clip of its own, which also takes the next one's first frame.
pub struct PreviewTracks<'a> {
    preview: &'a Preview<'a>,
    recording: &'a Recording,
    models: &'a Models,
    settings: Settings,
    /// The frame at which the piece begins.
    first: usize,
    heads: Vec<Option<HeadSample>>,
    /// Those of the piece that hands are looked for in, counted from its beginning.
    frames: Vec<RigFrame>,
}

impl<'a> PreviewTracks<'a> {
    pub fn new(preview: &'a Preview<'a>, recording: &'a Recording, models: &'a Models) -> Self {
        Self {
            preview,
            recording,
            models,
            settings: Settings::preview(),
            first: 0,
            heads: Vec::new(),
            frames: Vec::new(),
        }
    }

    pub fn push(&mut self, frame: &RigFrame, head: Option<head::Provisional>) -> Result<(), Finding> {
        let all_ns = &self.recording.stamps_ns;
        let stamps_ns = &all_ns[self.first..all_ns.len().min(self.first + PIECE_FRAMES + 1)];
        self.heads.push(head.map(|head::Provisional { world_from_head, segment }| HeadSample {
            world_from_head,
            segment,
            state: State::Measured,
            sigma_mm: 0.0,
            keyframe: false,
        }));
        let clip = Clip::new(&self.recording.rig, stamps_ns, &self.heads, self.models, &self.settings);
        let index = frame.index - self.first;
        let is_last = index + 1 == stamps_ns.len();
        if is_last || index.is_multiple_of(clip.stride) {
            self.frames.push(RigFrame { index, ..frame.clone() });
        }
        if !is_last {
            return Ok(());
        }
        let solution = hands::reconstruct(clip, &hands::in_memory(&self.frames), &|_| Ok(()))?;
        solution.frames.into_iter().take(PIECE_FRAMES).try_for_each(|frame| self.preview.push(frame))?;
        self.first += PIECE_FRAMES;
        self.heads.clear();
        self.frames.clear();
        if index == PIECE_FRAMES { self.push(frame, head) } else { Ok(()) }
    }
}
