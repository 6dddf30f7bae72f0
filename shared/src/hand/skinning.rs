//! One hand's mesh, and linear blend skinning.

use nalgebra::{Matrix3, Matrix3x4, Point3, Vector3};
use serde::{Deserialize, Serialize};

use super::{BONE_JOINTS, BONE_PARENTS, BONES, JOINT_CARRIERS, JOINTS, JointSet, Joints};
use crate::pose::{self, Pose};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HandPose {
    pub world_from_wrist: Pose,
    /// For each bone after the palm, its turn from rest relative to its parent, as a rotation vector
    /// along the axes of the hand at rest. These are MANO's pose parameters for a flat mean hand.
    pub fingers: [Vector3<f32>; BONES - 1],
}

/// The bones that move a vertex, with weights that sum to one.
pub type Influences = Vec<(u8, f32)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandMesh {
    pub vertices: Vec<Point3<f32>>,
    /// Anticlockwise seen from outside.
    pub faces: Vec<[u16; 3]>,
    pub influences: Vec<Influences>,
    pub joints: Joints,
    /// None, or for each finger bone and each entry (row by row) of its rotation less the identity, how far
    /// every vertex moves before skinning.
    pub pose_correctives: Vec<Vec<Vector3<f32>>>,
    /// Where the model's own file has this hand's wrist. MANO's translation is the wrist's position less this.
    pub wrist_in_model: Vector3<f64>,
}

impl HandMesh {
    /// For each bone, the transform from the hand at rest to the world.
    pub fn bones(&self, hand: &HandPose) -> [Pose; BONES] {
        let mut world_from_rest = [hand.world_from_wrist; BONES];
        for bone in 1..BONES {
            let turn = pose::exp(&hand.fingers[bone - 1].cast());
            world_from_rest[bone] =
                world_from_rest[BONE_PARENTS[bone]] * Pose::rotation_wrt_point(turn, self.joints[BONE_JOINTS[bone]]);
        }
        world_from_rest
    }

    pub fn posed_joints(&self, hand: &HandPose) -> Joints {
        self.joints_on(&self.bones(hand))
    }

    /// The joints that [`Self::bones`] carry.
    pub fn joints_on(&self, bones: &[Pose; BONES]) -> Joints {
        std::array::from_fn(|joint| bones[JOINT_CARRIERS[joint]] * self.joints[joint])
    }

    pub fn posed_vertices(&self, hand: &HandPose) -> Vec<Point3<f32>> {
        let bones: [Matrix3x4<f32>; BONES] = self.bones(hand).map(|bone| bone.to_matrix().remove_row(3).cast());
        let mut vertices = self.vertices.clone();
        for (turn, correctives) in hand.fingers.iter().zip(self.pose_correctives.chunks(9)) {
            let bend = (nalgebra::Rotation3::new(*turn).into_inner() - Matrix3::identity()).transpose();
            for (&amount, steps) in bend.iter().zip(correctives) {
                vertices.iter_mut().zip(steps).for_each(|(vertex, step)| *vertex += step * amount);
            }
        }
        for (vertex, influences) in vertices.iter_mut().zip(&self.influences) {
            let rest = vertex.to_homogeneous();
            vertex.coords = influences.iter().map(|&(bone, weight)| bones[usize::from(bone)] * rest * weight).sum();
        }
        vertices
    }

    /// Unit outward normals of `vertices`, which are this mesh's in any pose.
    pub fn normals(&self, vertices: &[Point3<f32>]) -> Vec<Vector3<f32>> {
        vertex_normals(vertices, &self.faces)
    }

    /// How much of each vertex belongs to `joints`, from 0 to 1. A bone's skin goes with the nearest of its ends.
    pub fn shares_of(&self, joints: JointSet) -> Vec<f32> {
        if joints.is_empty() {
            return vec![0.0; self.vertices.len()];
        }
        let ends: [Vec<usize>; BONES] = std::array::from_fn(|bone| {
            (0..JOINTS).filter(|&joint| joint == BONE_JOINTS[bone] || JOINT_CARRIERS[joint] == bone).collect()
        });
        let share = |(vertex, influences): (&Point3<f32>, &Influences)| -> f32 {
            let distance = |joint: usize| (self.joints[joint].cast() - vertex).norm_squared();
            let nearest =
                |bone: u8| ends[usize::from(bone)].iter().min_by(|&&a, &&b| distance(a).total_cmp(&distance(b)));
            let belongs = |bone: u8| nearest(bone).is_some_and(|&joint| joints.contains(joint));
            influences.iter().filter(|&&(bone, _)| belongs(bone)).map(|(_, weight)| weight).sum()
        };
        self.vertices.iter().zip(&self.influences).map(share).collect()
    }

