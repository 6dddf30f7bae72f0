//! Simple solids, which hands close on and rooms are littered with.

use nalgebra::{Point3, Vector2, Vector3};
use shared::pose::Pose;

use crate::attire::Site;
use crate::dice::Dice;
use crate::material::Material;
use crate::surface::{Paint, Surface, tube_faces};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Box,
    /// Along z.
    Cylinder,
    Ellipsoid,
    /// A cylinder that is open at +z, as a cup or a bowl is.
    Vessel,
}

impl Form {
    pub fn any(dice: &mut Dice) -> Self {
        [Self::Box, Self::Box, Self::Cylinder, Self::Ellipsoid, Self::Vessel][dice.below(5)]
    }

    /// Radius and height of each ring. Close rings make an edge sharp.
    fn profile(self) -> Vec<[f64; 2]> {
        let wall = [[0.0, -1.0], [0.94, -1.0], [1.0, -0.98], [1.0, -0.92], [1.0, 0.92], [1.0, 0.98]];
        match self {
            Self::Box | Self::Cylinder => [&wall[..], &[[0.94, 1.0], [0.0, 1.0]]].concat(),
            Self::Vessel => [&wall[..], &[[0.9, 1.0], [0.88, 0.9], [0.8, -0.8], [0.0, -0.85]]].concat(),
            Self::Ellipsoid => (0..=8)
                .map(|ring| (f64::from(ring) * std::f64::consts::PI / 8.0).sin_cos())
                .map(|(r, z)| [r, -z])
                .collect(),
        }
    }

    fn section(self, index: usize) -> Vector2<f64> {
        if self == Self::Box {
            let [x, y] = [[1.0, -0.98], [1.0, -0.9], [1.0, 0.9], [1.0, 0.98]][index % 4];
            return Vector2::from([[x, y], [-y, x], [-x, -y], [y, -x]][index / 4]);
        }
        let (sine, cosine) = (index as f64 * std::f64::consts::TAU / AROUND as f64).sin_cos();
        Vector2::new(cosine, sine)
    }
}

const AROUND: usize = 16;

#[derive(Clone, Copy)]
pub struct Solid {
    pub form: Form,
    pub half_size_m: Vector3<f64>,
    pub scene_from_solid: Pose,
}

impl Solid {
    /// About the distance from `point` to the solid; negative inside it.
    pub fn distance_m(&self, point: &Point3<f64>) -> f64 {
        let own = self.scene_from_solid.inverse_transform_point(point).coords;
        let scaled = own.component_div(&self.half_size_m);
        let beyond = own.abs() - self.half_size_m;
        let past = match self.form {
            Form::Box => beyond,
            Form::Ellipsoid => return own.norm() * (1.0 - 1.0 / scaled.norm().max(1e-6)),
            Form::Cylinder | Form::Vessel => {
                Vector3::new(own.xy().norm() * (1.0 - 1.0 / scaled.xy().norm().max(1e-6)), beyond.z, -1.0)
            }
        };
        past.sup(&Vector3::zeros()).norm() + past.max().min(0.0)
    }

    pub fn surface(&self, material: Material) -> Surface {
        let profile = self.form.profile();
        let ring = |&[radius, height]: &[f64; 2]| {
            (0..AROUND).map(move |index| (self.form.section(index) * radius).push(height))
        };
        let vertices: Vec<Point3<f32>> =
            profile.iter().flat_map(ring).map(|unit| unit.component_mul(&self.half_size_m).cast().into()).collect();
        let surface = Surface {
            sites: vertices.iter().map(|&point| Site { point, ..Site::default() }).collect(),
            vertices,
            faces: tube_faces(0, profile.len(), AROUND).collect(),
            paint: Paint::Thing(material),
        };
        surface.moved(&self.scene_from_solid)
    }
}

/// A square that faces −z, in cells so that a wide lens can bend it.
pub fn sheet(half_side_m: f32, material: Material) -> Surface {
    const ACROSS: u16 = 11;
    let along = |index: u16| (f32::from(index) / f32::from(ACROSS - 1) * 2.0 - 1.0) * half_side_m;
    let vertices: Vec<Point3<f32>> =
        (0..ACROSS * ACROSS).map(|index| Point3::new(along(index % ACROSS), along(index / ACROSS), 0.0)).collect();
    let cells = (0..ACROSS * (ACROSS - 1)).filter(|corner| corner % ACROSS < ACROSS - 1);
    Surface {
        sites: vertices.iter().map(|&point| Site { point, ..Site::default() }).collect(),
        vertices,
        faces: cells.flat_map(|at| [[at, at + ACROSS, at + 1], [at + 1, at + ACROSS, at + ACROSS + 1]]).collect(),
        paint: Paint::Thing(material),
    }
}
