//! A painted mesh.

use nalgebra::{Point3, Vector3};
use shared::pose::Pose;

use crate::attire::{Attire, Site};
use crate::material::Material;

#[derive(Clone)]
pub enum Paint {
    Thing(Material),
    Limb(Box<Attire>),
}

#[derive(Clone)]
pub struct Surface {
    pub vertices: Vec<Point3<f32>>,
    /// For each vertex. Of a thing's, only the point counts.
    pub sites: Vec<Site>,
    /// Anticlockwise seen from outside.
    pub faces: Vec<[u16; 3]>,
    pub paint: Paint,
}

impl Surface {
    pub fn moved(mut self, new_from_old: &Pose) -> Self {
        let new_from_old = new_from_old.cast::<f32>();
        self.vertices.iter_mut().for_each(|vertex| *vertex = new_from_old * *vertex);
        self
    }

    /// In x, which makes a left hand of a right one.
    pub fn mirrored(mut self) -> Self {
        self.vertices.iter_mut().for_each(|vertex| vertex.x = -vertex.x);
        self.faces.iter_mut().for_each(|face| face.swap(1, 2));
        self
    }

    pub fn normals(&self) -> Vec<Vector3<f32>> {
        shared::hand::vertex_normals(&self.vertices, &self.faces)
    }
}

/// The faces of a tube through `rings` rings of `around` vertices each, which are numbered from `first`.
pub fn tube_faces(first: usize, rings: usize, around: usize) -> impl Iterator<Item = [u16; 3]> {
    (0..(rings - 1) * around).flat_map(move |index| {
        let next = index - index % around + (index + 1) % around;
        let faces = [[index, next, index + around], [next, next + around, index + around]];
        faces.map(|face| face.map(|vertex| (first + vertex) as u16))
    })
}
