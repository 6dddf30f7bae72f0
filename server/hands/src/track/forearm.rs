//! Which way the forearm leads from a wrist, by stereo.

use nalgebra::{Point3, Vector3};
use shared::finding::Finding;
use shared::hand::{Joints, joint};
use shared::rig::{Camera, spread_directions};
use vision::image::Image;

use crate::sighting;

/// The stretch of forearm that is looked for, in equal parts, from a little behind the wrist's landmark.
const FIRST_M: f64 = 0.04;
const PART_M: f64 = 0.03;
const PARTS: usize = 4;
/// A forearm in a sleeve.
const RADIUS_M: f64 = 0.035;
const MOST_BEND_DEG: f64 = 70.0;
const LEAST_POINTS_A_PART: usize = 6;

/// The unit direction from wrist to elbow in the head's frame, if a forearm shows.
pub fn direction(
    views: &[(&Camera, &Image)],
    landmarks: &Joints,
    matcher: &depth::Matcher,
) -> Result<Option<Vector3<f64>>, Finding> {
    let (wrist, straight) = (landmarks[joint::WRIST], -sighting::palm_axis(landmarks).normalize());
    let surface: Vec<Point3<f64>> = depth::around(views, wrist + straight * 0.07, 0.12, matcher)?
        .iter()
        .map(|point| point.position.cast())
        .collect();
    Ok(views.first().and_then(|(camera, _)| along_surface(&surface, camera.centre(), wrist, straight)))
}

/// The line from the wrist whose emptiest part has the most surface near it, on the side toward `eye`.
fn along_surface(
    surface: &[Point3<f64>],
    eye: Point3<f64>,
    wrist: Point3<f64>,
    straight: Vector3<f64>,
) -> Option<Vector3<f64>> {
    // What the cameras see is the arm's near side; its axis lies deeper.
    let to_axis = |point: &Point3<f64>| point + (point - eye).normalize() * RADIUS_M * 0.7 - wrist;
    let axis_points: Vec<Vector3<f64>> = surface.iter().step_by(surface.len() / 600 + 1).map(to_axis).collect();
    let near = |direction: Vector3<f64>| {
        axis_points.iter().filter_map(move |point| {
            let part = ((point.dot(&direction) - FIRST_M) / PART_M).floor();
            let close = point.cross(&direction).norm_squared() < RADIUS_M * RADIUS_M;
            (close && (0.0..PARTS as f64).contains(&part)).then_some((part as usize, point))
        })
    };
    let support = |direction: Vector3<f64>| {
        let mut counts = [0; PARTS];
        near(direction).for_each(|(part, _)| counts[part] += 1);
        counts.into_iter().min().unwrap_or(0)
    };
    let possible =
        spread_directions(300).filter(|direction| direction.dot(&straight) > MOST_BEND_DEG.to_radians().cos());
    let (points, best) = possible.map(|direction| (support(direction), direction)).max_by_key(|(points, _)| *points)?;
    (points >= LEAST_POINTS_A_PART).then(|| near(best).map(|(_, point)| point).sum::<Vector3<f64>>().normalize())
}
