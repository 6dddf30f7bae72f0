//! The whole clip at a glance, small enough to load at once however long the clip is.

use nalgebra::Point3;
use serde::{Deserialize, Serialize};

use super::files::PIECE_FRAMES;
use super::{Frame, State};
use crate::hand::{HandMesh, Side, joint};
use crate::pose::Pose;

/// More than a timeline has pixels.
const MAX_SPANS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// Frames in each span but the last.
    pub span_frames: usize,
    pub spans: Vec<Span>,
}

/// A few frames, each figure at its worst among them, so that one bad frame in an hour still shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// How many of its frames have been added.
    pub frames: u16,
    pub head: Lane,
    pub hands: [Lane; 2],
    /// At the first of its frames that has a head.
    pub place: Option<Place>,
    /// The greatest speed of each wrist.
    pub speed_m_s: [Option<f32>; 2],
    /// The least distance between the tips of each thumb and index finger.
    pub grip_m: [Option<f32>; 2],
}

/// Where the wearer is, in the world of `segment`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub segment: u16,
    pub head: Point3<f32>,
    /// Midway between the wrists that there are.
    pub hands: Option<Point3<f32>>,
}

impl Place {
    pub fn of(frame: &Frame) -> Option<Self> {
        let origin = |pose: Pose| Point3::from(pose.translation.vector.cast());
        let wrists = frame.hands.iter().flatten().map(|hand| origin(hand.pose.world_from_wrist));
        let hands = wrists.reduce(|left, right| nalgebra::center(&left, &right));
        frame.head.map(|head| Self { segment: head.segment, head: origin(head.world_from_head), hands })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub state: Option<State>,
    pub sigma_mm: f32,
}

impl Lane {
    fn worse(self, other: Self) -> Self {
        let state = self.state.zip(other.state).map(|(a, b)| if a == State::Bridged { a } else { b });
        Self { state, sigma_mm: self.sigma_mm.max(other.sigma_mm) }
    }
}

impl Overview {
    /// With no frames added yet.
    pub fn empty(frame_count: usize) -> Self {
        let span_frames = frame_count.div_ceil(MAX_SPANS).max(1);
        Self { span_frames, spans: vec![Span::default(); frame_count.div_ceil(span_frames)] }
    }

    /// `right` is the wearer's right hand.
    pub fn of(frames: &[Frame], right: &HandMesh) -> Self {
        let mut overview = Self::empty(frames.len());
        let meshes = [right.clone().mirrored(), right.clone()];
        frames.chunks(PIECE_FRAMES).enumerate().for_each(|(piece, frames)| overview.add_piece(piece, frames, &meshes));
        overview
    }

    /// Pieces of the tracks may come in any order. `meshes` are left and right.
    pub fn add_piece(&mut self, piece: usize, frames: &[Frame], meshes: &[HandMesh; 2]) {
        for index in 0..frames.len() {
            let at = (piece * PIECE_FRAMES + index) / self.span_frames;
            self.spans.resize(self.spans.len().max(at + 1), Span::default());
            self.spans[at].absorb(Span::of_frame(frames, index, meshes));
        }
    }
}

impl Span {
    /// The span of `frames[index]` alone; its neighbours give the speed.
    pub fn of_frame(frames: &[Frame], index: usize, meshes: &[HandMesh; 2]) -> Self {
        let frame = &frames[index];
        let grip_m = |side: Side| {
            let joints = meshes[side as usize].posed_joints(&frame.hands[side as usize]?.pose);
            Some((joints[joint::THUMB_TIP] - joints[joint::INDEX_TIP]).norm() as f32)
        };
        let lane = |sample: Option<(State, f32)>| {
            sample.map_or(Lane::default(), |(state, sigma_mm)| Lane { state: Some(state), sigma_mm })
        };
        Self {
            frames: 1,
            head: lane(frame.head.map(|head| (head.state, head.sigma_mm))),
            hands: frame.hands.map(|hand| lane(hand.map(|hand| (hand.state, hand.sigma_mm)))),
            place: Place::of(frame),
            speed_m_s: Side::BOTH.map(|side| wrist_speed_m_s(frames, index, side)),
            grip_m: Side::BOTH.map(grip_m),
        }
    }

