//! A depth buffer of the posed mesh from one viewpoint, to tell which of its vertices show.

use nalgebra::{Point3, Rotation3, Vector2, Vector3};
use vision::raster;

/// Cells across, and their size at the hand: enough for a large open one.
const CELLS: usize = 112;
const CELL_M: f32 = 0.0022;
/// A vertex this far behind the nearest surface is still on it, given the size of a cell.
const ON_SURFACE_M: f32 = 0.008;

pub struct Drawn {
    view_from_world: Rotation3<f32>,
    /// For each vertex, its cell and its depth.
    points: Vec<Vector3<f32>>,
    /// Whether a vertex belongs to a face that shows its outside, and to one that is turned away.
    facing: Vec<[bool; 2]>,
    depths: Vec<f32>,
}

impl Drawn {
    pub fn new(vertices: &[Point3<f32>], faces: &[[u16; 3]], origin: &Point3<f32>, middle: &Point3<f32>) -> Self {
        let sight = middle - origin;
        let view_from_world = Rotation3::face_towards(&sight, &Vector3::ith(sight.iamin(), 1.0)).inverse();
        let focal = sight.norm() / CELL_M;
        let project = |vertex: &Point3<f32>| {
            let seen = view_from_world * (vertex - origin);
            (seen.xy() * focal / seen.z.max(0.02)).add_scalar(CELLS as f32 / 2.0).push(seen.z)
        };
        let points: Vec<Vector3<f32>> = vertices.iter().map(project).collect();
        let mut facing = vec![[false; 2]; vertices.len()];
        let mut depths = vec![f32::INFINITY; CELLS * CELLS];
        for face in faces {
            let corners = [points[usize::from(face[0])], points[usize::from(face[1])], points[usize::from(face[2])]];
            let shows = raster::faces_us(&corners);
            face.iter().for_each(|&vertex| facing[usize::from(vertex)][usize::from(!shows)] = true);
            if shows {
                let corner_depths = Vector3::from(corners.map(|corner| corner.z));
                raster::cover(&corners, CELLS, |cell, shares| {
                    depths[cell] = depths[cell].min(shares.dot(&corner_depths))
                });
            }
        }
        Self { view_from_world, points, facing, depths }
    }

    /// Infinite where the mesh is not.
    fn depth_at(&self, cell: Vector2<f32>) -> f32 {
        let [x, y] = [cell.x, cell.y].map(|along| ((along + 0.5) as usize).min(CELLS - 1));
        self.depths[y * CELLS + x]
    }

    pub fn shows(&self, vertex: usize) -> bool {
        let point = self.points[vertex];
        self.facing[vertex][0] && point.z < self.depth_at(point.xy()) + ON_SURFACE_M
    }

    /// Whether the mesh turns out of sight at a vertex, with no more of itself beyond.
    pub fn is_on_outline(&self, vertex: usize, normal: &Vector3<f32>) -> bool {
        const BEYOND_CELLS: f32 = 1.3;
        let beyond = || self.points[vertex].xy() + (self.view_from_world * normal).xy() * BEYOND_CELLS;
        self.facing[vertex] == [true; 2] && self.depth_at(beyond()).is_infinite()
    }
}
