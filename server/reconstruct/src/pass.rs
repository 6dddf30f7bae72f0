//! The first pass over the pictures. Decoding feeds the review video and the head, and the head feeds the preview.
//!
//! Each stage takes its frames in order on a thread of its own, which only waits; the work is done on the pool.
//! So the stages overlap, and the result does not depend on how many threads there are.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, ScopedJoinHandle};

use recording::{Recording, RigFrame};
use shared::finding::Finding;
use shared::progress::Stage;
use video::{ReviewEncoder, Thumbnail};

use crate::meter::Meter;
use crate::preview::PreviewTracks;

/// Frames that may wait between two stages: enough to ride out a keyframe or a burst of networks.
const WAITING_FRAMES: usize = 6;

pub struct Passed {
    pub head: head::Tracker,
    pub thumbnail: Thumbnail,
}

type Posed = (RigFrame, Option<head::Provisional>);

/// A stage that fails drops its channels, which ends the others.
pub fn run(
    recording: &Recording,
    mut review: ReviewEncoder,
    preview: Option<PreviewTracks>,
    meter: &Meter,
) -> Result<Passed, Finding> {
    let (to_head, for_head) = sync_channel(WAITING_FRAMES);
    let (to_review, for_review) = sync_channel(WAITING_FRAMES);
    let (to_preview, for_preview) = sync_channel(WAITING_FRAMES);
    thread::scope(|scope| {
        let decoding = scope.spawn(|| decode(recording, [to_head, to_review], meter));
        let head = scope.spawn(|| follow_head(recording, for_head, to_preview, meter));
        let shown = scope.spawn(|| show(recording, for_preview, preview, meter));
        let encoded = for_review.into_iter().try_for_each(|frame| meter.run("review video", || review.push(&frame)));
        joined(decoding).and(encoded).and(joined(shown))?;
        Ok(Passed { head: joined(head), thumbnail: review.finish()? })
    })
}

fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn decode(recording: &Recording, takers: [SyncSender<RigFrame>; 2], meter: &Meter) -> Result<(), Finding> {
    let mut frames = recording.frames(0..recording.stamps_ns.len())?;
    while let Some(frame) = meter.run("decoding", || frames.next()).transpose()? {
        if takers.iter().any(|taker| taker.send(frame.clone()).is_err()) {
            break;
        }
    }
    Ok(())
}

fn follow_head(
    recording: &Recording,
    frames: Receiver<RigFrame>,
    to_preview: SyncSender<Posed>,
    meter: &Meter,
) -> head::Tracker {
    let mut tracker = head::Tracker::new(&recording.rig, &recording.imu).with_clock_doubt(recording.imu_clock_doubt_s);
    for frame in frames {
        let pose = meter.run("head", || tracker.push(&frame));
        if to_preview.send((frame, pose)).is_err() {
            break;
        }
    }
    tracker
}

fn show(
    recording: &Recording,
    frames: Receiver<Posed>,
    mut preview: Option<PreviewTracks>,
    meter: &Meter,
) -> Result<(), Finding> {
    for (frame, head) in frames {
        meter.advance(Stage::Tracking, frame.index as f32 / recording.stamps_ns.len() as f32)?;
        if let Some(preview) = &mut preview {
            meter.run("preview", || preview.push(&frame, head))?;
        }
    }
    Ok(())
}
