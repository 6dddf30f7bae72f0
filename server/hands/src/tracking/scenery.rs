//! Telling a hand from a corner of the room that looks like one, as the wing of a chair can look like a black glove.

use vision::statistics::quantile;
use vision::triangulate::{Ray, triangulate};

use crate::observation::{Observation, View};
use crate::track::Track;
use crate::{Clip, joints};

/// In how many of three ways a track has shown that it is no part of the room: the stock network has seconded it,
/// cameras far apart have given it a hand's size, and it has moved.
pub fn proofs(clip: Clip, track: &Track) -> usize {
    let settings = &clip.settings.search;
    let seen = &track.observations;
    let is_clear = |seen: &Observation| seen.presence() >= clip.settings.following.lone_presence;
    let is_ranged = |seen: &Observation| {
        let is_apart = |view: &View| (view.origin - seen.views[0].origin).norm() > clip.settings.surface.min_baseline_m;
        seen.views.iter().any(is_apart) && is_clear(seen)
    };
    let mostly = |test: &dyn Fn(&Observation) -> bool| 2 * seen.iter().filter(|seen| test(seen)).count() > seen.len();
    let seconded = seen.iter().filter(|seen| !seen.second_opinions.is_empty()).count();
    let travel = travel(seen);
    let moved = travel > settings.min_travel && mostly(&is_clear) || travel > settings.telling_travel;
    let proofs = [seconded >= clip.settings.following.min_observations.min(seen.len()), mostly(&is_ranged), moved];
    // In a clip of a moment, nothing has had time to prove itself.
    let is_moment = clip.time_s(clip.last_frame()) < settings.eager_s;
    proofs.into_iter().filter(|&proof| proof || is_moment).count()
}

/// How far the rays to its middle pass from the fixed point that suits them best, as a share of its size.
fn travel(observations: &[Observation]) -> f64 {
    let ray = |view: &View| Ray {
        origin: view.origin,
        direction: (joints::centre(&view.at_range(1.0)) - view.origin).normalize(),
    };
    let rays: Vec<Ray> = observations.iter().map(|seen| ray(&seen.views[0])).collect();
    // From a head that only turns, the rays fix a direction and no point.
    let far = rays[0].origin + rays.iter().map(|ray| ray.direction).sum::<nalgebra::Vector3<f64>>().normalize() * 2.0;
    let misfit = |point: nalgebra::Point3<f64>| {
        let angles = rays
            .iter()
            .zip(observations)
            .map(|(ray, seen)| ray.direction.angle(&(point - ray.origin)) / seen.views[0].size_rad());
        quantile(angles, 0.9).unwrap_or(0.0)
    };
    triangulate(&rays).into_iter().chain([far]).map(misfit).fold(f64::INFINITY, f64::min)
}
