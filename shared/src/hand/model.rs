//! A family of right hands. The built-in hand and a user's MANO are two values of this one type.

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};

use super::{HandMesh, JOINTS, Side, joint};

/// How the mesh and its joints move for one unit of a shape coefficient, which is about one standard
/// deviation among people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShapeDirection {
    pub vertices: Vec<Vector3<f32>>,
    pub joints: [Vector3<f64>; JOINTS],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandModel {
    pub name: String,
    /// The mean right hand. Unlike a shaped hand, its wrist need not be at the origin.
    pub template: HandMesh,
    pub shape_basis: Vec<ShapeDirection>,
}

impl HandModel {
    /// The name of a model read from a MANO file. Only its parameters mean anything to MANO code.
    pub const MANO: &str = "MANO";

    /// One person's hand. Coefficients that `shape` leaves out are zero.
    pub fn shaped(&self, shape: &[f64], side: Side) -> HandMesh {
        let mut mesh = self.template.clone();
        for (direction, &amount) in self.shape_basis.iter().zip(shape) {
            mesh.vertices
                .iter_mut()
                .zip(&direction.vertices)
                .for_each(|(vertex, step)| *vertex += step * amount as f32);
            mesh.joints.iter_mut().zip(&direction.joints).for_each(|(joint, step)| *joint += step * amount);
        }
        let wrist = mesh.joints[joint::WRIST].coords;
        mesh.vertices.iter_mut().for_each(|vertex| *vertex -= wrist.cast());
        mesh.joints.iter_mut().for_each(|joint| *joint -= wrist);
        mesh.wrist_in_model += wrist;
        match side {
            Side::Right => mesh,
            Side::Left => mesh.mirrored(),
        }
    }
}
