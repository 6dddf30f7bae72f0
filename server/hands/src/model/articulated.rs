//! One side of a hand model, with the places where the landmark network marks it.

use nalgebra::{DVector, Matrix3xX, Point3, SVector, Vector3};
use shared::hand::{BONES, HandMesh, HandModel, HandPose, JOINTS, Joints, Side, joint};
use shared::pose::{self, Pose};

use super::FREEDOMS;
use super::angles::{self, ANGLES, Angles, THUMB_BASE_BONE, TURNED_BONES};

/// The unknowns that all frames share are the model's shape coefficients and then these: for each landmark,
/// how far this wearer's lies from the usual one, in millimetres along each axis of the right hand at rest.
const OFFSETS: usize = 3 * JOINTS;

#[derive(Clone, Copy, Debug, Default)]
pub struct Grip {
    pub world_from_wrist: Pose,
    pub angles: Angles,
}

impl Grip {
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
    /// From each joint of a right hand at rest to its usual landmark.
    landmark_offsets_mm: [Vector3<f64>; JOINTS],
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
    /// At rest.
    pub landmarks: Joints,
}

impl<'a> Articulated<'a> {
    pub fn new(model: &'a HandModel, side: Side, landmark_offsets_mm: [Vector3<f64>; JOINTS]) -> Self {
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
            landmark_offsets_mm,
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

    /// The shared unknowns of a mean wearer.
    pub fn usual_wearer(&self) -> DVector<f64> {
        DVector::zeros(self.shape_count() + OFFSETS)
    }

    pub fn shaped(&self, wearer: &DVector<f64>) -> Shaped<'_> {
        let (shape, offsets) = wearer.as_slice().split_at(self.shape_count());
        let mesh = self.model.shaped(shape, self.side);
        let landmarks = std::array::from_fn(|joint| {
            let offset_mm = self.landmark_offsets_mm[joint] + Vector3::from_row_slice(&offsets[3 * joint..][..3]);
            Point3::from(mesh.joints[joint].coords + on_side(self.side, offset_mm) * 1e-3)
        });
        Shaped { hand: self, mesh, landmarks }
    }

    pub(super) fn turns(&self, angles: &Angles) -> [Vector3<f64>; BONES] {
        let mut turns = [Vector3::zeros(); BONES];
        turns[THUMB_BASE_BONE] = self.thumb_to_middle;
        (0..ANGLES).for_each(|angle| turns[TURNED_BONES[angle]] += self.axes[angle] * angles[angle]);
        turns
    }

    pub fn pose(&self, grip: &Grip) -> HandPose {
        let turns = self.turns(&grip.angles);
        HandPose {
            world_from_wrist: grip.world_from_wrist,
            fingers: std::array::from_fn(|bone| turns[bone + 1].cast()),
        }
    }
}

/// A right hand's vector, on the hand of `side`.
pub(super) fn on_side(side: Side, vector: Vector3<f64>) -> Vector3<f64> {
    if side == Side::Left { Vector3::new(-vector.x, vector.y, vector.z) } else { vector }
}
