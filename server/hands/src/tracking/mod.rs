//! Finding hands and following them. Stretches of some seconds run side by side, each with a decoder of its own.

mod appearance;
mod follow;
mod join;
mod lift;
mod observe;
mod reel;
mod scenery;
mod search;
mod stretch;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use shared::finding::Finding;

use self::reel::Reel;
pub use self::reel::{Footage, Frames, in_memory};
pub use self::scenery::proofs;
use self::stretch::{Stretch, pursue};
use crate::body::Body;
use crate::track::Track;
use crate::{Clip, Progress};

/// Every hand in the clip, in order of time.
pub fn track(clip: Clip, footage: &Footage, progress: &Progress) -> Result<Vec<Track>, Finding> {
    let body = Body::likeliest(clip);
    let steps = clip.every(clip.step, 0, clip.last_frame());
    let length = (clip.frames_in(clip.settings.following.stretch_s) / clip.step).max(1);
    // Neighbours share a frame, so that a hand that both follow can be told for one.
    let starts = (0..steps.len().max(2) - 1).step_by(length);
    let stretches: Vec<&[usize]> = starts.map(|start| &steps[start..steps.len().min(start + length + 1)]).collect();
    let done = AtomicUsize::new(0);
    let stepped = || progress(done.fetch_add(1, Ordering::Relaxed) as f32 / (steps.len() + stretches.len()) as f32);
    let mut tracks = Vec::new();
    // No more at once than there are threads, since each holds its pictures.
    for wave in stretches.chunks(rayon::current_num_threads()) {
        let found = wave.par_iter().map(|steps| Stretch::new(clip, &body, footage, steps).tracks(&stepped));
        tracks.extend(found.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
    }
    for border in (length..steps.len() - 1).step_by(length) {
        progress(1.0)?;
        cross(clip, footage, &steps, border, &mut tracks)?;
    }
    Ok(join::joined(clip, &body, tracks))
}

/// Follows on each of the wearer's hands that only one of two stretches has at their border, which is `steps[border]`.
fn cross(
    clip: Clip,
    footage: &Footage,
    steps: &[usize],
    border: usize,
    tracks: &mut Vec<Track>,
) -> Result<(), Finding> {
    let frame = steps[border];
    let cut: Vec<usize> = (0..tracks.len())
        .filter(|&index| {
            tracks[index].own && [tracks[index].first().frame, tracks[index].last().frame].contains(&frame)
        })
        .collect();
    for index in cut {
        let known: Vec<&Track> =
            (0..tracks.len()).filter(|&other| other != index).map(|other| &tracks[other]).collect();
        let track = &tracks[index];
        let mut reel = Reel::new(clip, footage);
        let mut found = Vec::new();
        if track.last().frame == frame {
            let start = Track { observations: vec![track.last().clone()], ..*track };
            found.push(pursue(clip, &mut reel, start, steps[border..].iter().copied(), &known)?);
        }
        if track.first().frame == frame {
            let start = Track { observations: vec![track.first().clone()], ..*track };
            found.push(pursue(clip, &mut reel, start, steps[..=border].iter().rev().copied(), &known)?);
        }
        for mut track in found.into_iter().filter(|track| track.observations.len() > 1) {
            track.observations.sort_by_key(|seen| seen.frame);
            tracks.push(track);
        }
    }
    Ok(())
}
