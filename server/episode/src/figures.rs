//! The figures that need no reference, for an episode's report and for scoring against one.

use shared::episode::{Frame, HandReport, HeadReport, Report, State};
use shared::hand::{HandMesh, JOINTS, Joints, Side, anatomy};
use vision::statistics::{mean, median};

/// A report with all that follows from the frames alone. The verdict, findings, doubts, CPU times, the map's
/// size and the calibration's fit are left to the caller.
pub fn report(frames: &[Frame], right: &HandMesh) -> Report {
    let usable = |frame: &&Frame| {
        frame.head.is_some_and(|head| head.state == State::Measured)
            && frame.hands.iter().flatten().any(|hand| hand.state == State::Measured)
    };
    Report {
        quality: frames.iter().filter(usable).count() as f32 / frames.len().max(1) as f32,
        head: head(frames),
        hands: [hand(frames, &right.clone().mirrored(), Side::Left), hand(frames, right, Side::Right)],
        frames_with_other_hands: frames.iter().filter(|frame| !frame.others.is_empty()).count(),
        ..Report::default()
    }
}

/// The mean second difference of the joints, in mm per frame², over every three frames in a row that have them.
pub fn jitter_mm(track: impl IntoIterator<Item = Option<Joints>>) -> Option<f64> {
    let mut before = [None, None];
    mean(track.into_iter().filter_map(|now| {
        let [first, second] = before;
        before = [second, now];
        let first = first?;
        let second = second?;
        let third = now?;
        mean((0..JOINTS).map(|joint| 1e3 * ((third[joint] - second[joint]) - (second[joint] - first[joint])).norm()))
    }))
}

/// The share of these poses in which a joint is bent as no hand bends.
pub fn violation_rate(poses: impl IntoIterator<Item = (Joints, Side)>) -> Option<f64> {
    mean(poses.into_iter().map(|(joints, side)| f64::from(anatomy::violates(&joints, side))))
}

fn head(frames: &[Frame]) -> HeadReport {
    let heads = || frames.iter().filter_map(|frame| frame.head);
    let steps = heads().zip(heads().skip(1)).filter(|(from, to)| from.segment == to.segment);
    HeadReport {
        measured_frames: heads().filter(|head| head.state == State::Measured).count(),
        bridged_frames: heads().filter(|head| head.state == State::Bridged).count(),
        keyframes: heads().filter(|head| head.keyframe).count(),
        path_m: steps.fold(0.0, |path_m, (from, to)| {
            path_m + (to.world_from_head.translation.vector - from.world_from_head.translation.vector).norm()
        }),
        median_sigma_mm: median(heads().map(|head| head.sigma_mm.into())).unwrap_or(0.0) as f32,
        ..HeadReport::default()
    }
}

fn hand(frames: &[Frame], mesh: &HandMesh, side: Side) -> HandReport {
    let samples = || frames.iter().filter_map(|frame| frame.hands[side as usize]);
    let joints = |frame: &Frame| frame.hands[side as usize].map(|hand| mesh.posed_joints(&hand.pose));
    // A gap between segments, so that the step from one world to the next is not taken for motion.
    let segments = frames.chunk_by(|a, b| a.head.map(|head| head.segment) == b.head.map(|head| head.segment));
    let track = segments.flat_map(|frames| frames.iter().map(joints).chain([None]));
    let mut report = HandReport {
        measured_frames: samples().filter(|hand| hand.state == State::Measured).count(),
        bridged_frames: samples().filter(|hand| hand.state == State::Bridged).count(),
        median_sigma_mm: median(samples().map(|hand| hand.sigma_mm.into())).unwrap_or(0.0) as f32,
        jitter_mm: jitter_mm(track).unwrap_or(0.0) as f32,
        violation_rate: violation_rate(frames.iter().filter_map(|frame| Some((joints(frame)?, side)))).unwrap_or(0.0)
            as f32,
        ..HandReport::default()
    };
    for gate in frames.iter().filter_map(|frame| frame.gated[side as usize]) {
        *report.gated.entry(gate).or_default() += 1;
    }
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jitter_is_the_acceleration_and_is_not_taken_across_a_gap() {
        let falling = |frame: i32| (frame != 5).then(|| [[0.0, 0.0, 0.001 * f64::from(frame * frame)].into(); JOINTS]);
        assert!((jitter_mm((0..10).map(falling)).unwrap() - 2.0).abs() < 1e-9);
        assert_eq!(jitter_mm((3..8).map(falling)), None);
    }
}
