//! One side of a hand model, moved by anatomical angles.

use nalgebra::{DVector, Matrix3xX, SVector, Vector3};
use shared::hand::{BONES, HandMesh, HandModel, HandPose, JOINTS, Side, joint};
use shared::pose::{self, Pose};

use super::FREEDOMS;
use super::angles::{self, ANGLES, Angles, THUMB_BASE_BONE, TURNED_BONES};

#[derive(Clone, Copy, Debug, Default)]
pub struct PoseParameters {
    pub world_from_wrist: Pose,
    pub angles: Angles,
}

impl PoseParameters {
    /// After a shift in the world, a turn about the wrist along the world's axes, and a change of each angle.
    pub fn stepped(&self, step: &SVector<f64, FREEDOMS>) -> Self {
        let position = self.world_from_wrist.translation.vector + step.fixed_rows::<3>(0);
        let rotation = pose::exp(&step.fixed_rows::<3>(3).into()) * self.world_from_wrist.rotation;
        Self { world_from_wrist: Pose::from_parts(position.into(), rotation), angles: self.angles + step.fixed_rows(6) }
    }
}

pub struct Articulated<'a> {
    pub model: &'a HandModel,
    pub side: Side,
    pub(super) axes: [Vector3<f64>; ANGLES],
    thumb_to_middle: Vector3<f64>,
    /// How each vertex and joint moves, from the wrist, with each shape coefficient.
    pub(super) vertex_bases: Vec<Matrix3xX<f64>>,
    pub(super) joint_bases: [Matrix3xX<f64>; JOINTS],
}

/// One wearer's hand.
pub struct Shaped<'a> {
    pub hand: &'a Articulated<'a>,
    pub mesh: HandMesh,
}

impl<'a> Articulated<'a> {
    pub fn new(model: &'a HandModel, side: Side) -> Self {
        let basis = |step: &dyn Fn(&shared::hand::ShapeDirection) -> Vector3<f64>| {
            let from_wrist =
                model.shape_basis.iter().map(|shape| on_side(side, step(shape) - shape.joints[joint::WRIST]));
            Matrix3xX::from_iterator(model.shape_basis.len(), from_wrist.flat_map(|step| step.data.0[0]))
        };
        // An axis of rotation mirrors the other way from a point.
        let axis_on_side = |axis: Vector3<f64>| if side == Side::Left { -on_side(side, axis) } else { axis };
        Self {
            model,
            side,
            axes: angles::axes(&model.template.joints).map(axis_on_side),
            thumb_to_middle: axis_on_side(angles::thumb_to_middle(&model.template.joints)),
            vertex_bases: (0..model.template.vertices.len())
                .map(|vertex| basis(&|shape| shape.vertices[vertex].cast()))
                .collect(),
            joint_bases: std::array::from_fn(|joint| basis(&|shape| shape.joints[joint])),
        }
    }

    pub fn shape_count(&self) -> usize {
        self.model.shape_basis.len()
    }

    pub fn shaped(&self, shape: &DVector<f64>) -> Shaped<'_> {
        Shaped { hand: self, mesh: self.model.shaped(shape.as_slice(), self.side) }
    }

    pub(super) fn turns(&self, angles: &Angles) -> [Vector3<f64>; BONES] {
        let mut turns = [Vector3::zeros(); BONES];
        turns[THUMB_BASE_BONE] = self.thumb_to_middle;
        (0..ANGLES).for_each(|angle| turns[TURNED_BONES[angle]] += self.axes[angle] * angles[angle]);
        turns
    }

    pub fn pose(&self, parameters: &PoseParameters) -> HandPose {
        let turns = self.turns(&parameters.angles);
        HandPose {
            world_from_wrist: parameters.world_from_wrist,
            fingers: std::array::from_fn(|bone| turns[bone + 1].cast()),
        }
    }
}

/// A right hand's vector, on the hand of `side`.
pub(crate) fn on_side(side: Side, vector: Vector3<f64>) -> Vector3<f64> {
    if side == Side::Left { Vector3::new(-vector.x, vector.y, vector.z) } else { vector }
}
