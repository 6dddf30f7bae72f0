//! A right hand with its arm, as a surface in the frame of its wrist.

use std::collections::BTreeMap;

use hands::model::Articulated;
use nalgebra::{Point3, Vector3};
use shared::hand::{BONE_JOINTS, HandMesh, HandModel, HandPose, Side, joint};
use shared::pose::{self, Pose};

use crate::attire::{Attire, Site};
use crate::dice::Dice;
use crate::surface::{Paint, Surface, tube_faces};

/// Along the arm from the cut through the wrist: each ring's distance, and its radius over the wrist's.
#[rustfmt::skip]
const RINGS: [(f32, f32); 17] = [
    (0.0, 1.0), (0.008, 1.0), (0.016, 1.01), (0.026, 1.03), (0.038, 1.06), (0.05, 1.1), (0.065, 1.15), (0.085, 1.22),
    (0.11, 1.31), (0.15, 1.44), (0.2, 1.52), (0.24, 1.48), (0.27, 1.45), (0.31, 1.55), (0.38, 1.7), (0.46, 1.8), (0.55, 1.9),
];
const ELBOW_M: f32 = 0.26;

/// What is the same for every hand of one model.
pub struct Anatomy<'a> {
    pub hand: Articulated<'a>,
    sites: Vec<Site>,
    /// The vertices around the cut through the wrist, in order.
    rim: Vec<u16>,
    faces: Vec<[u16; 3]>,
}

/// How an arm leaves its hand.
#[derive(Clone, Copy)]
pub struct Arm {
    /// Rotation vectors, from straight.
    pub wrist_bend: Vector3<f64>,
    pub elbow_bend: Vector3<f64>,
    pub girth: f32,
}

impl Arm {
    pub const STRAIGHT: Self =
        Self { wrist_bend: Vector3::new(0.0, 0.0, 0.0), elbow_bend: Vector3::new(0.0, 0.0, 0.0), girth: 1.0 };

    pub fn any(dice: &mut Dice) -> Self {
        Self {
            wrist_bend: Vector3::new(dice.normal(0.15), dice.normal(0.25), 0.15 + dice.normal(0.42)),
            elbow_bend: Vector3::new(0.0, -0.5 + dice.normal(0.5), dice.normal(0.5)),
            girth: dice.between(0.5, 1.4) as f32,
        }
    }

    /// The unit direction from wrist to elbow.
    pub fn forearm(&self) -> Vector3<f64> {
        pose::exp(&self.wrist_bend) * Vector3::x()
    }

    fn bent(&self, point: Point3<f32>, along_m: f32) -> Point3<f32> {
        let share = |from_m: f32, to_m: f32| f64::from(((along_m - from_m) / (to_m - from_m)).clamp(0.0, 1.0));
        let elbow = pose::exp(&(self.elbow_bend * share(ELBOW_M - 0.04, ELBOW_M + 0.06)));
        let wrist = pose::exp(&(self.wrist_bend * share(-0.014, 0.03)));
        (wrist * Pose::rotation_wrt_point(elbow, Point3::new(ELBOW_M.into(), 0.0, 0.0))).cast() * point
    }
}

impl<'a> Anatomy<'a> {
    pub fn new(model: &'a HandModel) -> Self {
        let mesh = model.shaped(&[], Side::Right);
        let cut_m = mesh.vertices.iter().map(|vertex| vertex.x).fold(0.0, f32::max) - 1e-4;
        let on_cut = |vertex: u16| mesh.vertices[usize::from(vertex)].x > cut_m;
        let faces: Vec<[u16; 3]> =
            mesh.faces.iter().copied().filter(|face| !face.iter().all(|&at| on_cut(at))).collect();
        let edges = faces.iter().flat_map(|&[a, b, c]| [(b, a), (c, b), (a, c)]);
        let next: BTreeMap<u16, u16> = edges.filter(|&(from, to)| on_cut(from) && on_cut(to)).collect();
        let rim =
            std::iter::successors(next.keys().next().copied(), |at| next.get(at).copied()).take(next.len()).collect();
        let normals = mesh.normals(&mesh.vertices);
        let sites = (0..normals.len()).map(|vertex| site(&mesh, vertex, &normals[vertex])).collect();
        Self { hand: Articulated::new(model, Side::Right), sites, rim, faces }
    }

