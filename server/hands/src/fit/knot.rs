//! One hand at one sampled frame, with everything that was seen of it, in the world.

use nalgebra::{Point3, Vector3};
use shared::hand::{JOINTS, Joints, Side};
use shared::pose::Pose;
use shared::rig::Rig;

use crate::gating::Admitted;
use crate::sighting::{self, Sighting};
use crate::track::Sample;

#[derive(Clone)]
pub struct Knot<'a> {
    pub side: Side,
    pub time_s: f64,
    /// Knots of one run are of one hand, with no long gap between them.
    pub run: usize,
    pub world_from_head: Pose,
    pub sample: &'a Sample,
    pub admitted: Admitted,
}

impl Knot<'_> {
    pub fn views(&self, rig: &Rig) -> Vec<View> {
        self.admitted.sightings.iter().map(|sighting| View::new(sighting, rig, &self.world_from_head)).collect()
    }

    /// Where the sightings put the landmarks, without a model.
    pub fn lifted(&self) -> Joints {
        self.admitted.landmarks.map(|point| self.world_from_head * point)
    }
}

/// A sighting in the world.
pub struct View {
    pub origin: Point3<f64>,
    /// From the origin, for a hand one unit away.
    pub landmarks: [Vector3<f64>; JOINTS],
    /// The side of a square with the area of the hand's box.
    pub box_rad: f64,
}

impl View {
    fn new(sighting: &Sighting, rig: &Rig, world_from_head: &Pose) -> Self {
        /// A hand seen end on has a small box, and no smaller errors.
        const LEAST_BOX: f64 = 0.6;
        let world_from_camera = world_from_head * rig.cameras[sighting.camera].head_from_camera;
        let landmarks = sighting.landmarks.map(|landmark| world_from_camera.rotation * landmark.cast::<f64>());
        let bearings = landmarks.map(|landmark| Point3::from(landmark.normalize()));
        let middle = sighting::centre(&bearings);
        let spread = vision::statistics::root_mean_square(bearings.iter().map(|bearing| (bearing - middle).norm()));
        // Points spread evenly over a square lie 1/√6 of its side from its middle.
        let box_rad = (spread.unwrap_or(0.0) * 6f64.sqrt()).max(LEAST_BOX * sighting.size_rad());
        Self { origin: world_from_camera.translation.vector.into(), landmarks, box_rad }
    }
}

/// A vertex should lie on a plane: one that touches an outline, a measured surface or a mark on the skin.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub vertex: usize,
    /// The plane's normal over the standard deviation of its place.
    pub normal: Vector3<f64>,
    /// `normal` times any point of the plane.
    pub offset: f64,
    pub weight: f64,
}
