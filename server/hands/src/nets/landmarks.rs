//! MediaPipe's hand landmark network.

use nalgebra::{Point3, Vector2, Vector3};
use networks::{Device, Graph, Input, Network};
use shared::finding::Finding;
use shared::hand::{JOINTS, Joints};
use shared::lens::Pixel;
use shared::rig::Rig;
use vision::image::Image;

use super::{failed, tensor};
use crate::sighting::{self, Sighting};
use crate::window::Window;

/// MediaPipe's graph divides the network's z by 0.4 to bring it to the scale of x and y.
const DEPTH_GAIN: f64 = 2.5;

/// How a hand is shown to the network.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    /// The window's side over that of the landmarks' box.
    pub margin: f64,
    /// Its least side over the hand's size. The network shrinks a hand that it sees only part of, and a window
    /// that followed would shrink without end.
    pub least_side: f64,
    pub mirrored: bool,
}

impl Framing {
    /// A window on landmarks in the head's frame, with the fingers upward.
    pub fn window(&self, rig: &Rig, camera: usize, landmarks: &Joints, size_m: f64) -> Window {
        let seen = landmarks.map(|point| rig.cameras[camera].head_from_camera.inverse_transform_point(&point));
        let up = sighting::palm_axis(&seen.map(|point| Point3::from(point.coords.normalize())));
        let rough = Window::aimed(camera, &sighting::centre(&seen).coords, &up, 1.0, Landmarker::SIDE_PX);
        let flat = seen.map(|point| {
            let ray = rough.camera_from_window.inverse_transform_vector(&point.coords).normalize();
            ray.xy() / ray.z.max(0.3)
        });
        let (least, most) = flat.iter().fold((flat[0], flat[0]), |(least, most), at| (least.inf(at), most.sup(at)));
        let axis = rough.camera_from_window * ((least + most) / 2.0).push(1.0);
        let least_side = self.least_side * size_m / sighting::centre(&seen).coords.norm();
        Window::aimed(
            camera,
            &axis,
            &up,
            (self.margin * (most - least).max()).max(least_side) / 2.0,
            Landmarker::SIDE_PX,
        )
    }
}

pub struct Landmarker(Network);

impl Landmarker {
    pub const SIDE_PX: usize = 224;

    pub fn load(device: Device) -> Result<Self, Finding> {
        let graph = Graph::Embedded(include_bytes!("../../../../models/converted/landmarks.onnx"));
        Network::load(graph, device).map(Self).map_err(failed)
    }

    pub fn look(&self, window: &Window, rig: &Rig, image: &Image, mirrored: bool) -> Result<Sighting, Finding> {
        let values = tensor::rgb_planes(&window.cut(rig, image), mirrored);
        let input = Input { name: "input_1", shape: &[1, 3, Self::SIDE_PX, Self::SIDE_PX], values: &values };
        let outputs = self.0.run(&[input]).map_err(failed)?;
        let points = std::array::from_fn(|joint| {
            let point: Vector3<f64> = Vector3::from_row_slice(&outputs["Identity"][3 * joint..][..3]).cast();
            // The network counts from the window's corner.
            let x = if mirrored { Self::SIDE_PX as f64 - point.x } else { point.x };
            Vector2::new(x, point.y).add_scalar(-0.5).push(point.z * DEPTH_GAIN)
        });
        let rightness = outputs["Identity_2"][0];
        Ok(Sighting {
            camera: window.camera,
            landmarks: in_camera(window, &points),
            presence: outputs["Identity_1"][0],
            rightness: if mirrored { 1.0 - rightness } else { rightness },
        })
    }
}

/// From a window's pixels, with depths in pixels from any origin, to [`Sighting::landmarks`].
pub(super) fn in_camera(window: &Window, points: &[Vector3<f64>; JOINTS]) -> [Vector3<f32>; JOINTS] {
    let middle = points.iter().map(|point| point.z).sum::<f64>() / JOINTS as f64;
    points.map(|point| {
        let range = (1.0 + (point.z - middle) / window.focal_px()).max(0.2);
        (window.bearing(&Pixel::new(point.x, point.y)) * range).cast()
    })
}
