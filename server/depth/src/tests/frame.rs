use std::f64::consts::{FRAC_PI_2, PI};

use nalgebra::{Point3, Vector3};
use scene::{Scene, plaster};
use shared::finding::Code;
use shared::lens::{Lens, LensModel, Pixel};
use shared::pose::Pose;
use shared::rig::Rig;
use vision::image::Image;
use vision::statistics::{mean, median};

use super::BALL;
use crate::{Matcher, RangeMap, WholeFrame};

pub const SIZE: [u32; 2] = [640, 520];

#[derive(Debug)]
pub struct Score {
    pub covered: f64,
    /// Of the true range.
    pub median_error: f64,
    /// The share of the known pixels that is off by more than a tenth.
    pub wrong: f64,
}

pub struct Run<'a> {
    scene: &'a Scene,
    grid: WholeFrame,
    map: RangeMap,
}

impl<'a> Run<'a> {
    pub fn with(
        scene: &'a Scene,
        rig: &Rig,
        width_px: Option<u32>,
        images: &[Option<Image>],
        matcher: &Matcher,
    ) -> Self {
        let grid = WholeFrame::new(rig, width_px).unwrap();
        Self { scene, map: grid.measure(images, matcher).unwrap(), grid }
    }

    fn of(scene: &'a Scene, rig: &Rig) -> Self {
        Self::with(scene, rig, None, &scene.pictures(&rig.cameras), &Matcher::default())
    }

    /// Over the pixels chosen by their true point and its angle off MID's axis, in degrees.
    pub fn score(&self, chosen: impl Fn(&Point3<f64>, f64) -> bool) -> Score {
        let camera = &self.grid.camera;
        let width = self.map.size[0];
        let errors = self.map.range_m.iter().enumerate().filter_map(|(index, &range_m)| {
            let direction = camera.direction(&Pixel::new((index % width) as f64, (index / width) as f64))?;
            let point = camera.centre() + direction * self.scene.range_m(&camera.centre(), &direction);
            let error = (f64::from(range_m) / (point - camera.centre()).norm() - 1.0).abs();
            chosen(&point, direction.angle(&camera.axis()).to_degrees()).then_some((range_m > 0.0).then_some(error))
        });
        let errors: Vec<Option<f64>> = errors.collect();
        let known = || errors.iter().flatten().copied();
        Score {
            covered: known().count() as f64 / errors.len() as f64,
            median_error: median(known()).unwrap_or(f64::NAN),
            wrong: mean(known().map(|error| f64::from(error > 0.1))).unwrap_or(0.0),
        }
    }

    #[track_caller]
    fn holds(&self, within_deg: f64, covered: f64, median_error: f64) {
        let score = self.score(|_, off_axis| off_axis < within_deg);
        assert!(score.covered > covered && score.median_error < median_error && score.wrong < 0.01, "{score:?}");
    }
}

#[test]
fn a_clean_scene_is_measured_to_a_fraction_of_a_pixel_out_to_the_rim() {
    let scene = Scene::ball_at(BALL);
    let run = Run::of(&scene, &scene::example_rig(SIZE));
    // A whole pixel of parallax is 7 % of the wall's range.
    run.holds(55.0, 0.97, 0.003);
    let rim = run.score(|_, off_axis| (65.0..75.0).contains(&off_axis));
    assert!(rim.covered > 0.8 && rim.median_error < 0.01, "{rim:?}");
    assert!(
        run.map
            .range_m
            .iter()
            .zip(&run.map.confidence)
            .all(|(&range_m, &trust)| (range_m > 0.0) == (trust > 0.0) && trust <= 1.0)
    );
}

#[test]
fn noise_and_unequal_exposure_cost_little() {
    let scene = Scene { exposures: [1.0, 0.5, 1.45], noise_grey: 2.3, ..Scene::ball_at(BALL) };
    Run::of(&scene, &scene::example_rig(SIZE)).holds(55.0, 0.95, 0.006);
}

#[test]
fn a_blank_wall_is_unknown_even_under_noise() {
    for noise_grey in [0.0, 1.7] {
        let mut scene = Scene { noise_grey, ..Scene::ball_at(BALL) };
        scene.balls[1].grey = |point| if point.y < -0.1 { 90.0 } else { plaster(point) };
        let blank = Run::of(&scene, &scene::example_rig(SIZE)).score(|point, _| point.y < -0.15);
        assert!(blank.covered < 0.01, "{noise_grey}: {blank:?}");
    }
}

#[test]
fn what_the_only_partner_cannot_see_is_unknown_and_a_second_partner_fills_it() {
    let scene = Scene::ball_at(BALL);
    let rig = scene::example_rig(SIZE);
    let right = rig.cameras[2].centre();
    let hidden = |point: &Point3<f64>, _| {
        point.z > 0.6 && scene.balls[0].range_m(&right, &(point - right).normalize()).is_some()
    };
    let mut images = scene.pictures(&rig.cameras);
    let both = Run::with(&scene, &rig, None, &images, &Matcher::default()).score(hidden);
    assert!(both.covered > 0.8 && both.wrong < 0.05, "{both:?}");
    images[1] = None;
    let run = Run::with(&scene, &rig, None, &images, &Matcher::default());
    run.holds(45.0, 0.9, 0.004);
    assert!(run.score(hidden).covered < 0.2, "{:?}", run.score(hidden));
    images[0] = None;
    assert_eq!(Run::with(&scene, &rig, None, &images, &Matcher::default()).score(|_, _| true).covered, 0.0);
}

#[test]
fn a_vertical_baseline_to_an_upside_down_pinhole_of_another_size_works() {
    let mut rig = scene::example_rig(SIZE);
    rig.cameras.pop();
    rig.cameras[1].size_px = [901, 703];
    rig.cameras[1].lens = Lens::new([400.0; 2], [450.0, 351.0], LensModel::PINHOLE);
    rig.cameras[1].head_from_camera = Pose::new(Vector3::new(0.0, -0.07, 0.0), Vector3::z() * PI);
    // The head's frame is any at all.
    let scene = Scene::ball_at([0.4, 0.1, -0.05]);
    for camera in &mut rig.cameras {
        camera.head_from_camera = Pose::rotation(Vector3::y() * FRAC_PI_2) * camera.head_from_camera;
    }
    Run::of(&scene, &rig).holds(30.0, 0.88, 0.004);
}

#[test]
fn a_smaller_result_lies_on_the_shrunk_camera() {
    let scene = Scene::ball_at(BALL);
    let rig = scene::example_rig(SIZE);
    let run = Run::with(&scene, &rig, Some(200), &scene.pictures(&rig.cameras), &Matcher::default());
    assert_eq!(run.map.size, [200, 163]);
    run.holds(55.0, 0.95, 0.004);
    assert_eq!(WholeFrame::new(&rig, Some(9999)).unwrap().camera.size_px, SIZE);
}

#[test]
fn a_rig_without_a_fit_baseline_or_a_common_view_is_refused() {
    for (apart_m, turn_rad) in [(0.005, 0.0), (0.5, 0.0), (0.1, PI)] {
        let mut rig = scene::example_rig([640, 520]);
        rig.cameras.pop();
        rig.cameras
            .iter_mut()
            .for_each(|camera| camera.lens = Lens::new([400.0; 2], [320.0, 260.0], LensModel::PINHOLE));
        rig.cameras[1].head_from_camera = Pose::new(Vector3::x() * apart_m, Vector3::y() * turn_rad);
        assert_eq!(WholeFrame::new(&rig, None).err().unwrap().code, Code::NoStereoPair);
    }
}
