//! MediaPipe's landmark network as it is published. It alone has learned from real hands, and is the more exact on a
//! bare one in plain view; so it gives a second opinion, which counts where it is sure.

use nalgebra::Point3;
use networks::{Device, Graph, Input, Network};
use shared::finding::Finding;
use shared::hand::{JOINTS, Side, joint};
use shared::pose::Pose;
use vision::image::Image;

use super::{failed, landmarks, tensor};
use crate::observation::{Landmark, View};
use crate::window::Window;

/// Its landmarks are not joint centres. This is from each joint to its landmark, along the axes of a right hand at
/// rest, as `./run bench hands` finds it on pictures of the built-in hand.
#[rustfmt::skip]
pub const STOCK_OFFSETS_MM: [[f64; 3]; JOINTS] = [
    [-9.4, -1.0, -1.8],
    [0.4, -3.1, 2.3], [-4.7, -6.1, 1.6], [0.4, 2.4, -0.9], [-0.6, 2.1, 0.1],
    [-8.0, 0.5, -1.3], [-2.2, 0.3, -0.5], [-1.7, 1.2, 0.0], [1.6, 1.6, -0.1],
    [-5.6, -2.5, -0.1], [-1.0, -0.4, -0.1], [1.5, 0.9, 0.5], [1.8, 1.0, -0.1],
    [-6.2, -4.1, 0.1], [-0.8, -1.2, -0.4], [0.3, -0.3, 1.1], [3.0, 0.0, 1.4],
    [-7.7, -4.9, 0.9], [-0.3, -0.9, 0.2], [-1.0, -0.5, 0.8], [-0.3, 1.9, 1.2],
];

const SIDE_PX: usize = 224;
/// Over our own window.
const WIDER: f64 = 1.08;
/// MediaPipe's graph divides the network's z by 0.4 to bring it to the scale of x and y.
const DEPTH_GAIN: f64 = 2.5;
/// Its presence, and its probability of the right side. A hand that it reads as its mirror image has wrong fingers too.
const MIN_PRESENCE: f32 = 0.7;
const MIN_LIKENESS: f32 = 0.3;
/// Of a landmark as a share of the hand's size, and the factors for the wrist, where it has little to go by, and for
/// a grey picture, the like of which it never learned from.
const SIGMA: f32 = 0.015;
const WRIST_FACTOR: f32 = 5.0;
const GREY_FACTOR: f32 = 6.0;

pub struct StockLandmarker(Network);

impl StockLandmarker {
    pub fn load(device: Device) -> Result<Self, Finding> {
        let graph = Graph::Embedded(include_bytes!("../../../../models/converted/stock-landmarks.onnx"));
        Network::load(graph, device).map(Self).map_err(failed)
    }

    /// Its own window, in place of our landmark network's.
    pub fn window(ours: &Window) -> Window {
        Window { side_px: SIDE_PX, half_width: ours.half_width * WIDER, ..*ours }
    }

    /// `ours` with this network's landmarks, if it is sure of a hand of that side. Its errors differ in a mirror.
    pub fn opinion(
        &self,
        window: &Window,
        world_from_camera: &Pose,
        picture: &Image,
        side: Side,
        mirrored: bool,
        ours: &View,
    ) -> Result<Option<View>, Finding> {
        let values = tensor::rgb_planes(picture, mirrored);
        let input = Input { name: "input_1", shape: &[1, 3, SIDE_PX, SIDE_PX], values: &values };
        let outputs = self.0.run(&[input]).map_err(failed)?;
        let [presence, rightness] = ["Identity_1", "Identity_2"].map(|name| outputs[name][0]);
        let likeness = if (side == Side::Right) != mirrored { rightness } else { 1.0 - rightness };
        let points = std::array::from_fn(|joint| {
            let [x, y, depth] = outputs["Identity"].as_chunks::<3>().0[joint].map(f64::from);
            Point3::new(x, y, depth * DEPTH_GAIN)
        });
        let offsets = landmarks::offsets(window, world_from_camera, &points, mirrored);
        // Landmarks go wrong long before the network doubts that it sees a hand.
        let sigma =
            SIGMA * ours.size_rad() as f32 / presence.powf(2.5) * if picture.is_grey() { GREY_FACTOR } else { 1.0 };
        let landmarks = std::array::from_fn(|joint| Landmark {
            offset: offsets[joint],
            sigma: if joint == joint::WRIST { sigma * WRIST_FACTOR } else { sigma },
            ..ours.landmarks[joint]
        });
        Ok((presence >= MIN_PRESENCE && likeness >= MIN_LIKENESS).then(|| View {
            landmarks,
            outline: Vec::new(),
            ..*ours
        }))
    }
}