    /// A hand further from the mean than most, with digits whose thickness and taper the model cannot express.
    pub fn any_mesh(&self, dice: &mut Dice) -> HandMesh {
        let spread = dice.between(0.6, 1.6);
        let shape = |index| dice.normal(if index == 0 { 0.9 } else { spread });
        let mut mesh =
            self.hand.model.shaped(&(0..self.hand.shape_count()).map(shape).collect::<Vec<_>>(), Side::Right);
        let swelling_m = dice.normal(0.0007) as f32;
        let taper_m = dice.normal(0.0003) as f32;
        let knuckles_m = dice.between(-0.0002, 0.0007) as f32;
        let normals = mesh.normals(&mesh.vertices);
        for ((vertex, normal), site) in mesh.vertices.iter_mut().zip(normals).zip(&self.sites) {
            let along = site.joints_along.max(-0.5);
            *vertex +=
                normal * (swelling_m + taper_m * (along - 1.0) + knuckles_m * (along * std::f32::consts::TAU).cos());
        }
        mesh
    }

    /// `pose` gives only the fingers.
    pub fn limb(&self, mesh: &HandMesh, pose: &HandPose, arm: &Arm, attire: &Attire) -> Surface {
        let mut limb = Surface {
            vertices: mesh.posed_vertices(&HandPose { world_from_wrist: Pose::identity(), ..*pose }),
            sites: self.sites.clone(),
            faces: self.faces.clone(),
            paint: Paint::Limb(Box::new(attire.clone())),
        };
        let first = limb.vertices.len();
        let rim: Vec<Point3<f32>> = self.rim.iter().map(|&vertex| limb.vertices[usize::from(vertex)]).collect();
        let middle = rim.iter().map(|point| point.coords).sum::<Vector3<f32>>() / rim.len() as f32;
        for (along_m, radius) in RINGS {
            for (point, &vertex) in rim.iter().zip(&self.rim) {
                let spoke = point.coords - middle;
                let rounded = spoke.lerp(&(spoke.normalize() * 0.027), (along_m / 0.25).min(0.8));
                let offset = rounded * (1.0 + (radius - 1.0) * arm.girth) - spoke + Vector3::x() * along_m;
                let site = self.sites[usize::from(vertex)];
                limb.vertices.push(point + offset);
                limb.sites.push(Site { point: site.point + offset, palmar: site.palmar.min(0.2), ..site });
            }
        }
        // The arm's first ring is the rim itself, so that no seam shows.
        let joined = |vertex: u16| self.rim.get(usize::from(vertex) - first).copied().unwrap_or(vertex);
        limb.faces.extend(tube_faces(first, RINGS.len(), rim.len()).map(|face| face.map(joined)));
        let normals = limb.normals();
        for ((vertex, normal), site) in limb.vertices.iter_mut().zip(normals).zip(&limb.sites) {
            let folds = if site.point.x > 0.0 { (site.point.x * 190.0 + site.point.y * 70.0).sin() } else { 0.0 };
            *vertex += normal * attire.thickness_m(site) * (1.0 + 0.3 * folds);
            if site.point.x > -0.014 {
                *vertex = arm.bent(*vertex, site.point.x);
            }
        }
        limb
    }
}

fn site(mesh: &HandMesh, vertex: usize, normal: &Vector3<f32>) -> Site {
    let point = mesh.vertices[vertex];
    let joints = mesh.joints.map(|joint| joint.cast::<f32>());
    let thumb_along = (joints[joint::THUMB_TIP] - joints[2]).normalize();
    let thumb_pad = thumb_along.cross(&(joints[joint::LITTLE_KNUCKLE] - joints[2])).cross(&thumb_along).normalize();
    let mut site = Site { point, ..Site::default() };
    for &(bone, weight) in &mesh.influences[vertex] {
        let pivot = BONE_JOINTS[usize::from(bone)];
        let segment =
            if pivot == joint::WRIST { joints[joint::MIDDLE_KNUCKLE] } else { joints[pivot + 1] } - joints[pivot];
        let share = (point - joints[pivot]).dot(&segment) / segment.norm_squared();
        let along = if pivot == joint::WRIST { 2.0 * (share - 1.0) } else { ((pivot - 1) % 4) as f32 + share };
        let pad = if (2..joint::THUMB_TIP).contains(&pivot) { thumb_pad } else { -Vector3::y() };
        site.joints_along += weight * along;
        site.palmar += weight * normal.dot(&pad);
    }
    site
}