    /// The same person's other hand.
    pub fn mirrored(mut self) -> Self {
        self.vertices.iter_mut().for_each(|vertex| vertex.x = -vertex.x);
        self.joints.iter_mut().for_each(|joint| joint.x = -joint.x);
        self.faces.iter_mut().for_each(|face| face.swap(1, 2));
        self.wrist_in_model.x = -self.wrist_in_model.x;
        for (entry, steps) in self.pose_correctives.iter_mut().enumerate() {
            // Mirroring a rotation negates the entries that mix x with y or z.
            let sign = if (entry % 9 / 3 == 0) == (entry % 3 == 0) { 1.0 } else { -1.0 };
            steps.iter_mut().for_each(|step| *step = Vector3::new(-step.x, step.y, step.z) * sign);
        }
        self
    }
}

/// Unit outward normals, each the mean of its faces' by area.
pub fn vertex_normals(vertices: &[Point3<f32>], faces: &[[u16; 3]]) -> Vec<Vector3<f32>> {
    let mut normals = vec![Vector3::zeros(); vertices.len()];
    for face in faces {
        let [a, b, c] = face.map(|vertex| vertices[usize::from(vertex)]);
        let by_area = (b - a).cross(&(c - a));
        face.iter().for_each(|&vertex| normals[usize::from(vertex)] += by_area);
    }
    normals.into_iter().map(|normal| normal.try_normalize(0.0).unwrap_or(Vector3::y())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hand::JOINT_PARENTS;

    /// A mesh with one vertex on each joint.
    fn stick_hand() -> HandMesh {
        let joints: Joints = std::array::from_fn(|joint| match joint {
            0 => Point3::origin(),
            _ => Point3::new(-0.06 - 0.03 * ((joint - 1) % 4) as f64, 0.002, 0.04 - 0.02 * ((joint - 1) / 4) as f64),
        });
        HandMesh {
            vertices: joints.iter().map(|joint| joint.cast()).collect(),
            faces: vec![[0, 5, 9]],
            influences: JOINT_CARRIERS.iter().map(|&bone| vec![(bone as u8, 1.0)]).collect(),
            joints,
            pose_correctives: Vec::new(),
            wrist_in_model: Vector3::zeros(),
        }
    }

    fn flexed() -> HandPose {
        HandPose {
            world_from_wrist: Pose::identity(),
            fingers: std::array::from_fn(|bone| Vector3::new(0.1, -0.2, 0.1 * bone as f32)),
        }
    }

    #[test]
    fn posing_keeps_bone_lengths_and_carries_vertices_with_their_joints() {
        let mesh = stick_hand();
        let hand = HandPose { world_from_wrist: Pose::new(Vector3::new(0.1, 0.2, 0.3), Vector3::y()), ..flexed() };
        let joints = mesh.posed_joints(&hand);
        let vertices = mesh.posed_vertices(&hand);
        for joint in 0..JOINTS {
            let length = |joints: &Joints| (joints[joint] - joints[JOINT_PARENTS[joint]]).norm();
            assert!((length(&joints) - length(&mesh.joints)).abs() < 1e-12);
            assert!((vertices[joint].cast() - joints[joint]).norm() < 1e-6);
        }
    }

    #[test]
    fn skin_goes_with_the_nearest_end_of_its_own_bones() {
        let mut mesh = stick_hand();
        let joints = JointSet::from_iter([0, 7, 8, 17]);
        let wanted: Vec<f32> = (0..JOINTS).map(|joint| joints.contains(joint).into()).collect();
        assert_eq!(mesh.shares_of(joints), wanted);
        // On the index finger's tip, but mostly moved by the middle finger.
        mesh.influences[8] = vec![(3, 0.25), (6, 0.75)];
        assert_eq!(mesh.shares_of(joints)[8], 0.25);
    }

    #[test]
    fn the_mirrored_hand_in_the_mirrored_pose_is_the_mirror_image() {
        let mut right = stick_hand();
        right.pose_correctives =
            (0..135).map(|entry| vec![Vector3::new(1e-5, 2e-5, -1e-5) * entry as f32; JOINTS]).collect();
        let mirrored_flexed = HandPose { fingers: flexed().fingers.map(|v| Vector3::new(v.x, -v.y, -v.z)), ..flexed() };
        let left = right.clone().mirrored().posed_vertices(&mirrored_flexed);
        for (right, left) in right.posed_vertices(&flexed()).iter().zip(left) {
            assert!((Point3::new(-right.x, right.y, right.z) - left).norm() < 1e-6);
        }
    }
}
