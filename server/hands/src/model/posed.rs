//! A hand in one grip, and how each of its points moves with each unknown.

use nalgebra::{Matrix3, Matrix3xX, Point3, Vector3};
use shared::hand::{BONE_JOINTS, BONE_PARENTS, BONES, HandPose, JOINT_CARRIERS, Joints};
use shared::pose::{self, Pose};

use super::angles::{ANGLES, TURNED_BONES};
use super::articulated::{Grip, Shaped, on_side};

/// A grip's unknowns, in the order of [`Grip::stepped`].
pub const FREEDOMS: usize = 6 + ANGLES;

/// A row of slopes holds the grip's unknowns, then as many of the wearer's as it has room for.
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
    pub fn new(shaped: &'a Shaped<'a>, grip: &Grip) -> Self {
        let (hand, pose) = (shaped.hand, shaped.hand.pose(grip));
        let (bones, turns) = (shaped.mesh.bones(&pose), hand.turns(&grip.angles));
        let rotations = bones.map(|bone| bone.rotation.to_rotation_matrix().into_inner());
        let spins = std::array::from_fn(|angle| {
            let bone = TURNED_BONES[angle];
            rotations[bone] * pose::right_jacobian(&turns[bone]) * hand.axes[angle]
        });
        Self { shaped, pose, joints: shaped.mesh.joints_on(&bones), bones, rotations, spins, shifts: Vec::new() }
    }

    /// Ready to give slopes by the wearer's unknowns too.
    pub fn with_shape_slopes(mut self) -> Self {
        self.shifts = vec![Matrix3xX::zeros(self.shaped.hand.shape_count())];
        for bone in 1..BONES {
            let (parent, pivot) = (BONE_PARENTS[bone], &self.shaped.hand.joint_bases[BONE_JOINTS[bone]]);
            self.shifts.push(&self.shifts[parent] + (self.rotations[parent] - self.rotations[bone]) * pivot);
        }
        self
    }

    pub fn landmark(&self, joint: usize) -> Point3<f64> {
        self.bones[JOINT_CARRIERS[joint]] * self.shaped.landmarks[joint]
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

    /// Adds to `row` the slopes of a joint's position along `direction`.
    pub fn joint_slopes(&self, joint: usize, direction: &Vector3<f64>, row: &mut [f64]) {
        self.slopes(JOINT_CARRIERS[joint], &self.joints[joint], &self.shaped.hand.joint_bases[joint], direction, row);
    }

    pub fn landmark_slopes(&self, joint: usize, direction: &Vector3<f64>, row: &mut [f64]) {
        let (hand, bone) = (self.shaped.hand, JOINT_CARRIERS[joint]);
        self.slopes(bone, &self.landmark(joint), &hand.joint_bases[joint], direction, row);
        let by_offset = on_side(hand.side, self.rotations[bone].tr_mul(direction)) * 1e-3;
        let offsets = row.iter_mut().skip(FREEDOMS + hand.shape_count() + 3 * joint);
        offsets.zip(&by_offset).for_each(|(slope, by_offset)| *slope += by_offset);
    }

    pub fn vertex_slopes(&self, vertex: usize, direction: &Vector3<f64>, row: &mut [f64]) {
        for (bone, weight, point) in self.carried(vertex) {
            self.slopes(bone, &point, &self.shaped.hand.vertex_bases[vertex], &(direction * weight), row);
        }
    }

    fn slopes(
        &self,
        bone: usize,
        point: &Point3<f64>,
        basis: &Matrix3xX<f64>,
        direction: &Vector3<f64>,
        row: &mut [f64],
    ) {
        let torque = |about: usize| (point - self.joints[BONE_JOINTS[about]]).cross(direction);
        row.iter_mut().zip(direction.iter().chain(&torque(0))).for_each(|(slope, by_wrist)| *slope += by_wrist);
        if bone > 0 {
            // A digit's bones, and so its angles, are numbered one after another.
            let first = (bone - 1) / 3 * 4;
            for angle in (first..ANGLES).take_while(|&angle| TURNED_BONES[angle] <= bone) {
                row[6 + angle] += self.spins[angle].dot(&torque(TURNED_BONES[angle]));
            }
        }
        if let Some(shifts) = self.shifts.get(bone) {
            let at_rest = self.rotations[bone].tr_mul(direction);
            for ((slope, step), shift) in row[FREEDOMS..].iter_mut().zip(basis.column_iter()).zip(shifts.column_iter())
            {
                *slope += step.dot(&at_rest) + shift.dot(direction);
            }
        }
    }
}
