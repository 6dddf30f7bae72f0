//! A hand in one pose, and how each of its points moves with each unknown.

use nalgebra::{Matrix3, Matrix3xX, Point3, Vector3};
use shared::hand::{BONE_JOINTS, BONE_PARENTS, BONES, HandPose, JOINT_CARRIERS, Joints};
use shared::pose::{self, Pose};

use super::angles::{ANGLES, TURNED_BONES};
use super::articulated::{PoseParameters, Shaped, on_side};

/// A pose's unknowns, in the order of [`PoseParameters::stepped`].
pub const FREEDOMS: usize = 6 + ANGLES;

/// A row of the Jacobian holds the pose's unknowns, and then the shape's if it has room for them.
pub struct Posed<'a> {
    pub shaped: &'a Shaped<'a>,
    pub pose: HandPose,
    bones: [Pose; BONES],
    rotations: [Matrix3<f64>; BONES],
    pub joints: Joints,
    /// For each angle, the axis in the world about which it turns what lies beyond it.
    spins: [Vector3<f64>; ANGLES],
    /// How each bone's transform shifts as the shape moves the joints on the way to it.
    shifts: Vec<Matrix3xX<f64>>,
}

impl<'a> Posed<'a> {
    pub fn new(shaped: &'a Shaped<'a>, parameters: &PoseParameters) -> Self {
        let hand = shaped.hand;
        let pose = hand.pose(parameters);
        let bones = shaped.mesh.bones(&pose);
        let turns = hand.turns(&parameters.angles);
        let rotations = bones.map(|bone| bone.rotation.to_rotation_matrix().into_inner());
        let spins = std::array::from_fn(|angle| {
            let bone = TURNED_BONES[angle];
            rotations[bone] * pose::right_jacobian(&turns[bone]) * hand.axes[angle]
        });
        Self { shaped, pose, joints: shaped.mesh.joints_on(&bones), bones, rotations, spins, shifts: Vec::new() }
    }

    /// Ready to give the Jacobian by the shape too.
    pub fn with_shape_jacobian(mut self) -> Self {
        self.shifts = vec![Matrix3xX::zeros(self.shaped.hand.shape_count())];
        for bone in 1..BONES {
            let parent = BONE_PARENTS[bone];
            let pivot = &self.shaped.hand.joint_bases[BONE_JOINTS[bone]];
            self.shifts.push(&self.shifts[parent] + (self.rotations[parent] - self.rotations[bone]) * pivot);
        }
        self
    }

    /// A point that goes with a joint, at an offset along the axes of the right hand at rest.
    pub fn beside(&self, joint: usize, offset_m: Vector3<f64>) -> Point3<f64> {
        self.joints[joint] + self.rotations[JOINT_CARRIERS[joint]] * on_side(self.shaped.hand.side, offset_m)
    }

    /// Without pose correctives, which are small and slow to change.
    pub fn vertex(&self, vertex: usize) -> Point3<f64> {
        self.carried(vertex).map(|(_, weight, point)| point.coords * weight).sum::<Vector3<f64>>().into()
    }

    /// Each bone that moves a vertex, its weight, and where it alone would put the vertex.
    fn carried(&self, vertex: usize) -> impl Iterator<Item = (usize, f64, Point3<f64>)> {
        let rest = self.shaped.mesh.vertices[vertex].coords.cast();
        self.shaped.mesh.influences[vertex].iter().map(move |&(bone, weight)| {
            let bone = usize::from(bone);
            (bone, f64::from(weight), Point3::from(self.rotations[bone] * rest + self.bones[bone].translation.vector))
        })
    }

    /// Adds to `row` the Jacobian of a joint's position along `direction`.
    pub fn joint_jacobian(&self, joint: usize, direction: &Vector3<f64>, row: &mut [f64]) {
        self.beside_jacobian(joint, &self.joints[joint], direction, row);
    }

    /// The same for a `point` that [`Self::beside`] gave.
    pub fn beside_jacobian(&self, joint: usize, point: &Point3<f64>, direction: &Vector3<f64>, row: &mut [f64]) {
        self.jacobian(JOINT_CARRIERS[joint], point, &self.shaped.hand.joint_bases[joint], direction, row);
    }

    pub fn vertex_jacobian(&self, vertex: usize, direction: &Vector3<f64>, row: &mut [f64]) {
        for (bone, weight, point) in self.carried(vertex) {
            self.jacobian(bone, &point, &self.shaped.hand.vertex_bases[vertex], &(direction * weight), row);
        }
    }

    fn jacobian(
        &self,
        bone: usize,
        point: &Point3<f64>,
        basis: &Matrix3xX<f64>,
        direction: &Vector3<f64>,
        row: &mut [f64],
    ) {
        let torque = |about: usize| (point - self.joints[BONE_JOINTS[about]]).cross(direction);
        row.iter_mut().zip(direction.iter().chain(&torque(0))).for_each(|(entry, by_wrist)| *entry += by_wrist);
        if bone > 0 {
            // A digit's bones, and so its angles, are numbered one after another.
            let first = (bone - 1) / 3 * 4;
            for angle in (first..ANGLES).take_while(|&angle| TURNED_BONES[angle] <= bone) {
                row[6 + angle] += self.spins[angle].dot(&torque(TURNED_BONES[angle]));
            }
        }
        if let Some(shifts) = self.shifts.get(bone) {
            let at_rest = self.rotations[bone].tr_mul(direction);
            for ((entry, step), shift) in row[FREEDOMS..].iter_mut().zip(basis.column_iter()).zip(shifts.column_iter())
            {
                *entry += step.dot(&at_rest) + shift.dot(direction);
            }
        }
    }
}
