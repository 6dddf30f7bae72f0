//! Provisional head and hands for the page, a piece at a time.

use episode::Preview;
use shared::episode::files::PIECE_FRAMES;
use shared::episode::{Frame, HeadSample, State};
use shared::finding::Finding;

pub struct PreviewTracks<'a> {
    preview: &'a Preview<'a>,
    hands: hands::Provisional<'a>,
    clip: hands::Clip<'a>,
    written: usize,
    waiting: Vec<Frame>,
}

impl<'a> PreviewTracks<'a> {
    pub fn new(preview: &'a Preview<'a>, clip: hands::Clip<'a>) -> Self {
        Self { preview, hands: hands::Provisional::new(clip), clip, written: 0, waiting: Vec::new() }
    }

    pub fn push(
        &mut self,
        stamp_ns: i64,
        head: Option<head::Provisional>,
        tracker: &hands::Tracker,
    ) -> Result<(), Finding> {
        let head = head.map(|head::Provisional { world_from_head, segment }| HeadSample {
            world_from_head,
            segment,
            state: State::Measured,
            sigma_mm: 0.0,
            keyframe: false,
        });
        self.waiting.push(Frame { stamp_ns, head, ..Frame::default() });
        // The last frames of a piece lie between its last sample of a hand and the next piece's first.
        let ready = match self.waiting.len() {
            count if self.written + count == self.clip.stamps_ns.len() => count,
            count if count >= PIECE_FRAMES + self.clip.step => PIECE_FRAMES,
            _ => return Ok(()),
        };
        self.hands.fill(tracker, self.written, &mut self.waiting[..ready]);
        self.written += ready;
        self.waiting.drain(..ready).try_for_each(|frame| self.preview.push(frame))
    }
}
