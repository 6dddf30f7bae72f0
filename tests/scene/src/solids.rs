//! What a scene is made of. A solid that holds the camera is a room, and is seen from within.

use std::sync::LazyLock;

use nalgebra::{Point3, Vector3};
use rand::prelude::*;
use vision::plane::PlaneBuffer;

/// A box along the world's axes, by two opposite corners. Its texture moves with it.
pub type Block = [[f64; 3]; 2];

#[derive(Clone, Copy)]
pub struct Ball {
    pub centre: Point3<f64>,
    pub radius_m: f64,
    /// At a point of the world.
    pub grey: fn(&Point3<f64>) -> f64,
}

impl Ball {
    /// Where a ray first meets it.
    pub fn range_m(&self, origin: &Point3<f64>, direction: &Vector3<f64>) -> Option<f64> {
        let offset = self.centre - origin;
        let along = offset.dot(direction);
        let half_chord = (along * along - offset.norm_squared() + self.radius_m * self.radius_m).sqrt();
        [along - half_chord, along + half_chord].into_iter().find(|&range_m| range_m > 0.0)
    }
}

const TEXELS: usize = 1024;
const TEXELS_PER_M: f64 = 40.0;

/// Overlapping rectangles of all sizes, as in a cluttered room.
static TEXTURE: LazyLock<PlaneBuffer> = LazyLock::new(|| {
    let mut random = StdRng::seed_from_u64(7);
    let mut texture = PlaneBuffer::new(TEXELS, TEXELS);
    for patch in 0..40_000 {
        let largest = 8 + 30_000 / (patch + 500);
        let [left, top] = [0; 2].map(|_| random.random_range(0..TEXELS));
        let [width, height] = [0; 2].map(|_| random.random_range(2..largest));
        let grey = random.random_range(40..220);
        for row in texture.data.chunks_exact_mut(TEXELS).skip(top).take(height) {
            row[left..(left + width).min(TEXELS)].fill(grey);
        }
    }
    texture
});

/// The range and the grey of what a ray meets first.
pub fn trace(blocks: &[Block], balls: &[Ball], origin: &Point3<f64>, direction: &Vector3<f64>) -> (f64, f32) {
    let on_balls = balls.iter().filter_map(|ball| {
        let range_m = ball.range_m(origin, direction)?;
        Some((range_m, (ball.grey)(&(origin + direction * range_m)) as f32))
    });
    let hits = on_balls.chain(trace_blocks(blocks, origin, direction));
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the head is in a room")
}

fn trace_blocks(blocks: &[Block], origin: &Point3<f64>, direction: &Vector3<f64>) -> Option<(f64, f32)> {
    let hits = blocks.iter().enumerate().filter_map(|(index, block)| {
        let (mut entry, mut exit) = ((0.0, 0), (f64::INFINITY, 0));
        for axis in 0..3 {
            let [a, b] = block.map(|corner| (corner[axis] - origin[axis]) / direction[axis]);
            let face = 2 * axis + usize::from(a < b);
            entry = if a.min(b) > entry.0 { (a.min(b), face) } else { entry };
            exit = if a.max(b) < exit.0 { (a.max(b), face) } else { exit };
        }
        (entry.0 < exit.0).then_some((if entry.0 > 0.0 { entry } else { exit }, index))
    });
    let ((range_m, face), index) = hits.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
    let on_block = origin + direction * range_m - Vector3::from(blocks[index][0]);
    let [x, y] = [1, 2].map(|step| {
        let start = (face * 6 + index) * 173 * step + face * face * 59 * (step - 1);
        ((on_block[(face / 2 + step) % 3] * TEXELS_PER_M + start as f64) % (TEXELS - 1) as f64) as f32
    });
    Some((range_m, TEXTURE.view().sample(x, y)))
}

/// The grey of faintly mottled skin.
pub fn skin(point: &Point3<f64>) -> f64 {
    150.0 + 20.0 * blotches(point * 140.0)
}

/// The grey of a wall that is mottled at two sizes.
pub fn plaster(point: &Point3<f64>) -> f64 {
    90.0 + 25.0 * blotches(point * 60.0) + 20.0 * blotches(point * 17.0)
}

/// Smooth noise of −1 to 1, with a new value at every whole coordinate.
fn blotches(point: Point3<f64>) -> f64 {
    let corner = |corner: u32| {
        let mut hash = 0u64;
        let mut weight = 1.0;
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
