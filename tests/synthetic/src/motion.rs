//! Where the head, the hands and the room are.

use std::f64::consts::{FRAC_PI_2, PI};
use std::ops::Range;

use nalgebra::{Point3, Vector3};
use shared::episode::{Frame, Gate, HandSample, HeadSample, MapObservation, MapPoint, OtherHand, State};
use shared::hand::{HandPose, JointSet, Side};
use shared::pose::{Pose, Rotation};
use shared::rig::spread_directions;

use crate::Synthetic;

/// The stretches below come again after this many frames.
pub const CYCLE_FRAMES: usize = 240;
pub const OTHER_HAND: Range<usize> = 20..80;
pub const RIGHT_BRIDGED: Range<usize> = 60..66;
/// Its first five frames were gated.
pub const LEFT_MISSING: Range<usize> = 100..130;
/// No camera sees the [`HIDDEN_JOINTS`].
pub const FINGERS_HIDDEN: Range<usize> = 135..165;
pub const HEAD_BRIDGED: Range<usize> = 150..154;
pub const HEAD_MISSING: Range<usize> = 200..206;

/// The end of the left thumb, and three fingers of the right hand as if around a handle.
pub const HIDDEN_JOINTS: [&[usize]; 2] = [&[3, 4], &[10, 11, 12, 14, 15, 16, 18, 19, 20]];

impl Synthetic {
    /// Stamps since 1970, which a float cannot hold to the nanosecond.
    pub fn stamp_ns(&self, index: usize) -> i64 {
        let ticks = index + usize::from(self.dropped_before.is_some_and(|first| index >= first));
        1_700_000_000_123_456_789 + ticks as i64 * 1_000_000_000 / i64::from(self.frame_rate_hz)
    }

    /// In segment 0's world, at any time since the first frame.
    pub fn world_from_head(&self, time_s: f64) -> Pose {
        let wave = |rad_s: f64| (rad_s * time_s).sin();
        let position = Vector3::new(0.15 * wave(0.7), 0.06 * wave(1.1), 1.55 + 0.03 * wave(1.9));
        let looking =
            Rotation::from_euler_angles(-FRAC_PI_2 - 0.6 + 0.15 * wave(1.7), 0.1 * wave(2.3), 0.3 * wave(1.3));
        Pose::from_parts(position.into(), looking) * self.rig.cameras[0].head_from_camera.inverse()
    }

    /// In segment 0's world, at any time since the first frame.
    pub fn hand_pose(&self, side: Side, time_s: f64) -> HandPose {
        let sign = if side == Side::Right { 1.0 } else { -1.0 };
        let wave = |rad_s: f64| (rad_s * time_s + sign).sin();
        let position = Vector3::new(sign * 0.15 + 0.05 * wave(2.0), 0.28 + 0.04 * wave(1.4), 1.22 + 0.05 * wave(2.6));
        let palm_down =
            Rotation::from_euler_angles(FRAC_PI_2 + 0.4 * wave(1.8), 0.0, -sign * FRAC_PI_2 + 0.3 * wave(1.2));
        let curl = |bone: usize| Vector3::z() * (sign * (0.4 + 0.3 * wave(3.0 + 0.2 * (bone / 3) as f64))) as f32;
        HandPose { world_from_wrist: Pose::from_parts(position.into(), palm_down), fingers: std::array::from_fn(curl) }
    }

    pub fn frame(&self, index: usize) -> Frame {
        let stamp_ns = self.stamp_ns(index);
        let phase = index % CYCLE_FRAMES;
        if HEAD_MISSING.contains(&phase) {
            return Frame { stamp_ns, ..Frame::default() };
        }
        let time_s = (stamp_ns - self.stamp_ns(0)) as f64 / 1e9;
        let segment = u16::from(self.second_segment_from.is_some_and(|first| index >= first));
        let world = Pose::new(Vector3::x() * f64::from(segment), Vector3::z() * f64::from(segment));
        let state = |bridged: bool| if bridged { State::Bridged } else { State::Measured };
        let hand = |side: Side| {
            let mut pose = self.hand_pose(side, time_s);
            pose.world_from_wrist = world * pose.world_from_wrist;
            let bridged = side == Side::Right && RIGHT_BRIDGED.contains(&phase);
            let (views, sigma_mm) = if bridged { (0, 12.0) } else { (self.rig.cameras.len() as u8, 4.0) };
            let missing = side == Side::Left && LEFT_MISSING.contains(&phase);
            let hidden = HIDDEN_JOINTS[side as usize].iter().copied().filter(|_| FINGERS_HIDDEN.contains(&phase));
            let seen = Some(if bridged { JointSet::default() } else { JointSet::from_iter(hidden).complement() });
            (!missing).then_some(HandSample { pose, state: state(bridged), views, sigma_mm, seen })
        };
        let other = || {
            let opposite = world * Pose::new(Vector3::y() * 0.95, Vector3::z() * PI);
            let joints = self.hand.posed_joints(&self.hand_pose(Side::Right, time_s));
            OtherHand { joints: joints.map(|joint| (opposite * joint).cast()) }
        };
        Frame {
            stamp_ns,
            head: Some(HeadSample {
                world_from_head: world * self.world_from_head(time_s),
                state: state(HEAD_BRIDGED.contains(&phase)),
                segment,
                sigma_mm: 0.5,
                keyframe: index.is_multiple_of(40),
            }),
            hands: Side::BOTH.map(hand),
            gated: [(LEFT_MISSING.start..LEFT_MISSING.start + 5).contains(&phase).then_some(Gate::Confidence), None],
            others: OTHER_HAND.contains(&phase).then(other).into_iter().collect(),
        }
    }

    /// Points on the walls, floor and ceiling of a room, seen exactly from the keyframes of segment 0.
    pub(crate) fn map(&self, frames: &[Frame]) -> (Vec<MapPoint>, Vec<MapObservation>) {
        let on_wall = |direction: Vector3<f64>| MapPoint {
            position: Point3::from((direction / direction.amax() + Vector3::z()) * 1.5).cast(),
            rgb: direction.map(|value| (128.0 + 100.0 * value) as u8).into(),
            segment: 0,
        };
        let points: Vec<MapPoint> = spread_directions(400).map(on_wall).collect();
        let mut observations = Vec::new();
        for (index, frame) in (0..).zip(frames) {
            let Some(head) = frame.head.filter(|head| head.keyframe && head.segment == 0) else { continue };
            for (camera, optics) in (0..).zip(&self.rig.cameras) {
                observations.extend((0..).zip(&points).filter_map(|(point, mapped)| {
                    let pixel = optics.sees(&head.world_from_head.inverse_transform_point(&mapped.position.cast()))?;
                    Some(MapObservation { point, frame: index, camera, pixel: pixel.cast() })
                }));
            }
        }
        (points, observations)
    }
}
