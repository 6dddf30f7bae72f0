//! Edits to an episode's labelled clips, which stay in order and never overlap.

use std::ops::Range;

use shared::api::Clip;

/// Cuts the clip that holds `frame` in two, just before it; with no clips yet, `kept` counts as one.
/// `None` if there is nothing to cut there.
pub fn split(clips: &[Clip], kept: Range<usize>, frame: usize) -> Option<Vec<Clip>> {
    let mut clips = if clips.is_empty() { vec![Clip { frames: kept, label: String::new() }] } else { clips.to_vec() };
    let index = clips.iter().position(|clip| clip.frames.start < frame && frame < clip.frames.end)?;
    let end = std::mem::replace(&mut clips[index].frames.end, frame);
    clips.insert(index + 1, Clip { frames: frame..end, label: String::new() });
    Some(clips)
}

/// Adds a clip, taking its frames from any that had them.
pub fn add(clips: &[Clip], frames: Range<usize>) -> Vec<Clip> {
    let left_over = clips.iter().flat_map(|clip| {
        let Range { start, end } = clip.frames;
        [start..end.min(frames.start), start.max(frames.end)..end]
            .map(|frames| Clip { frames, label: clip.label.clone() })
    });
    let added = Clip { frames: frames.clone(), label: String::new() };
    let mut clips: Vec<Clip> = left_over.chain([added]).filter(|clip| !clip.frames.is_empty()).collect();
    clips.sort_by_key(|clip| clip.frames.start);
    clips
}

/// Undoes the cut before the clip at `index`. The first label that is not empty stays.
pub fn join(clips: &[Clip], index: usize) -> Vec<Clip> {
    let mut clips = clips.to_vec();
    if (1..clips.len()).contains(&index) {
        let later = clips.remove(index);
        let earlier = &mut clips[index - 1];
        earlier.frames.end = later.frames.end;
        if earlier.label.is_empty() {
            earlier.label = later.label;
        }
    }
    clips
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clip(frames: Range<usize>, label: &str) -> Clip {
        Clip { frames, label: label.into() }
    }

    #[test]
    fn a_split_keeps_every_frame_and_a_join_undoes_it() {
        assert_eq!(split(&[], 10..100, 40), Some(vec![clip(10..40, ""), clip(40..100, "")]));
        let clips = [clip(0..30, "reach"), clip(50..90, "pour")];
        let cut = split(&clips, 0..100, 60).unwrap();
        assert_eq!(cut[1..], [clip(50..60, "pour"), clip(60..90, "")]);
        assert_eq!(join(&cut, 2), clips);
        assert_eq!([0, 30, 40, 50].map(|frame| split(&clips, 0..100, frame)), [None, None, None, None]);
    }

    #[test]
    fn a_new_clip_takes_its_frames_from_the_others() {
        let clips = [clip(0..30, "reach"), clip(30..40, "grasp"), clip(50..90, "pour")];
        assert_eq!(add(&clips, 20..60), [clip(0..20, "reach"), clip(20..60, ""), clip(60..90, "pour")]);
        assert_eq!(add(&clips, 60..70)[2..], [clip(50..60, "pour"), clip(60..70, ""), clip(70..90, "pour")]);
    }
}
