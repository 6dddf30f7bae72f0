//! The palm detector.

use nalgebra::{SVector, Vector2};
use networks::{Device, Graph, Input, Network};
use shared::finding::Finding;
use shared::lens::Pixel;
use vision::image::Image;

use super::{failed, sigmoid, tensor};
use crate::window::Window;

/// Windows whose middles are nearer than this share of their side are on one hand.
const SAME_HAND: f64 = 0.25;

pub struct PalmDetector(Network);

/// In pixels from the tile's corner: the middle of the hand's window, the log of its side, the wrist and the middle
/// knuckle.
type Palm = SVector<f64, 7>;

impl PalmDetector {
    pub const SIDE_PX: usize = 192;
    /// A tile is 75° across: a hand at arm's length is then as large as the detector needs.
    pub const HALF_WIDTH: f64 = 0.77;

    pub fn load(device: Device) -> Result<Self, Finding> {
        let graph = Graph::Embedded(include_bytes!("../../../../models/trained/palm.onnx"));
        Network::load(graph, device).map(Self).map_err(failed)
    }

    /// A window for the landmark network on each palm in a tile's `picture` that scores `min_score`; the surest first.
    pub fn find(&self, tile: &Window, picture: &Image, min_score: f32) -> Result<Vec<Window>, Finding> {
        let values = tensor::rgb_planes(picture, false);
        let input = Input { name: "picture", shape: &[1, 3, Self::SIDE_PX, Self::SIDE_PX], values: &values };
        let outputs = self.0.run(&[input]).map_err(failed)?;
        let cells = outputs["cells"].as_chunks::<8>().0.iter().filter(|cell| sigmoid(cell[0]) >= min_score);
        let palms = cells.map(|[logit, rest @ ..]| (f64::from(sigmoid(*logit)), Palm::from(rest.map(f64::from))));
        Ok(merged(palms.collect()).iter().map(|palm| hand_window(tile, palm)).collect())
    }
}

/// Non-maximum suppression that keeps each group's mean, weighted by score.
fn merged(mut palms: Vec<(f64, Palm)>) -> Vec<Palm> {
    palms.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut means = Vec::new();
    while !palms.is_empty() {
        let (mut total, best) = palms.remove(0);
        let mut sum = best * total;
        for (score, palm) in palms.extract_if(.., |(_, palm)| (*palm - best).xy().norm() < SAME_HAND * best[2].exp()) {
            total += score;
            sum += palm * score;
        }
        means.push(sum / total);
    }
    means
}

fn hand_window(tile: &Window, palm: &Palm) -> Window {
    let bearing =
        |first: usize| tile.bearing(&Pixel::from(Vector2::new(palm[first], palm[first + 1]).add_scalar(-0.5)));
    let half_width = palm[2].exp() / 2.0 / tile.focal_px();
    Window::aimed(tile.camera, &bearing(0), &(bearing(5) - bearing(3)), half_width, Window::LANDMARKS_PX).snapped()
}
