//! A room with a hand-sized ball in it, ray-cast into any camera.

use nalgebra::{Point3, Vector3};
use rand::{RngExt, SeedableRng};
use shared::lens::Pixel;
use shared::rig::{Camera, Rig};
use vision::colour::Encoding;
use vision::image::Image;
use vision::plane::PlaneBuffer;

pub const BALL_RADIUS_M: f64 = 0.06;
/// The room is a sphere around this point.
const ROOM: ([f64; 3], f64) = ([0.1, -0.15, 0.2], 0.9);

pub struct Scene {
    pub ball: Point3<f64>,
    /// The wall is one flat grey where this holds.
    pub blank: fn(&Point3<f64>) -> bool,
    /// For the cameras in turn.
    pub exposures: [f64; 3],
    /// Each pixel is off by up to this many levels.
    pub noise: f64,
}

impl Default for Scene {
    fn default() -> Self {
        Self { ball: Point3::new(0.05, 0.1, 0.4), blank: |_| false, exposures: [1.0; 3], noise: 0.0 }
    }
}

impl Scene {
    /// Where a ray ends, and whether that is on the ball.
    pub fn hit(&self, from: Point3<f64>, direction: Vector3<f64>) -> (Point3<f64>, bool) {
        let crossing = |centre: Point3<f64>, radius_m: f64, side: f64| {
            let along = (centre - from).dot(&direction);
            along + side * (along * along - (centre - from).norm_squared() + radius_m * radius_m).sqrt()
        };
        let ball_m = crossing(self.ball, BALL_RADIUS_M, -1.0);
        let range_m = if ball_m > 0.0 { ball_m } else { crossing(ROOM.0.into(), ROOM.1, 1.0) };
        (from + direction * range_m, ball_m > 0.0)
    }

    pub fn picture(&self, camera: &Camera, index: usize) -> Image {
        let mut random = rand::rngs::StdRng::seed_from_u64(index as u64);
        let luma = PlaneBuffer::from_fn(camera.size_px[0] as usize, camera.size_px[1] as usize, |x, y| {
            let Some(direction) = camera.direction(&Pixel::new(x as f64, y as f64)) else { return 0 };
            let level = match self.hit(camera.centre(), direction) {
                (point, true) => 150.0 + 20.0 * blotches(point * 140.0),
                (point, false) if (self.blank)(&point) => 90.0,
                (point, false) => 90.0 + 25.0 * blotches(point * 60.0) + 20.0 * blotches(point * 17.0),
            };
            (level * self.exposures[index % 3] + self.noise * random.random_range(-1.0..1.0)).round() as u8
        });
        Image::new(luma, Encoding::JPEG)
    }

    pub fn pictures(&self, rig: &Rig) -> Vec<Option<Image>> {
        rig.cameras.iter().enumerate().map(|(index, camera)| Some(self.picture(camera, index))).collect()
    }
}

/// Smooth noise of −1 to 1, with a new value at every whole coordinate.
fn blotches(point: Point3<f64>) -> f64 {
    let corner = |corner: u32| {
        let (mut hash, mut weight) = (0u64, 1.0);
        for axis in 0..3 {
            let node = point[axis].floor() + f64::from(corner >> axis & 1);
            let near = 1.0 - (point[axis] - node).abs();
            weight *= near * near * (3.0 - 2.0 * near);
            hash = (hash.rotate_left(29) ^ node as i64 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        weight * ((hash ^ hash >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15) as i64 as f64 / i64::MAX as f64)
    };
    (0..8).map(corner).sum()
}
