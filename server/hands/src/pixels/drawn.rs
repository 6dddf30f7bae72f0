//! The posed mesh as one window would see it.

use nalgebra::{Matrix3, Matrix3x4, Point3, Vector2, Vector3};
use shared::pose::Pose;
use vision::raster;

use crate::window::Window;

/// The depth buffer has this many cells across, whatever the window's size: about 2 mm each.
const CELLS: usize = 112;
/// A vertex this far behind the nearest surface is still on it, given the size of a cell.
const ON_SURFACE_M: f32 = 0.008;

pub struct Drawn {
    pub world_from_window: Pose,
    pub focal_px: f32,
    /// From the world to a pixel times its depth, and that depth.
    projection: Matrix3x4<f32>,
    /// For each vertex, its pixel and its depth.
    pub points: Vec<Vector3<f32>>,
    /// Whether a vertex belongs to a face that shows its outside, and to one that is turned away.
    pub facing: Vec<[bool; 2]>,
    depths: Vec<f32>,
    cells_per_px: f32,
}

impl Drawn {
    pub fn new(vertices: &[Point3<f32>], faces: &[[u16; 3]], window: &Window, world_from_window: Pose) -> Self {
        let (focal_px, middle) = (window.focal_px() as f32, (window.side_px - 1) as f32 / 2.0);
        let pinhole = Matrix3::new(focal_px, 0.0, middle, 0.0, focal_px, middle, 0.0, 0.0, 1.0);
        let projection = pinhole * world_from_window.inverse().cast::<f32>().to_matrix().remove_row(3);
        let points: Vec<Vector3<f32>> = vertices.iter().map(|vertex| project(&projection, vertex)).collect();
        let cells_per_px = CELLS as f32 / window.side_px as f32;
        let (mut facing, mut depths) = (vec![[false; 2]; vertices.len()], vec![f32::INFINITY; CELLS * CELLS]);
        for face in faces {
            let corners = [points[usize::from(face[0])], points[usize::from(face[1])], points[usize::from(face[2])]];
            let shows = raster::faces_us(&corners);
            face.iter().for_each(|&vertex| facing[usize::from(vertex)][usize::from(!shows)] = true);
            if shows {
                let corner_depths = Vector3::from(corners.map(|corner| corner.z));
                raster::cover(&corners.map(|corner| corner * cells_per_px), CELLS, |cell, shares| {
                    depths[cell] = depths[cell].min(shares.dot(&corner_depths));
                });
            }
        }
        Self { world_from_window, focal_px, projection, points, facing, depths, cells_per_px }
    }

    /// The pixel and the depth of a point in the world.
    pub fn project(&self, point: &Point3<f32>) -> Vector3<f32> {
        project(&self.projection, point)
    }

    pub fn px_per_m(&self) -> f32 {
        self.focal_px / self.points[0].z
    }

    /// The depth of the nearest surface; infinite where the mesh is not.
    #[inline]
    pub fn depth_at(&self, pixel: Vector2<f32>) -> f32 {
        let [x, y] = [pixel.x, pixel.y].map(|along| ((along * self.cells_per_px + 0.5) as usize).min(CELLS - 1));
        self.depths[y * CELLS + x]
    }

    pub fn shows(&self, vertex: usize) -> bool {
        let point = self.points[vertex];
        self.facing[vertex][0] && point.z < self.depth_at(point.xy()) + ON_SURFACE_M
    }
}

#[inline]
fn project(projection: &Matrix3x4<f32>, point: &Point3<f32>) -> Vector3<f32> {
    let scaled = projection * point.to_homogeneous();
    (scaled.xy() / scaled.z.max(0.02)).push(scaled.z)
}
