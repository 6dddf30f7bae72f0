//! Generalised P3P: the pose that puts three known points on three rays of the rig, which need not share a centre.
//!
//! The unknowns are the three ranges, and the residuals the errors in the points' squared distances from one another.

use nalgebra::{Matrix3, Vector3};
use shared::pose::Pose;
use vision::align::Alignment;
use vision::triangulate::Ray;

use crate::map::Place;
use crate::settings::SOLVING;

/// Newton's method finds the ranges at which the points are as far apart as in the map. It starts from the ranges at
/// which they were first seen: a point only matches from about as far, so of the several roots that is near the
/// true one.
pub fn solve(rays: &[Ray; 3], places: &[Place; 3]) -> Option<Pose> {
    let in_world = places.map(|place| place.position());
    let mut ranges = Vector3::from_fn(|ray, _| (in_world[ray] - places[ray].origin).norm());
    for _ in 0..SOLVING.p3p_iterations {
        let mut residuals = Vector3::zeros();
        let mut jacobian = Matrix3::zeros();
        for (a, b) in [(0, 1), (1, 2), (2, 0)] {
            let between = rays[a].at(ranges[a]) - rays[b].at(ranges[b]);
            residuals[a] = (between.norm_squared() - (in_world[a] - in_world[b]).norm_squared()) / 2.0;
            jacobian[(a, a)] = between.dot(&rays[a].direction);
            jacobian[(a, b)] = -between.dot(&rays[b].direction);
        }
        let step = jacobian.try_inverse()? * residuals;
        ranges -= step;
        if step.norm() < SOLVING.p3p_tolerance_m && ranges.min() > 0.0 {
            let in_head = [0, 1, 2].map(|ray| rays[ray].at(ranges[ray]));
            return Some(Alignment::rigid(&in_head, &in_world)?.fixed_from_moving);
        }
    }
    None
}
