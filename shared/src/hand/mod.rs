//! The hand: its joints, a model of its shapes, and skinning.
//!
//! At rest a hand lies as MANO's does, flat, with the wrist at the origin, the back of the hand toward
//! +y and the thumb toward +z; the right hand's fingers point along −x, and the left is its mirror in x.

pub mod anatomy;
mod joint_set;
mod model;
mod skeleton;
mod skinning;

pub use joint_set::JointSet;
pub use model::{HandModel, ShapeDirection};
pub use skeleton::{
    BONE_JOINTS, BONE_PARENTS, BONES, JOINT_CARRIERS, JOINT_NAMES, JOINT_PARENTS, JOINTS, Joints, Side, joint,
};
pub use skinning::{HandMesh, HandPose, Influences, vertex_normals};
