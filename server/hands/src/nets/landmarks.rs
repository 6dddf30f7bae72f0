//! The landmark network. It knows right hands only, and is shown a left one in a mirror.

use nalgebra::{Point3, Vector3};
use networks::{Device, Graph, Input, Network};
use shared::finding::Finding;
use shared::hand::{JOINTS, Joints, Side};
use shared::lens::Pixel;
use shared::pose::Pose;
use vision::image::Image;
use vision::statistics::{median, quantile};

use super::{Class, Mask, failed, sigmoid, tensor};
use crate::model::on_side;
use crate::observation::{Landmark, View};
use crate::window::Window;

const SIDE_PX: usize = Window::LANDMARKS_PX;

pub struct Landmarker(Network);

pub struct Prediction {
    pub view: View,
    pub window: Window,
    pub world_from_window: Pose,
    pub mask: Mask,
}

impl Landmarker {
    pub fn load(device: Device) -> Result<Self, Finding> {
        let graph = Graph::Embedded(include_bytes!("../../../../models/trained/landmarks.onnx"));
        Network::load(graph, device).map(Self).map_err(failed)
    }

    /// `picture` is the window's.
    pub fn predict(
        &self,
        window: &Window,
        world_from_camera: &Pose,
        picture: &Image,
        side: Side,
    ) -> Result<Prediction, Finding> {
        let mirrored = side == Side::Left;
        let values = tensor::rgb_planes(picture, mirrored);
        let input = Input { name: "picture", shape: &[1, 3, SIDE_PX, SIDE_PX], values: &values };
        let mut outputs = self.0.run(&[input]).map_err(failed)?;
        let mask = Mask::new(outputs.remove("mask").unwrap_or_default(), mirrored);
        let joints = outputs["joints"].as_chunks::<6>().0;
        let points = std::array::from_fn(|joint| Point3::from_slice(&joints[joint][..3]).cast());
        let offsets = offsets(window, world_from_camera, &points, mirrored);
        let world_from_window = world_from_camera * window.camera_from_window;
        let landmarks = std::array::from_fn(|joint| {
            let [.., log_scale, log_depth_scale, shows] = joints[joint];
            let pixel = window.project(&(world_from_window.rotation.inverse() * offsets[joint].cast::<f64>()).into());
            // From the scales of Laplace distributions, in two dimensions and in one.
            Landmark {
                offset: offsets[joint],
                sigma: 3f32.sqrt() * log_scale.exp() / window.focal_px() as f32,
                depth_sigma: 2f32.sqrt() * log_depth_scale.exp() / window.focal_px() as f32,
                visibility: sigmoid(shows),
                covered: sigmoid(-shows) * (1.0 - mask.at(Class::Hand, pixel.coords.cast())),
            }
        });
        let forearm = on_side(side, Vector3::from_row_slice(&outputs["forearm"]).cast());
        let view = View {
            camera: window.camera,
            origin: world_from_camera.translation.vector.into(),
            landmarks,
            presence: outputs["sides"][1].into(),
            forearm: world_from_window * forearm.normalize(),
            outline: Vec::new(),
        };
        let mut prediction = Prediction { view, window: *window, world_from_window, mask };
        prediction.view.outline = prediction.outline();
        prediction.view.presence += sharpness(&prediction.view);
        Ok(prediction)
    }
}

/// Log odds to add to the network's own. It learned that a smudge may hide a hand, and so grants one to cables and
/// shadows; but then it places no joint closely, and its outline is soft.
fn sharpness(view: &View) -> f64 {
    /// As shares of the hand's size, on a hand that is hard to see: the surest joints' sigma, and the outline's.
    const SIGMAS: [f64; 2] = [0.04, 0.008];
    const WORTH: f64 = 3.0;
    const MAX_GAIN: f64 = 1.0;
    let joints = quantile(view.landmarks.iter().map(|landmark| landmark.sigma.into()), 0.15);
    let outline = median(view.outline.iter().map(|edge| edge.sigma_rad.into()));
    let ratios =
        [joints, outline].into_iter().zip(SIGMAS).map(|(sigma, usual)| sigma.unwrap_or(1.0) / view.size_rad() / usual);
    (-WORTH * ratios.product::<f64>().ln()).min(MAX_GAIN)
}

/// From a network's points to each [`Landmark::offset`]. They are pixels from the corner of the window as it was shown,
/// with depths in pixels from any origin.
pub(super) fn offsets(
    window: &Window,
    world_from_camera: &Pose,
    points: &Joints,
    mirrored: bool,
) -> [Vector3<f32>; JOINTS] {
    let middle = crate::joints::centre(points).z;
    points.map(|point| {
        let x = if mirrored { window.side_px as f64 - point.x } else { point.x };
        let range = (1.0 + (point.z - middle) / window.focal_px()).max(0.2);
        (world_from_camera * window.bearing(&Pixel::new(x - 0.5, point.y - 0.5)) * range).cast()
    })
}
