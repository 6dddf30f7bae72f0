//! MediaPipe's palm detector.

use nalgebra::{SVector, Vector2};
use networks::{Device, Graph, Input, Network};
use shared::finding::Finding;
use shared::lens::Pixel;
use shared::rig::Rig;
use vision::image::Image;

use super::{Landmarker, failed, tensor};
use crate::window::Window;

/// Cells across, and anchors in each cell.
const ANCHOR_GRIDS: [(usize, usize); 2] = [(24, 2), (12, 6)];
const SAME_PALM_OVERLAP: f64 = 0.3;
/// The whole hand's window is this many palms wide, and its middle lies this many toward the fingers.
const HAND_WIDTH_PALMS: f64 = 2.6;
const HAND_SHIFT_PALMS: f64 = 0.5;

pub struct PalmDetector(Network);

/// Centre, size, wrist, index knuckle and middle knuckle, each as x and y from the tile's corner.
type Palm = SVector<f64, 10>;

impl PalmDetector {
    pub const SIDE_PX: usize = 192;

    pub fn load(device: Device) -> Result<Self, Finding> {
        let graph = Graph::Embedded(include_bytes!("../../../../models/converted/palm.onnx"));
        Network::load(graph, device).map(Self).map_err(failed)
    }

    /// A window for the landmark network on each palm that scores `least_score` or more; the surest first.
    pub fn find(&self, tile: &Window, rig: &Rig, image: &Image, least_score: f32) -> Result<Vec<Window>, Finding> {
        let values = tensor::rgb_planes(&tile.cut(rig, image), false);
        let input = Input { name: "input_1", shape: &[1, 3, Self::SIDE_PX, Self::SIDE_PX], values: &values };
        let outputs = self.0.run(&[input]).map_err(failed)?;
        let scored = anchors().zip(outputs["Identity"].chunks_exact(18)).zip(&outputs["Identity_1"]);
        let palms = scored.filter_map(|((anchor, offsets), logit)| {
            let score = 1.0 / (1.0 + (-logit).exp());
            let is_size = |index: usize| index / 2 == 1;
            let at = |index: usize, _| f64::from(offsets[index]) + if is_size(index) { 0.0 } else { anchor[index % 2] };
            (score >= least_score).then(|| (f64::from(score), Palm::from_fn(at)))
        });
        Ok(merged(palms.collect()).iter().map(|palm| hand_window(tile, palm)).collect())
    }
}

fn anchors() -> impl Iterator<Item = [f64; 2]> {
    ANCHOR_GRIDS.into_iter().flat_map(|(cells, repeats)| {
        let middle = move |cell: usize| (cell as f64 + 0.5) * (PalmDetector::SIDE_PX / cells) as f64;
        (0..cells * cells * repeats)
            .map(move |index| [middle(index / repeats % cells), middle(index / repeats / cells)])
    })
}

/// Each group of overlapping boxes as its mean, weighted by score.
fn merged(mut palms: Vec<(f64, Palm)>) -> Vec<Palm> {
    palms.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut means = Vec::new();
    while !palms.is_empty() {
        let (mut total, best) = palms.remove(0);
        let mut sum = best * total;
        for (score, palm) in palms.extract_if(.., |(_, palm)| overlap(palm, &best) > SAME_PALM_OVERLAP) {
            (total, sum) = (total + score, sum + palm * score);
        }
        means.push(sum / total);
    }
    means
}

/// Intersection over union.
fn overlap(a: &Palm, b: &Palm) -> f64 {
    let along = |axis: usize| {
        let (a_side, b_side) = (a[axis + 2], b[axis + 2]);
        ((a_side + b_side) / 2.0 - (a[axis] - b[axis]).abs()).min(a_side).min(b_side).max(0.0)
    };
    let common = along(0) * along(1);
    common / (a[2] * a[3] + b[2] * b[3] - common)
}

fn hand_window(tile: &Window, palm: &Palm) -> Window {
    let pair = |index: usize| Vector2::new(palm[2 * index], palm[2 * index + 1]);
    let bearing = |from_corner: Vector2<f64>| tile.bearing(&Pixel::from(from_corner.add_scalar(-0.5)));
    let to_fingers = (pair(4) - pair(2)).try_normalize(0.0).unwrap_or(-Vector2::y()) * pair(1).max();
    let width = bearing(pair(0) - to_fingers / 2.0).angle(&bearing(pair(0) + to_fingers / 2.0));
    let (axis, up) =
        (bearing(pair(0) + to_fingers * HAND_SHIFT_PALMS), bearing(pair(0) + to_fingers) - bearing(pair(0)));
    Window::aimed(tile.camera, &axis, &up, (width * HAND_WIDTH_PALMS / 2.0).max(1e-3), Landmarker::SIDE_PX)
}
