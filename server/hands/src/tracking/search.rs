//! Finding hands that are not being followed.

use nalgebra::{Point3, Vector3};
use rayon::prelude::*;
use shared::finding::Finding;
use shared::hand::Side;
use shared::pose;
use shared::rig::{Camera, Rig, spread_directions};

use super::lift::lift;
use super::observe::{Effort, Expectation, Observer};
use crate::nets::PalmDetector;
use crate::observation::Observation;
use crate::window::Window;

/// Tiles over the whole sphere, with enough overlap that every hand lies whole in one.
const TILES_ALL_ROUND: usize = 22;

/// Goes over the whole field of view a tile at a time, each round with the tiles placed differently.
#[derive(Default)]
pub struct Sweep {
    rounds: usize,
    waiting: Vec<Vector3<f64>>,
}

impl Sweep {
    /// The directions, in the head's frame, of a whole round.
    pub fn round(&mut self, rig: &Rig) -> Vec<Vector3<f64>> {
        let turn = pose::exp(&(Vector3::new(0.7, 1.1, 1.9) * self.rounds as f64));
        self.rounds += 1;
        let directions = spread_directions(TILES_ALL_ROUND).map(|direction| turn * direction);
        let seen = |direction: &Vector3<f64>| rig.cameras.iter().any(|camera| shows(camera, direction));
        directions.chain([rig.forward()]).filter(seen).collect()
    }

    pub fn next(&mut self, rig: &Rig) -> Option<Vector3<f64>> {
        if self.waiting.is_empty() {
            self.waiting = self.round(rig);
        }
        self.waiting.pop()
    }
}

fn shows(camera: &Camera, direction: &Vector3<f64>) -> bool {
    camera.sees(&(camera.centre() + direction)).is_some()
}

impl Observer<'_> {
    /// Windows on the palms in tiles toward `directions`, which are in the head's frame.
    pub fn palms(&self, directions: &[Vector3<f64>]) -> Result<Vec<Window>, Finding> {
        let rig = self.clip.rig;
        let settings = &self.clip.settings.search;
        let found = directions.par_iter().filter_map(|direction| {
            let present = rig.cameras.iter().zip(&self.frame.images).enumerate();
            let cameras = present.filter_map(|(index, (camera, image))| Some((index, camera, image.as_ref()?)));
            let (index, camera, image) =
                cameras.max_by(|a, b| a.1.axis().dot(direction).total_cmp(&b.1.axis().dot(direction)))?;
            let axis = within_picture(camera, camera.head_from_camera.inverse_transform_vector(direction));
            let tile = Window::aimed(index, &axis, &-Vector3::y(), PalmDetector::HALF_WIDTH, PalmDetector::SIDE_PX);
            Some(self.clip.models.palms.find(&tile, &tile.cut(rig, image), settings.min_palm_score))
        });
        let found: Vec<Vec<Window>> = found.collect::<Result<_, _>>()?;
        Ok(found.into_iter().flat_map(|windows| windows.into_iter().take(settings.max_palms_a_tile)).collect())
    }

    /// Whether a window is centred on a point of the world.
    pub fn is_centred(&self, window: &Window, point: &Point3<f64>) -> bool {
        /// As a share of the way to its edge.
        const CENTRED: f64 = 0.5;
        let world_from_window = self.clip.world_from_head(self.frame.index) * window.head_from_window(self.clip.rig);
        world_from_window.inverse_transform_point(point).coords.angle(&Vector3::z()) < CENTRED * window.half_width
    }

    /// The hand in a window on a palm, as each of `sides` that it may be.
    pub fn identify(&self, window: &Window, sides: &[Side]) -> Result<Vec<(Side, Observation)>, Finding> {
        let settings = &self.clip.settings.following;
        let Some(image) = &self.frame.images[window.camera] else { return Ok(Vec::new()) };
        let world_from_camera =
            self.clip.world_from_head(self.frame.index) * self.clip.rig.cameras[window.camera].head_from_camera;
        let picture = window.cut(self.clip.rig, image);
        let mut found = Vec::new();
        for &side in sides {
            let first = self.clip.models.landmarks.predict(window, &world_from_camera, &picture, side)?.view;
            if first.presence >= settings.hopeless_presence {
                let size_m = settings.usual_size_m;
                let expected =
                    Expectation { side, joints: lift(&[&first], size_m).joints, velocity: Vector3::zeros(), size_m };
                found.extend(self.confirm(&expected)?.map(|observation| (side, observation)));
            }
        }
        Ok(found)
    }

    /// An observation that is sure enough to begin a track.
    pub fn confirm(&self, expected: &Expectation) -> Result<Option<Observation>, Finding> {
        let found = self.observe(expected, Effort { views: 2, second_opinions: 1, stereo: false })?;
        Ok(found.filter(|found| found.doubt.is_none() && found.presence() >= self.clip.settings.search.new_presence))
    }
}

/// A direction in the camera's frame, drawn toward its axis until the camera shows it.
fn within_picture(camera: &Camera, direction: Vector3<f64>) -> Vector3<f64> {
    let drawn_in = (0..10).map(|tenths| direction.lerp(&Vector3::z(), f64::from(tenths) / 10.0));
    let margin_px = f64::from(camera.size_px[0].min(camera.size_px[1])) / 16.0;
    let mut shown =
        drawn_in.filter(|ray| camera.lens.project(ray).is_some_and(|pixel| camera.contains(&pixel, margin_px)));
    shown.next().unwrap_or(Vector3::z())
}
