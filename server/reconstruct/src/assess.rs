//! What to tell the collector and the reviewer about a result.

use recording::Recording;
use shared::episode::{Doubt, Frame, HeadReport, Report, State, Verdict};
use shared::finding::Code;
use shared::hand::{HandMesh, Side};

struct Limits {
    /// Shares of the frames below which a recording is not worth keeping: with the head in the main world, and
    /// with a measured hand.
    min_head_share: f64,
    min_quality: f32,
    /// Expected errors above which a stretch is doubtful: several times the usual.
    head_sigma_mm: f32,
    hand_sigma_mm: f32,
    /// A hand that is away for longer has probably left the view, and was not lost.
    longest_loss_s: f64,
    /// Doubts of one kind this close together are one doubt.
    joined_within_s: f64,
}

const LIMITS: Limits = Limits {
    min_head_share: 0.8,
    min_quality: 0.3,
    head_sigma_mm: 5.0,
    hand_sigma_mm: 15.0,
    longest_loss_s: 1.5,
    joined_within_s: 0.3,
};

pub fn report(recording: &Recording, head: &head::Solution, frames: &[Frame], hand: &HandMesh) -> Report {
    let counted = episode::figures::report(frames, hand);
    let mut report = Report {
        findings: [recording.findings.clone(), recording.damage(), head.findings.clone()].concat(),
        head: HeadReport {
            map_points: head.map.len(),
            calibration: head.calibration.clone(),
            imu_clock_offset_ms: head.imu_clock_offset_ms,
            ..counted.head
        },
        doubts: doubts(frames, recording.frame_rate_hz()),
        ..counted
    };
    report.verdict = verdict(&report, frames);
    report
}

fn verdict(report: &Report, frames: &[Frame]) -> Verdict {
    let in_main_world = frames.iter().filter(|frame| frame.head.is_some_and(|head| head.segment == 0)).count();
    let head_lost = (in_main_world as f64) < LIMITS.min_head_share * frames.len() as f64;
    let dark = report.findings.iter().any(|finding| finding.code == Code::PicturesDark);
    let reason = match (head_lost, report.quality < LIMITS.min_quality) {
        (false, false) => return Verdict::Keep,
        _ if dark => "It is too dark. Turn on more lights and record again.",
        (true, _) => {
            "The cameras lost their place for much of the time. Keep the lenses clear, and avoid facing blank walls."
        }
        (false, true) => "Your hands were mostly out of view. Keep them in front of you.",
    };
    Verdict::RecordAgain { reason: reason.into() }
}

fn doubts(frames: &[Frame], rate_hz: f64) -> Vec<Doubt> {
    let mut doubts = stretches(frames, rate_hz, |frame| match frame.head {
        None => Some("The head is lost.".into()),
        Some(head) if head.segment > 0 => {
            Some("The head is in a world of its own, which could not be joined to the rest.".into())
        }
        Some(head) if head.state == State::Bridged => Some("The head is carried across a gap by the IMU.".into()),
        Some(head) => (head.sigma_mm > LIMITS.head_sigma_mm).then(|| "The head's position is uncertain.".into()),
    });
    for side in Side::BOTH {
        let said = |what: &str| format!("The {} hand is {what}.", side.name());
        doubts.extend(stretches(frames, rate_hz, |frame| match frame.hands[side as usize]? {
            hand if hand.state == State::Bridged => Some(said("carried across a gap")),
            hand => (hand.sigma_mm > LIMITS.hand_sigma_mm).then(|| said("uncertain")),
        }));
        let away = stretches(frames, rate_hz, |frame| {
            (frame.head.is_some() && frame.hands[side as usize].is_none()).then(|| said("lost for a moment"))
        });
        let brief = |doubt: &Doubt| doubt.frames.len() as f64 <= LIMITS.longest_loss_s * rate_hz;
        doubts.extend(
            away.into_iter().filter(|doubt| doubt.frames.start > 0 && doubt.frames.end < frames.len() && brief(doubt)),
        );
    }
    doubts.sort_by_key(|doubt| doubt.frames.start);
    doubts
}

fn stretches(frames: &[Frame], rate_hz: f64, reason_at: impl Fn(&Frame) -> Option<String>) -> Vec<Doubt> {
    let mut doubts: Vec<Doubt> = Vec::new();
    for (index, reason) in frames.iter().enumerate().filter_map(|(index, frame)| Some((index, reason_at(frame)?))) {
        match doubts.last_mut() {
            Some(last)
                if last.reason == reason && (index - last.frames.end) as f64 <= LIMITS.joined_within_s * rate_hz =>
            {
                last.frames.end = index + 1
            }
            _ => doubts.push(Doubt { frames: index..index + 1, reason }),
        }
    }
    doubts
}

#[cfg(test)]
mod tests {
    use shared::episode::{HandSample, HeadSample};

    use super::*;

    /// Ten seconds at 10 Hz, with the head measured throughout and the right hand where `has_hand` says.
    fn frames(has_hand: impl Fn(usize) -> bool) -> Vec<Frame> {
        let head = HeadSample {
            world_from_head: Default::default(),
            state: State::Measured,
            segment: 0,
            sigma_mm: 0.2,
            keyframe: false,
        };
        let hand = HandSample { pose: Default::default(), state: State::Measured, views: 2, sigma_mm: 5.0, seen: None };
        (0..100)
            .map(|index| Frame { head: Some(head), hands: [None, has_hand(index).then_some(hand)], ..Frame::default() })
            .collect()
    }

    #[test]
    fn a_brief_loss_is_doubtful_and_a_long_absence_is_not() {
        let found = doubts(&frames(|index| !(20..28).contains(&index) && !(50..90).contains(&index)), 10.0);
        assert_eq!(found, [Doubt { frames: 20..28, reason: "The right hand is lost for a moment.".into() }]);
    }

    #[test]
    fn the_verdict_names_what_went_wrong() {
        let reason = |quality: f32, frames: &[Frame]| match verdict(&Report { quality, ..Report::default() }, frames) {
            Verdict::Keep => "keep".into(),
            Verdict::RecordAgain { reason } => reason,
        };
        let mut frames = frames(|_| true);
        assert_eq!(reason(0.9, &frames), "keep");
        assert!(reason(0.1, &frames).contains("hands were mostly out of view"));
        frames[..40].iter_mut().for_each(|frame| frame.head = None);
        assert!(reason(0.6, &frames).contains("lost their place"));
    }
}
