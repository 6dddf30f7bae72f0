use nalgebra::{Point3, Vector3};
use scene::{Ball, Scene};
use shared::lens::{Intrinsics, Lens};
use shared::pose::Pose;
use shared::rig::Camera;
use vision::statistics::{median, quantile};

use super::BALL;
use crate::{Matcher, SurfacePoint, around};

const RADIUS_M: f64 = 0.13;

/// The window around the ball, from crops that hold little more.
pub fn window(scene: &Scene, cameras: &[Camera], matcher: &Matcher) -> Vec<SurfacePoint> {
    let ball = scene.balls[0].centre;
    let crop = |camera: &Camera| {
        let middle = camera.project(&ball).unwrap();
        let Intrinsics { focal_px, centre_px, model } = *camera.lens.intrinsics();
        let half_px = (1.3 * focal_px[0] * (RADIUS_M / (ball - camera.centre()).norm()).min(0.7)).round();
        let lens = Lens::new(focal_px, [0, 1].map(|axis| centre_px[axis] - middle[axis].round() + half_px), model);
        Camera { size_px: [2 * half_px as u32; 2], lens, ..camera.clone() }
    };
    let cameras: Vec<Camera> = cameras.iter().map(crop).collect();
    let images = scene.pictures(&cameras);
    around(&cameras.iter().zip(images.iter().flatten()).collect::<Vec<_>>(), ball, RADIUS_M, matcher).unwrap()
}

/// How far outside the ball each point lies.
pub fn errors_mm(scene: &Scene, points: &[SurfacePoint]) -> Vec<f64> {
    let Ball { centre, radius_m, .. } = scene.balls[0];
    points.iter().map(|point| 1e3 * ((point.position.cast() - centre).norm() - radius_m)).collect()
}

#[test]
fn a_ball_is_found_without_bias_near_far_and_at_the_rim() {
    let cameras = scene::example_rig([1600, 1300]).cameras;
    for ball in [[0.0, 0.05, 0.2], [0.05, 0.1, 0.4], [-0.1, 0.0, 0.8], [0.0, 0.42, 0.1], [0.33, 0.2, 0.2]] {
        for (noise_grey, exposures) in [(0.0, [1.0; 3]), (2.3, [1.0, 0.6, 1.4])] {
            let scene = Scene { noise_grey, exposures, ..Scene::ball_at(ball) };
            let errors = errors_mm(&scene, &window(&scene, &cameras, &Matcher::default()));
            let bias = median(errors.clone()).unwrap();
            let worst = quantile(errors.iter().map(|error| error.abs()), 0.9).unwrap();
            // A pixel of parallax is 2 mm on the nearest ball and 25 mm on the furthest.
            let range_m = Vector3::from(ball).norm();
            let sound = errors.len() > 1200 && bias.abs() < 1.5 * range_m && worst < 12.0 * range_m;
            assert!(
                sound,
                "{ball:?}, noise {noise_grey}: {} points, bias {bias}, nine in ten within {worst}",
                errors.len()
            );
        }
    }
}

#[test]
fn depth_is_not_drawn_to_whole_pixels() {
    let cameras = scene::example_rig([1600, 1300]).cameras;
    // One pixel of parallax is about 10 mm here.
    for step in 0..6 {
        let scene = Scene::ball_at([0.0, 0.0, 0.4 + 0.002 * f64::from(step)]);
        let mut points = window(&scene, &cameras[..2], &Matcher::default());
        points.retain(|point| point.position.xy().coords.norm() < 0.015);
        let bias = median(errors_mm(&scene, &points)).unwrap();
        assert!(bias.abs() < 0.6, "step {step}: {bias}");
    }
}

#[test]
fn without_a_usable_partner_there_are_no_points() {
    let scene = Scene::ball_at(BALL);
    let mut cameras = scene::example_rig([800, 650]).cameras;
    cameras[1].head_from_camera = Pose::new(Vector3::new(-0.4, 0.0, 0.2), Vector3::y());
    cameras[2].head_from_camera = Pose::translation(0.002, 0.0, 0.0);
    for count in 0..=3 {
        assert_eq!(window(&scene, &cameras[..count], &Matcher::default()), []);
    }
}

#[test]
fn any_place_and_size_gives_points_inside_the_ball_or_none() {
    let scene = Scene::ball_at(BALL);
    let rig = scene::example_rig([320, 260]);
    let images = scene.pictures(&rig.cameras);
    let views: Vec<_> = rig.cameras.iter().zip(images.iter().flatten()).collect();
    for direction in shared::rig::spread_directions(30) {
        for (range_m, radius_m) in
            [(0.0, 0.1), (0.1, 0.13), (0.8, 0.4), (0.5, 0.0), (0.5, 1e-4), (50.0, 0.1), (f64::NAN, 0.1)]
        {
            let centre = Point3::from(direction * range_m);
            let points = around(&views, centre, radius_m, &Matcher::default()).unwrap();
            assert!(points.iter().all(|point| (point.position.cast() - centre).norm() < radius_m + 1e-5));
        }
    }
}
