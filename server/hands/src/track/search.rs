//! Where to look for hands that are not being followed.

use nalgebra::Vector3;
use shared::hand::Side;
use shared::pose;
use shared::rig::{Camera, Rig, spread_directions};
use vision::image::RigFrame;

use crate::body::Body;
use crate::nets::PalmDetector;
use crate::window::Window;

/// 75° across: a hand at arm's length is then as large as the detector needs.
const TILE_HALF_WIDTH: f64 = 0.77;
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

    /// Where a hand of this side usually works, a little differently at each `attempt`.
    pub fn likely(rig: &Rig, body: &Body, side: Side, attempt: usize) -> Vector3<f64> {
        let (sine, cosine) = (2.4 * attempt as f64).sin_cos();
        let place = body.shoulder(side, 0.0) + body.facing * 0.4 - body.up * 0.15;
        (place + (body.right * sine + body.up * cosine) * 0.08 - rig.centre()).normalize()
    }
}

fn shows(camera: &Camera, direction: &Vector3<f64>) -> bool {
    camera.sees(&(camera.centre() + direction)).is_some()
}

/// An upright tile toward `direction`, in the camera that has it nearest to its axis.
pub fn tile(rig: &Rig, frame: &RigFrame, body: &Body, direction: &Vector3<f64>) -> Option<Window> {
    let seeing = rig
        .cameras
        .iter()
        .enumerate()
        .filter(|(index, camera)| frame.images[*index].is_some() && shows(camera, direction));
    let (index, camera) = seeing.max_by(|a, b| a.1.axis().dot(direction).total_cmp(&b.1.axis().dot(direction)))?;
    let axis = camera.head_from_camera.inverse_transform_vector(direction);
    // Looking straight down, ahead is up.
    let up = camera.head_from_camera.inverse_transform_vector(&(body.up + body.facing * 0.5));
    Some(Window::aimed(index, &axis, &up, TILE_HALF_WIDTH, PalmDetector::SIDE_PX))
}
