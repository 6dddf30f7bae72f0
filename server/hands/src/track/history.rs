//! Earlier frames, for following a newly found hand backwards.

use std::collections::VecDeque;
use std::ops::Range;

use shared::finding::Finding;
use vision::image::RigFrame;

/// Decodes a range of frames again, and hands each to the callback.
pub type Replay<'a> = dyn Fn(Range<usize>, &mut dyn FnMut(RigFrame)) -> Result<(), Finding> + Sync + 'a;

/// Most finds come within this many steps of the hand's arrival, and need no second decoding.
const KEPT_STEPS: usize = 6;

/// Holds every `step`th frame.
pub struct History<'a> {
    step: usize,
    recent: VecDeque<RigFrame>,
    replayed: Vec<RigFrame>,
    replay: &'a Replay<'a>,
}

impl<'a> History<'a> {
    pub fn new(step: usize, replay: &'a Replay<'a>) -> Self {
        Self { step, recent: VecDeque::new(), replayed: Vec::new(), replay }
    }

    pub fn remember(&mut self, frame: &RigFrame) {
        self.replayed.clear();
        if self.recent.len() > KEPT_STEPS {
            self.recent.pop_front();
        }
        self.recent.push_back(frame.clone());
    }

    pub fn at_hand(&self, index: usize) -> Option<RigFrame> {
        self.recent.iter().chain(&self.replayed).find(|frame| frame.index == index).cloned()
    }

    /// Decodes the frame again if it must, with the steps just before it.
    pub fn fetch(&mut self, index: usize) -> Result<Option<RigFrame>, Finding> {
        if self.at_hand(index).is_none() {
            self.replayed.clear();
            let range = index.saturating_sub(KEPT_STEPS * self.step)..index + 1;
            (self.replay)(range, &mut |frame| {
                self.replayed.extend(frame.index.is_multiple_of(self.step).then_some(frame))
            })?;
        }
        Ok(self.at_hand(index))
    }
}