    /// Takes in the frames of `other`.
    pub fn absorb(&mut self, other: Self) {
        if self.frames == 0 || other.frames == 0 {
            *self = if self.frames == 0 { other } else { *self };
            return;
        }
        self.frames = self.frames.saturating_add(other.frames);
        self.head = self.head.worse(other.head);
        self.place = self.place.or(other.place);
        for side in 0..2 {
            self.hands[side] = self.hands[side].worse(other.hands[side]);
            self.speed_m_s[side] = self.speed_m_s[side].into_iter().chain(other.speed_m_s[side]).reduce(f32::max);
            self.grip_m[side] = self.grip_m[side].into_iter().chain(other.grip_m[side]).reduce(f32::min);
        }
    }
}

/// Between the neighbours on either side that have the hand in the same world, or else the frame itself.
fn wrist_speed_m_s(frames: &[Frame], index: usize, side: Side) -> Option<f32> {
    let segment = frames[index].head?.segment;
    let wrist = |index: usize| {
        let frame = frames.get(index).filter(|frame| frame.head.is_some_and(|head| head.segment == segment))?;
        Some((frame.hands[side as usize]?.pose.world_from_wrist.translation.vector, frame.stamp_ns))
    };
    let now = wrist(index)?;
    let before = index.checked_sub(1).and_then(wrist).unwrap_or(now);
    let after = wrist(index + 1).unwrap_or(now);
    (after.1 > before.1).then(|| ((after.0 - before.0).norm() / ((after.1 - before.1) as f64 * 1e-9)) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::episode::{HandSample, HeadSample};
    use crate::hand::HandPose;

    fn hand() -> HandMesh {
        HandMesh {
            vertices: Vec::new(),
            faces: Vec::new(),
            influences: Vec::new(),
            joints: std::array::from_fn(|joint| Point3::new(-0.01 * joint as f64, 0.0, 0.0)),
            pose_correctives: Vec::new(),
            wrist_in_model: Default::default(),
        }
    }

    /// At 50 Hz, with a right wrist that moves at 0.5 m/s.
    fn frames(count: usize) -> Vec<Frame> {
        let state = State::Measured;
        let world_from_head = Pose::identity();
        let frame = |index: usize| {
            let pose =
                HandPose { world_from_wrist: Pose::translation(0.01 * index as f64, 0.0, 0.0), ..Default::default() };
            Frame {
                stamp_ns: index as i64 * 20_000_000,
                head: Some(HeadSample { world_from_head, state, segment: 0, sigma_mm: 0.5, keyframe: false }),
                hands: [None, Some(HandSample { pose, state, views: 2, sigma_mm: 4.0, seen: None })],
                ..Default::default()
            }
        };
        (0..count).map(frame).collect()
    }

    #[test]
    fn speed_and_grip_hold_at_the_ends_of_pieces_and_beside_gaps() {
        let mut frames = frames(300);
        frames[150].hands[1] = None;
        let overview = Overview::of(&frames, &hand());
        assert_eq!((overview.span_frames, overview.spans.len()), (1, 300));
        for (index, span) in overview.spans.iter().enumerate().filter(|(index, _)| *index != 150) {
            assert!((span.speed_m_s[1].unwrap() - 0.5).abs() < 1e-5, "frame {index}");
            assert!((span.grip_m[1].unwrap() - 0.04).abs() < 1e-6 && span.grip_m[0].is_none());
        }
        assert_eq!((overview.spans[150].speed_m_s[1], overview.spans[150].hands[1].state), (None, None));
    }

    #[test]
    fn one_bad_frame_shows_in_a_long_clip() {
        let mut frames = frames(36_000);
        frames[20_000].hands[1].as_mut().unwrap().state = State::Bridged;
        frames[30_000].head = None;
        let overview = Overview::of(&frames, &hand());
        assert!(overview.spans.len() <= MAX_SPANS);
        let marked = |is_marked: fn(&Span) -> bool| -> Vec<usize> {
            (0..overview.spans.len()).filter(|&span| is_marked(&overview.spans[span])).collect()
        };
        assert_eq!(marked(|span| span.hands[1].state != Some(State::Measured)), [20_000 / overview.span_frames]);
        assert_eq!(marked(|span| span.head.state.is_none()), [30_000 / overview.span_frames]);
    }
}
