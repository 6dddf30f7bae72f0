//! Earlier frames, for following a newly found hand backwards.

use std::ops::Range;

use shared::finding::Finding;
use vision::image::RigFrame;

/// Decodes a range of frames again, and hands each to the callback.
pub type Replay<'a> = dyn Fn(Range<usize>, &mut dyn FnMut(RigFrame)) -> Result<(), Finding> + Sync + 'a;

/// Most finds come within this many steps of the hand's arrival, and need no second decoding.
const KEPT_STEPS: usize = 4;
/// Decoding must start at a key frame, so it pays to take several steps at once.
const REPLAYED_STEPS: usize = 9;

/// Holds the latest frames that hands were looked for in.
pub struct History<'a> {
    step: usize,
    recent: Vec<RigFrame>,
    replayed: Vec<RigFrame>,
    replay: &'a Replay<'a>,
}

impl<'a> History<'a> {
    pub fn new(step: usize, replay: &'a Replay<'a>) -> Self {
        Self { step, recent: Vec::new(), replayed: Vec::new(), replay }
    }

    pub fn remember(&mut self, frame: &RigFrame) {
        self.replayed.clear();
        self.recent.retain(|kept| kept.index + KEPT_STEPS * self.step >= frame.index);
        self.recent.push(frame.clone());
    }

    pub fn at_hand(&self, index: usize) -> Option<RigFrame> {
        self.recent.iter().chain(&self.replayed).find(|frame| frame.index == index).cloned()
    }

    /// Decodes the frame again if it must, with the steps just before it.
    pub fn fetch(&mut self, index: usize) -> Result<Option<RigFrame>, Finding> {
        if self.at_hand(index).is_none() {
            self.replayed.clear();
            let range = index.saturating_sub(REPLAYED_STEPS * self.step)..index + 1;
            (self.replay)(range, &mut |frame| {
                self.replayed.extend(frame.index.is_multiple_of(self.step).then_some(frame))
            })?;
        }
        Ok(self.at_hand(index))
    }
}
