//! What reviewers decided about an episode. Exports honour it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::api::{Clip, Decision};

/// Ranges count the episode's frames, and leave out their end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// Takes the place of the manifest's name, unless empty.
    pub name: String,
    /// What the wearer was doing.
    pub task: String,
    pub decision: Decision,
    /// The frames to keep; without it, all.
    pub trim: Option<Range<usize>>,
    /// A clip without a label takes the task.
    pub clips: Vec<Clip>,
}

impl Review {
    /// What goes out of an episode of `frame_count` frames: nothing if it was rejected, else what the trim
    /// leaves of each clip, or of the whole if there are no clips.
    pub fn kept_clips(&self, frame_count: usize) -> Vec<Clip> {
        let trim = self.trim.clone().unwrap_or(0..frame_count);
        let whole = [Clip { frames: 0..frame_count, label: String::new() }];
        let clips = match self.decision {
            Decision::Rejected => &[],
            _ if self.clips.is_empty() => &whole[..],
            _ => &self.clips,
        };
        let trimmed = clips.iter().map(|clip| Clip {
            frames: clip.frames.start.max(trim.start)..clip.frames.end.min(trim.end).min(frame_count),
            label: if clip.label.trim().is_empty() { &self.task } else { &clip.label }.clone(),
        });
        trimmed.filter(|clip| !clip.frames.is_empty()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clip(frames: Range<usize>, label: &str) -> Clip {
        Clip { frames, label: label.into() }
    }

    #[test]
    fn clips_are_cut_to_the_trim_and_take_the_task_where_they_have_no_label() {
        let mut review = Review { task: "make tea".into(), trim: Some(10..500), ..Review::default() };
        assert_eq!(review.kept_clips(100), [clip(10..100, "make tea")]);
        review.clips = vec![clip(0..8, "wait"), clip(5..40, "pour"), clip(60..90, "")];
        assert_eq!(review.kept_clips(100), [clip(10..40, "pour"), clip(60..90, "make tea")]);
        review.decision = Decision::Rejected;
        assert_eq!(review.kept_clips(100), []);
    }
}
