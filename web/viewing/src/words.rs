//! Figures as a reviewer would say them.

use std::ops::Range;

use shared::episode::{Frame, Lane, Manifest, Report, State};
use shared::hand::{JOINT_NAMES, JOINTS, JointSet, Side};

/// As in `1:07.25`, with hours only if there are any.
pub fn time(seconds: f64, decimals: usize) -> String {
    let unit = 10u64.pow(decimals as u32);
    let ticks = (seconds * unit as f64).round() as u64;
    let (hours, minutes, whole) = (ticks / unit / 3600, ticks / unit / 60 % 60, ticks / unit % 60);
    let front = if hours > 0 { format!("{hours}:{minutes:02}") } else { minutes.to_string() };
    let fraction = if decimals > 0 { format!(".{:0decimals$}", ticks % unit) } else { String::new() };
    format!("{front}:{whole:02}{fraction}")
}

/// A frame's time, or the times at both ends of several.
pub fn times(frames: &Range<usize>, frame_rate_hz: f64) -> String {
    let [start, end] = [frames.start, frames.end].map(|frame| time(frame as f64 / frame_rate_hz, 2));
    if frames.len() > 1 { format!("{start}–{end}") } else { start }
}

pub fn length(metres: f64) -> String {
    if metres < 1.0 { format!("{:.1} cm", metres * 100.0) } else { format!("{metres:.2} m") }
}

/// Never rounded to none or to all.
pub fn percent(part: usize, whole: usize) -> String {
    let share = part * 100 / whole.max(1);
    if share == 0 && part > 0 { "<1%".into() } else { format!("{share}%") }
}

pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

pub fn uncertainty(sigma_mm: f32) -> String {
    format!("±{:.*} mm", usize::from(sigma_mm < 9.95), sigma_mm.max(0.1))
}

pub fn lane(lane: Lane) -> String {
    if lane.state == Some(State::Measured) { uncertainty(lane.sigma_mm) } else { State::name(lane.state).into() }
}

/// Which of a hand's joints were seen, in full.
pub fn seen(seen: JointSet) -> String {
    let hidden: Vec<String> = seen.complement().iter().map(|joint| JOINT_NAMES[joint].replace('_', " ")).collect();
    match seen.len() {
        0 => "No camera saw this hand in this frame.".into(),
        JOINTS => format!("All {JOINTS} joints were seen."),
        some => format!("{some} of {JOINTS} joints seen. Hidden, and so estimated: {}.", hidden.join(", ")),
    }
}

/// Why something that a reviewer may look for is not drawn in this frame.
pub fn absence(frame: &Frame) -> Option<String> {
    if frame.head.is_none() {
        return Some("The head was not tracked in this frame, so there are no hands either.".into());
    }
    Side::BOTH.into_iter().filter(|&side| frame.hands[side as usize].is_none()).find_map(|side| {
        frame.gated[side as usize].map(|gate| format!("The {} hand was left out: {}.", side.name(), gate.reason()))
    })
}

/// How well the head or a hand was followed.
pub fn coverage(measured: usize, bridged: usize, sigma_mm: f32, frame_count: usize) -> String {
    if measured == 0 {
        return "Never seen.".into();
    }
    let gaps = [(bridged, "bridged"), (frame_count.saturating_sub(measured + bridged), "missing")];
    let gaps: Vec<String> = gaps
        .iter()
        .filter(|(frames, _)| *frames > 0)
        .map(|(frames, how)| format!("{} {how}", count(*frames, "frame")))
        .collect();
    let gaps = if gaps.is_empty() { "no gaps".into() } else { gaps.join(", ") };
    format!("About {}; {gaps}.", uncertainty(sigma_mm))
}

/// The rest of the report, a sentence each.
pub fn details(manifest: &Manifest, report: &Report) -> Vec<String> {
    let head = &report.head;
    let mut said = Vec::new();
    said.push(format!(
        "{} at {:.0} Hz from {}.",
        count(manifest.frame_count, "frame"),
        manifest.frame_rate_hz,
        count(manifest.rig.cameras.len(), "camera")
    ));
    said.push(format!("The head travelled {}, in a map of {}.", length(head.path_m), count(head.map_points, "point")));
    if manifest.segment_count > 1 {
        said.push(format!(
            "Its path is in {} parts that could not be joined; each has its own world.",
            manifest.segment_count
        ));
    }
    if !manifest.gravity_aligned {
        said.push("Gravity was not measured, so which way is up is a guess.".into());
    }
    said.extend(
        head.imu_clock_offset_ms
            .map(|offset_ms| format!("The IMU's clock was moved by {offset_ms:.1} ms to agree with the video.")),
    );
    said.extend(manifest.rig.cameras.iter().zip(&head.calibration).map(|(camera, fit)| {
        let turned =
            if fit.corrected { format!(", after turning it by {:.2}°", fit.misfit_deg) } else { String::new() };
        format!("The calibration of {} fits within {:.2} px{turned}.", camera.name, fit.reprojection_px)
    }));
    for (side, hand) in
        Side::BOTH.map(Side::name).into_iter().zip(&report.hands).filter(|(_, hand)| hand.measured_frames > 0)
    {
        said.push(format!("The {side} hand jitters by {:.2} mm from frame to frame.", hand.jitter_mm));
        if hand.violation_rate > 0.0 {
            said.push(format!(
                "In {:.1}% of its frames a finger bends as no real one does.",
                hand.violation_rate * 100.0
            ));
        }
        said.extend(
            hand.gated
                .iter()
                .map(|(gate, times)| format!("{} of it set aside: {}.", count(*times, "sighting"), gate.reason())),
        );
    }
    said
}

#[cfg(test)]
mod tests {
    use synthetic::{HEAD_MISSING, LEFT_MISSING, Synthetic};

    use super::*;

    #[test]
    fn times_carry_and_shares_never_round_to_all_or_none() {
        assert_eq!(
            [time(59.999, 2), time(67.25, 2), time(3725.0, 0), time(0.3, 1)],
            ["1:00.00", "1:07.25", "1:02:05", "0:00.3"]
        );
        assert_eq!([percent(9999, 10_000), percent(1, 10_000), percent(0, 0)], ["99%", "<1%", "0%"]);
        assert_eq!(coverage(90, 1, 4.26, 100), "About ±4.3 mm; 1 frame bridged, 9 frames missing.");
    }

    #[test]
    fn hidden_joints_are_named() {
        let said = seen(JointSet::from_iter([0, 8]).complement());
        assert_eq!(said, "19 of 21 joints seen. Hidden, and so estimated: wrist, index tip.");
    }

    #[test]
    fn a_frame_says_why_a_hand_is_not_drawn() {
        let said = [0, LEFT_MISSING.start, HEAD_MISSING.start].map(|frame| absence(&Synthetic::new(240).frame(frame)));
        assert!(said[0].is_none() && said[1].as_ref().unwrap().contains("left hand was left out: the network"));
        assert!(said[2].as_ref().unwrap().contains("head"));
    }
}
