//! HaMeR or WiLoR, for those who hold them: MANO's parameters from a window, in place of the landmark network's points.

use std::path::Path;

use nalgebra::{Matrix3, Point3, Vector3};
use networks::{Device, Graph, IMAGENET_DEVIATION, IMAGENET_MEAN, Input, Network, Port};
use shared::finding::{Finding, OfModels};
use shared::hand::{BONES, HandModel, HandPose, JOINTS, Side};
use shared::pose::{self, Pose, Rotation};
use vision::align::nearest_rotation;
use vision::image::Image;

use super::{landmarks, tensor};
use crate::window::Window;

const SIDE_PX: usize = 256;
/// Over our own window. They were trained on twice the hand's box, and only on right hands.
const WIDER: f64 = 1.38;
const EXPECTED: &str = "HaMeR's `img` [1, 3, 256, 256] with `global_orient`, `hand_pose`, `betas` and `pred_cam`, \
    or WiLoR's `imgs` [1, 3, 256, 192] with outputs of 96, 10 and 3 values";

pub struct Regressor {
    network: Network,
    file: String,
    /// WiLoR sees the middle of the window only.
    width_px: usize,
    /// The outputs with the bones' rotations, in order; then the shape's and the camera's.
    rotations: Vec<String>,
    shape: String,
    camera: String,
}

impl Regressor {
    pub fn load(path: &Path, device: Device) -> Result<Self, Finding> {
        let file = path.display().to_string();
        let network = Network::load(Graph::File(path.into()), device).map_err(|error| unusable(&file, error))?;
        // Less the batch, which may be of any size.
        let holds = |port: &&Port, count: i64| port.shape.iter().skip(1).product::<i64>() == count;
        let sized = |count: i64| Some(network.outputs.iter().find(|port| holds(port, count))?.name.clone());
        let layout = match &network.inputs[..] {
            [Port { name, shape }] if name == "img" && shape.ends_with(&[3, 256, 256]) => {
                Some(256).zip([sized(9), sized(135)].into_iter().collect())
            }
            [Port { name, shape }] if name == "imgs" && shape.ends_with(&[3, 256, 192]) => {
                Some(192).zip(sized(96).map(|name| vec![name]))
            }
            _ => None,
        };
        let (Some((width_px, rotations)), Some(shape), Some(camera)) = (layout, sized(10), sized(3)) else {
            let ports: Vec<String> = network.inputs.iter().chain(&network.outputs).map(Port::to_string).collect();
            return Err(unusable(&file, format!("it has {}, and not {EXPECTED}", ports.join(", "))));
        };
        Ok(Self { network, file, width_px, rotations, shape, camera })
    }

    /// Its own window, in place of the landmark network's.
    pub fn window(ours: &Window) -> Window {
        Window { side_px: SIDE_PX, half_width: ours.half_width * WIDER, ..*ours }
    }

    /// Each [`crate::Landmark::offset`] of a hand of `side`, unless the network's answer is no pose.
    pub fn offsets(
        &self,
        window: &Window,
        world_from_camera: &Pose,
        picture: &Image,
        side: Side,
        mano: &HandModel,
    ) -> Result<Option<[Vector3<f32>; JOINTS]>, Finding> {
        let planes = tensor::rgb_planes(picture, side == Side::Left);
        let rows = planes.chunks_exact(SIDE_PX).enumerate().flat_map(|(row, values)| {
            values[(SIDE_PX - self.width_px) / 2..][..self.width_px]
                .iter()
                .map(move |&value| (value - IMAGENET_MEAN[row / SIDE_PX]) / IMAGENET_DEVIATION[row / SIDE_PX])
        });
        let input = Input {
            name: &self.network.inputs[0].name,
            shape: &[1, 3, SIDE_PX, self.width_px],
            values: &rows.collect::<Vec<_>>(),
        };
        let outputs = self.network.run(&[input]).map_err(|error| unusable(&self.file, error))?;
        let numbers = |name: &String| outputs[name].iter().map(|&value| f64::from(value));

        let values: Vec<f64> = self.rotations.iter().flat_map(numbers).collect();
        let rotations: Option<Vec<Rotation>> = values.chunks_exact(values.len() / BONES).map(rotation).collect();
        let (Some(rotations), [scale, x, y]) = (rotations, outputs[&self.camera].as_chunks::<3>().0[0].map(f64::from))
        else {
            return Ok(None);
        };
        let mesh = mano.shaped(&numbers(&self.shape).collect::<Vec<_>>(), Side::Right);
        let world_from_wrist = Pose::from_parts((mesh.wrist_in_model + Vector3::new(x, y, 0.0)).into(), rotations[0]);
        let joints = mesh.posed_joints(&HandPose {
            world_from_wrist,
            fingers: std::array::from_fn(|bone| pose::log(&rotations[bone + 1]).cast()),
        });
        // A weak-perspective camera: the window runs from −1 to 1.
        let middle = SIDE_PX as f64 / 2.0;
        let points = joints.map(|joint| Point3::new(middle, middle, 0.0) + joint.coords * scale * middle);
        let is_finite = points.iter().flat_map(|point| point.iter()).all(|value| value.is_finite());
        Ok(is_finite.then(|| landmarks::offsets(window, world_from_camera, &points, side == Side::Left)))
    }
}

/// From a matrix row by row, or from its first two columns.
fn rotation(values: &[f64]) -> Option<Rotation> {
    if values.len() == 9 {
        return nearest_rotation(&Matrix3::from_row_slice(values));
    }
    let first = Vector3::from_row_slice(&values[..3]).try_normalize(0.0)?;
    let third = first.cross(&Vector3::from_row_slice(&values[3..])).try_normalize(0.0)?;
    Some(Rotation::from_basis_unchecked(&[first, third.cross(&first), third]))
}

fn unusable(file: &str, cause: impl std::fmt::Display) -> Finding {
    OfModels::HandNetworkUnusable { file, cause: &cause }.into()
}
