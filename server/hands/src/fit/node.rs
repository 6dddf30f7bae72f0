//! What the fit knows of one hand at one instant, in the world.

use nalgebra::{Point3, Vector3};
use shared::hand::{JOINTS, Side};
use shared::pose::{Pose, Rotation};

use crate::model::Posed;
use crate::sighting::{self, Sighting};

pub struct Node {
    pub side: Side,
    pub time_s: f64,
    /// Nodes of one run are of one hand, with no long gap between them.
    pub run: usize,
    pub views: Vec<View>,
    /// The hand's range, if the network's estimate of the fingers' depths may be used.
    pub pose_range_m: Option<f64>,
    pub contacts: Vec<Contact>,
}

/// A sighting in the world.
pub struct View {
    /// How much each landmark counts.
    pub weights: [f64; JOINTS],
    pub origin: Point3<f64>,
    /// From the origin, for a hand one unit away.
    pub landmarks: [Vector3<f64>; JOINTS],
    /// The side of a square with the area of the hand's box.
    pub box_rad: f64,
}

impl View {
    pub fn new(sighting: &Sighting, world_from_camera: &Pose) -> Self {
        /// A hand seen end on has a small box, and no smaller errors.
        const LEAST_BOX: f64 = 0.6;
        let landmarks = sighting.landmarks.map(|landmark| world_from_camera.rotation * landmark.cast::<f64>());
        let bearings = landmarks.map(|landmark| Point3::from(landmark.normalize()));
        let middle = sighting::centre(&bearings);
        let spread = vision::statistics::root_mean_square(bearings.iter().map(|bearing| (bearing - middle).norm()));
        // Points spread evenly over a square lie 1/√6 of its side from its middle.
        let box_rad = (spread.unwrap_or(0.0) * 6f64.sqrt()).max(LEAST_BOX * sighting.size_rad());
        let origin = world_from_camera.translation.vector.into();
        Self { weights: [1.0; JOINTS], origin, landmarks, box_rad }
    }

    /// Turns every ray alike, so that what was seen at `from` is seen at `to`.
    pub fn turn(&mut self, from: &Point3<f64>, to: &Point3<f64>) {
        let turn = Rotation::rotation_between(&(from - self.origin), &(to - self.origin)).unwrap_or_default();
        self.landmarks = self.landmarks.map(|landmark| turn * landmark);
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

impl Contact {
    /// In standard deviations.
    pub fn residual(&self, posed: &Posed) -> f64 {
        self.normal.dot(&posed.vertex(self.vertex).coords) - self.offset
    }
}
