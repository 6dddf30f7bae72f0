//! What one camera shows of one hand at one instant.

use nalgebra::{Point3, Vector3};
use shared::hand::{JOINT_PARENTS, JOINTS, Joints, Side, joint};
use shared::rig::Rig;
use vision::triangulate::Ray;

/// In the camera's frame, so that it stays true when the camera's mounting is corrected.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub camera: usize,
    /// Each landmark on its ray, as deep as the network believes, for a hand whose middle is one unit away.
    pub landmarks: [Vector3<f32>; JOINTS],
    /// 0 to 1: that this is a hand.
    pub presence: f32,
    /// 0 to 1: that it is a right hand.
    pub rightness: f32,
}

impl Sighting {
    /// The landmarks in the head's frame, for a hand `range_m` away.
    pub fn at_range(&self, rig: &Rig, range_m: f64) -> Joints {
        self.landmarks
            .map(|landmark| rig.cameras[self.camera].head_from_camera * Point3::from(landmark.cast() * range_m))
    }

    /// The rays of the landmarks in the head's frame.
    pub fn rays(&self, rig: &Rig) -> [Ray; JOINTS] {
        let origin = rig.cameras[self.camera].centre();
        self.at_range(rig, 1.0).map(|point| Ray { origin, direction: (point - origin).normalize() })
    }

    /// 0 to 1: that it is a hand of this side.
    pub fn likeness(&self, side: Side) -> f32 {
        if side == Side::Right { self.rightness } else { 1.0 - self.rightness }
    }

    /// 0 to 1: how much it counts in the fit. Landmarks go wrong long before the network doubts that it sees a hand.
    pub fn sureness(&self) -> f64 {
        f64::from(self.presence).powi(5)
    }

    /// The hand's [`size`] over its range.
    pub fn size_rad(&self) -> f64 {
        size(&self.landmarks.map(|landmark| landmark.cast().into()))
    }
}

/// About the length of the open hand, whatever its grip: a fixed share of the length of all its segments.
pub fn size(joints: &Joints) -> f64 {
    const SHARE: f64 = 0.235;
    SHARE * (1..JOINTS).map(|joint| (joints[joint] - joints[JOINT_PARENTS[joint]]).norm()).sum::<f64>()
}

pub fn centre(joints: &Joints) -> Point3<f64> {
    vision::align::centroid(joints).expect("a hand has joints")
}

/// From the wrist to the middle of the knuckles.
pub fn palm_axis(joints: &Joints) -> Vector3<f64> {
    let knuckles = [joint::INDEX_KNUCKLE, joint::MIDDLE_KNUCKLE, joint::MIDDLE_KNUCKLE, joint::RING_KNUCKLE];
    knuckles.iter().map(|&knuckle| joints[knuckle] - joints[joint::WRIST]).sum::<Vector3<f64>>() / 4.0
}

/// The mean distance between like joints.
pub fn distance(a: &Joints, b: &Joints) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).norm()).sum::<f64>() / JOINTS as f64
}
