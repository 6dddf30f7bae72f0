//! Our values as Foxglove's messages, and two messages that Foxglove has no schema for.

use foxglove::messages::{
    self, CameraCalibration, Color, FrameTransform, KeyValuePair, LinePrimitive, Point3, PoseInFrame, Quaternion,
    SceneEntity, SceneEntityDeletion, SceneUpdate, Timestamp, Vector3, line_primitive, scene_entity_deletion,
};
use recording::ImuSample;
use shared::episode::State;
use shared::hand::{JOINT_PARENTS, JOINTS, Side};
use shared::pose::Pose;
use shared::rig::Camera;

use crate::about::hand_rgb;
use crate::lens::OpenCvLens;
use crate::take::Sample;

pub const WORLD: &str = "world";
pub const HEAD: &str = "head";

/// In rad/s and m/s².
#[derive(foxglove::Encode)]
pub struct Imu {
    timestamp: Timestamp,
    frame_id: String,
    angular_velocity: Vector3,
    linear_acceleration: Vector3,
}

/// Each state is `measured`, `bridged` or `missing`.
#[derive(foxglove::Encode)]
pub struct States {
    timestamp: Timestamp,
    frame: u64,
    head: String,
    hand_left: String,
    hand_right: String,
    /// For each joint, whether a camera saw it. Empty where the hand is missing or the episode does not say.
    hand_left_seen: Vec<bool>,
    hand_right_seen: Vec<bool>,
}

pub fn imu(timestamp: Timestamp, sample: &ImuSample) -> Imu {
    let angular_velocity = vector(&sample.gyro_rad_s);
    let linear_acceleration = vector(&sample.accel_m_s2);
    Imu { timestamp, frame_id: HEAD.into(), angular_velocity, linear_acceleration }
}

pub fn states(timestamp: Timestamp, sample: &Sample) -> States {
    let [hand_left, hand_right] = Side::BOTH.map(|side| State::name(sample.hand_state(side)).into());
    let [hand_left_seen, hand_right_seen] = Side::BOTH.map(|side| {
        sample.seen(side).map_or_else(Vec::new, |seen| (0..JOINTS).map(|joint| seen.contains(joint)).collect())
    });
    States {
        timestamp,
        frame: sample.index as u64,
        head: State::name(sample.head_state()).into(),
        hand_left,
        hand_right,
        hand_left_seen,
        hand_right_seen,
    }
}

pub fn calibration(time: Timestamp, frame_id: &str, camera: &Camera) -> CameraCalibration {
    let OpenCvLens { focal_px: [fx, fy], centre_px: [cx, cy], is_fisheye, distortion, .. } = OpenCvLens::of(camera);
    CameraCalibration {
        timestamp: Some(time),
        frame_id: frame_id.into(),
        width: camera.size_px[0],
        height: camera.size_px[1],
        distortion_model: if is_fisheye { "kannala_brandt" } else { "rational_polynomial" }.into(),
        d: distortion,
        k: vec![fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0],
        r: vec![1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        p: vec![fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0],
    }
}

pub fn transform(time: Timestamp, [parent, child]: [&str; 2], parent_from_child: &Pose) -> FrameTransform {
    let messages::Pose { position: translation, orientation: rotation } = pose(parent_from_child);
    FrameTransform {
        timestamp: Some(time),
        parent_frame_id: parent.into(),
        child_frame_id: child.into(),
        translation,
        rotation,
    }
}

pub fn pose_in(time: Timestamp, frame_id: &str, frame_from_body: &Pose) -> PoseInFrame {
    PoseInFrame { timestamp: Some(time), frame_id: frame_id.into(), pose: Some(pose(frame_from_body)) }
}

/// A skeleton whose points are the joints in order, faint where bridged or hidden; or its removal where missing.
pub fn hand(time: Timestamp, sample: &Sample, side: Side) -> SceneUpdate {
    let timestamp = Some(time);
    let id = side.name().to_owned();
    let state = sample.hand_state(side);
    let Some((hand, joints)) = sample.hand(side).zip(sample.joints(side)) else {
        let deletion = SceneEntityDeletion { timestamp, r#type: scene_entity_deletion::Type::MatchingId.into(), id };
        return SceneUpdate { deletions: vec![deletion], entities: Vec::new() };
    };
    let [r, g, b] = hand_rgb(side).map(f64::from);
    let colour = |is_sure: bool| Color { r, g, b, a: if is_sure { 1.0 } else { 0.35 } };
    let is_measured = state == Some(State::Measured);
    let hidden = hand.hidden();
    let is_mixed = is_measured && !hidden.is_empty();
    let skeleton = LinePrimitive {
        r#type: line_primitive::Type::LineList.into(),
        pose: Some(pose(&Pose::identity())),
        thickness: 0.008,
        points: joints.iter().map(|joint| Point3 { x: joint.x, y: joint.y, z: joint.z }).collect(),
        color: Some(colour(is_measured)),
        colors: if is_mixed { (0..JOINTS).map(|joint| colour(!hidden.contains(joint))).collect() } else { Vec::new() },
        indices: (0..).zip(JOINT_PARENTS).skip(1).flat_map(|(joint, parent)| [parent as u32, joint]).collect(),
        ..LinePrimitive::default()
    };
    let facts = [("state", State::name(state).into()), ("sigma_mm", format!("{:.2}", hand.sigma_mm))];
    let metadata = facts.map(|(key, value)| KeyValuePair { key: key.into(), value }).into();
    let entity = SceneEntity {
        timestamp,
        frame_id: WORLD.into(),
        id,
        metadata,
        lines: vec![skeleton],
        ..SceneEntity::default()
    };
    SceneUpdate { deletions: Vec::new(), entities: vec![entity] }
}

fn vector(vector: &nalgebra::Vector3<f64>) -> Vector3 {
    Vector3 { x: vector.x, y: vector.y, z: vector.z }
}

fn pose(Pose { translation, rotation }: &Pose) -> messages::Pose {
    let orientation = Quaternion { x: rotation.i, y: rotation.j, z: rotation.k, w: rotation.w };
    messages::Pose { position: Some(vector(&translation.vector)), orientation: Some(orientation) }
}
