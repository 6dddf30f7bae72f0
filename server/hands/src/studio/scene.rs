//! A small renderer for hands with forearms.

use nalgebra::{Matrix3, Point3, Vector3};
use shared::hand::{HandMesh, HandPose};
use shared::rig::Camera;
use vision::image::Image;
use vision::raster;

const FOREARM_M: f32 = 0.25;

/// Triangles in the head's frame.
#[derive(Default)]
pub struct Scene {
    points: Vec<Point3<f32>>,
    colours: Vec<Vector3<f32>>,
    faces: Vec<[usize; 3]>,
}

impl Scene {
    /// Adds a hand with a forearm along `to_elbow`. The pose is in the head's frame.
    pub fn add_hand(
        &mut self,
        mesh: &HandMesh,
        pose: &HandPose,
        to_elbow: Vector3<f32>,
        skin: Vector3<f32>,
        light: Vector3<f32>,
    ) {
        let (first, vertices) = (self.points.len(), mesh.posed_vertices(pose));
        let shade = |(vertex, normal): (&Point3<f32>, Vector3<f32>)| {
            let mottle = (vertex.x * 610.0).sin() * (vertex.y * 530.0 + vertex.z * 470.0).sin();
            skin * (0.6 + 0.4 * normal.dot(&light).max(-0.3)) * (1.0 + 0.04 * mottle)
        };
        self.colours.extend(mesh.vertices.iter().zip(mesh.normals(&vertices)).map(shade));
        self.points.extend(vertices);
        let faces = mesh.faces.iter().map(|face| face.map(usize::from));
        self.faces.extend(faces.clone().map(|face| face.map(|vertex| first + vertex)));

        // The forearm is the cut through the wrist, drawn out.
        let backwards = -mesh.joints[shared::hand::joint::MIDDLE_KNUCKLE].x.signum() as f32;
        let cut = mesh.vertices.iter().map(|vertex| vertex.x * backwards).fold(0.0, f32::max) - 0.002;
        let on_cut = |vertex: usize| mesh.vertices[vertex].x * backwards > cut;
        let wrist = pose.world_from_wrist.translation.vector.cast();
        for [a, b, _] in faces
            .flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]])
            .filter(|face| face.map(on_cut) == [true, true, false])
        {
            let far = self.points.len();
            for near in [first + a, first + b] {
                self.points.push(self.points[near] + (self.points[near].coords - wrist) * 0.5 + to_elbow * FOREARM_M);
                self.colours.push(self.colours[near]);
            }
            self.faces.extend([[first + b, first + a, far], [first + b, far, far + 1]]);
        }
    }

    /// In front of a distant, blotchy backdrop of about this colour.
    pub fn picture(&self, camera: &Camera, backdrop: Vector3<f32>) -> Image {
        // Drawn at twice the size, for smooth edges.
        let fine = camera.resized(camera.size_px.map(|side| 2 * side));
        let side = fine.size_px[0].max(fine.size_px[1]) as usize;
        let project = |point: &Point3<f32>| {
            Some(fine.project(&point.cast())?.coords.push((point.cast() - fine.centre()).norm()).cast())
        };
        let projected: Vec<Option<Vector3<f32>>> = self.points.iter().map(project).collect();
        let mut nearest = vec![(f32::INFINITY, Vector3::zeros()); side * side];
        for face in &self.faces {
            let [Some(a), Some(b), Some(c)] = face.map(|point| projected[point]) else { continue };
            let colours = Matrix3::from_columns(&face.map(|point| self.colours[point]));
            raster::cover(&[a, b, c], side, |pixel, shares| {
                let range = shares.dot(&Vector3::new(a.z, b.z, c.z));
                if range < nearest[pixel].0 {
                    nearest[pixel] = (range, colours * shares);
                }
            });
        }
        Image::from_rgb(camera.size_px[0] as usize, camera.size_px[1] as usize, |x, y| {
            let behind = backdrop
                * (1.0 + 0.2 * (x as f32 * 0.11 + (y as f32 * 0.07).sin() * 3.0).sin() * (y as f32 * 0.09).cos());
            let four = [0, 1, side, side + 1].map(|step| nearest[2 * (y * side + x) + step]);
            (four.iter().map(|&(range, colour)| if range.is_finite() { colour } else { behind }).sum::<Vector3<f32>>()
                / 4.0)
                .into()
        })
    }
}
