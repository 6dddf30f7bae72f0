//! The landmark network's segmentation of its window, and the outline that it gives.

use nalgebra::{Point3, Vector2};
use shared::lens::Pixel;

use super::Prediction;
use crate::observation::Edge;
use crate::window::Window;

pub const MASK_SIDE: usize = 80;
const PX_A_CELL: f32 = (Window::LANDMARKS_PX / MASK_SIDE) as f32;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Clear,
    Hand,
    /// Something lies in front of the hand, or the arm or the picture's border is here.
    Covered,
}

/// For each [`Class`], a plane of logits.
pub struct Mask(Vec<f32>);

impl Mask {
    pub(super) fn new(mut logits: Vec<f32>, mirrored: bool) -> Self {
        if mirrored {
            logits.chunks_exact_mut(MASK_SIDE).for_each(<[f32]>::reverse);
        }
        Self(logits)
    }

    /// The probability of a class in a cell.
    fn share(&self, class: Class, x: usize, y: usize) -> f32 {
        let logit = |class: usize| self.0[(class * MASK_SIDE + y) * MASK_SIDE + x];
        1.0 / (0..3).map(|other| (logit(other) - logit(class as usize)).exp()).sum::<f32>()
    }

    /// The log odds of hand against clear.
    fn contrast(&self, x: usize, y: usize) -> f32 {
        self.0[(MASK_SIDE + y) * MASK_SIDE + x] - self.0[y * MASK_SIDE + x]
    }

    /// The probability of a class at a pixel of the window.
    pub fn at(&self, class: Class, pixel: Vector2<f32>) -> f32 {
        let cell = pixel.add_scalar(0.5) / PX_A_CELL;
        let inside = cell.min() >= 0.0 && cell.max() < MASK_SIDE as f32;
        if inside { self.share(class, cell.x as usize, cell.y as usize) } else { 0.0 }
    }

    /// Where hand turns to clear between a cell and the next along `axis`: the window's pixel, and the contrast's
    /// gradient by pixels.
    fn crossing(&self, x: usize, y: usize, axis: usize) -> Option<(Vector2<f32>, Vector2<f32>)> {
        const MAX_COVERED: f32 = 0.25;
        let cells = [[x, y], [x + 1 - axis, y + axis]];
        let [here, next] = cells.map(|[x, y]| self.contrast(x, y));
        if (here > 0.0) == (next > 0.0) || cells.iter().any(|&[x, y]| self.share(Class::Covered, x, y) > MAX_COVERED) {
            return None;
        }
        let fraction = here / (here - next);
        let [from, to] = cells.map(|[x, y]| {
            Vector2::new(
                self.contrast(x + 1, y) - self.contrast(x - 1, y),
                self.contrast(x, y + 1) - self.contrast(x, y - 1),
            )
        });
        let gradient = from.lerp(&to, fraction) / (2.0 * PX_A_CELL);
        let cell = Vector2::new(x as f32, y as f32) + Vector2::ith(axis, fraction);
        (gradient.iamax() == axis).then(|| ((cell.add_scalar(0.5) * PX_A_CELL).add_scalar(-0.5), gradient))
    }
}

impl Prediction {
    /// One point for every few cells along the outline.
    pub(super) fn outline(&self) -> Vec<Edge> {
        const CELLS_APART: usize = 2;
        let inner = || 1..MASK_SIDE - 2;
        let lines = inner().step_by(CELLS_APART).flat_map(|line| inner().map(move |along| (line, along)));
        let crossings =
            lines.flat_map(|(line, along)| [self.mask.crossing(along, line, 0), self.mask.crossing(line, along, 1)]);
        let bearing = |pixel: Vector2<f32>| {
            let in_window = self.window.camera_from_window.inverse() * self.window.bearing(&Pixel::from(pixel.cast()));
            (self.world_from_window * in_window).cast::<f32>()
        };
        let edge = |(pixel, gradient): (Vector2<f32>, Vector2<f32>)| {
            let along = Vector2::new(-gradient.y, gradient.x).normalize();
            Edge {
                bearing: bearing(pixel),
                outward: bearing(pixel).cross(&bearing(pixel + along)).normalize(),
                sigma_rad: 1.0 / (gradient.norm() * self.window.focal_px() as f32),
            }
        };
        crossings.flatten().map(edge).collect()
    }

    /// The probability that a point of the world lies on the hand, as this window sees it.
    pub fn hand_at(&self, point: &Point3<f64>) -> f32 {
        self.mask
            .at(Class::Hand, self.window.project(&self.world_from_window.inverse_transform_point(point)).coords.cast())
    }
}
