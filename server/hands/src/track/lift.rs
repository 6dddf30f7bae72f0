//! From the sightings of one instant to landmarks in space, without a hand model.

use nalgebra::{Matrix3, Point3, Vector3};
use shared::hand::{JOINTS, Joints};
use shared::rig::Rig;
use vision::triangulate::{Ray, triangulate};

use crate::sighting::{self, Sighting};

/// How much the network's depth of a landmark counts beside its place in the picture.
const DEPTH_WEIGHT: f64 = 0.1;

pub struct Lifted {
    /// In the head's frame.
    pub landmarks: Joints,
    /// How far the rays pass from the landmarks, as a share of the hand's size.
    pub disagreement: f64,
}

/// One camera gives no range, so the hand is put where it would have `size_m`.
pub fn from_one(sighting: &Sighting, rig: &Rig, size_m: f64) -> Joints {
    sighting.at_range(rig, size_m / sighting.size_rad())
}

/// `None` unless the sightings' lines of sight meet.
pub fn from_several(sightings: &[Sighting], rig: &Rig) -> Option<Lifted> {
    let to_middle = |sighting: &Sighting| {
        let origin = rig.cameras[sighting.camera].centre();
        Ray { origin, direction: (sighting::centre(&sighting.at_range(rig, 1.0)) - origin).normalize() }
    };
    let middle = triangulate(&sightings.iter().map(to_middle).collect::<Vec<_>>())?;
    let views: Vec<(Joints, [Ray; JOINTS])> = sightings
        .iter()
        .map(|sighting| {
            (sighting.at_range(rig, (middle - rig.cameras[sighting.camera].centre()).norm()), sighting.rays(rig))
        })
        .collect();
    let mut missed_m = 0.0;
    let landmarks: Joints = std::array::from_fn(|joint| {
        let (mut normal, mut target) = (Matrix3::zeros(), Vector3::zeros());
        for (points, rays) in &views {
            let along = rays[joint].direction * rays[joint].direction.transpose();
            let weight = Matrix3::identity() - along * (1.0 - DEPTH_WEIGHT);
            normal += weight;
            target += weight * points[joint].coords;
        }
        let point = normal.try_inverse().map_or(middle, |inverse| Point3::from(inverse * target));
        missed_m += views
            .iter()
            .map(|(_, rays)| (point - rays[joint].origin).cross(&rays[joint].direction).norm())
            .sum::<f64>();
        point
    });
    Some(Lifted { disagreement: missed_m / (JOINTS * views.len()) as f64 / sighting::size(&landmarks), landmarks })
}
