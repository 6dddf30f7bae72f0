//! Scenes whose truth is exact, as a whole rig sees them: for testing and measuring the hand stage.

use hands::model::{Angles, PoseParameters};
use nalgebra::{Point3, Vector3};
use shared::hand::{HandMesh, Joints, Side};
use shared::pose::{self, Pose, Rotation};
use shared::rig::Camera;
use vision::image::Image;

use crate::attire::Attire;
use crate::dice::Dice;
use crate::examples::Studio;
use crate::limb::Arm;
use crate::material::Material;
use crate::render::{Canvas, Light, Lighting};
use crate::solid::sheet;
use crate::surface::Surface;
use crate::textures::Colour;

/// A hand on a straight arm, in the head's frame: x right, y down, z ahead.
#[derive(Clone)]
pub struct Player {
    pub side: Side,
    /// Of the right hand.
    pub mesh: HandMesh,
    pub attire: Attire,
    pub wrist: Point3<f64>,
    pub elbow: Point3<f64>,
    /// About the forearm, from having the back of the hand toward the origin.
    pub roll_rad: f64,
    pub angles: Angles,
}

impl Player {
    /// The rotation is that of the hand of its own side at rest.
    pub fn head_from_wrist(&self) -> Pose {
        let along = (self.elbow - self.wrist).normalize() * if self.side == Side::Right { 1.0 } else { -1.0 };
        let thumbward = along.cross(&-self.wrist.coords).normalize();
        let rotation = Rotation::from_basis_unchecked(&[along, thumbward.cross(&along), thumbward]);
        Pose::from_parts(self.wrist.into(), rotation * pose::exp(&(Vector3::x() * self.roll_rad)))
    }

    /// As a right hand's, in the frame of its wrist.
    pub fn parameters(&self) -> PoseParameters {
        PoseParameters { angles: self.angles, ..Default::default() }
    }

    pub fn joints(&self, studio: &Studio) -> Joints {
        let flip = if self.side == Side::Right { 1.0 } else { -1.0 };
        let right = self.mesh.posed_joints(&studio.anatomy.hand.pose(&self.parameters()));
        right.map(|joint| self.head_from_wrist() * Point3::new(flip * joint.x, joint.y, joint.z))
    }

    pub fn surface(&self, studio: &Studio) -> Surface {
        let pose = studio.anatomy.hand.pose(&self.parameters());
        let right = studio.anatomy.limb(&self.mesh, &pose, &Arm::STRAIGHT, &self.attire);
        if self.side == Side::Right { right } else { right.mirrored() }.moved(&self.head_from_wrist())
    }
}

/// The surfaces before a plain wall, in an even light. The camera's picture is square.
pub fn picture(studio: &Studio, camera: &Camera, surfaces: &[Surface]) -> Image {
    let light = |direction: Vector3<f32>, strength: f32| Light {
        direction: direction.normalize(),
        colour: Colour::repeat(strength),
    };
    let lighting = Lighting {
        key: light(Vector3::new(0.3, -0.6, -0.7), 0.6),
        fill: light(Vector3::new(-0.6, 0.2, -0.5), 0.15),
        ambient: Colour::repeat(0.35),
        shadow: 0.5,
        occlusion: 0.7,
        wrap: 0.2,
    };
    let wall =
        sheet(2.0, Material::plain(Colour::new(0.1, 0.14, 0.17), &mut Dice::new(0))).moved(&Pose::from(Vector3::z()));
    let mut canvas = Canvas::new(camera);
    surfaces.iter().chain([&wall]).for_each(|surface| canvas.draw(surface));
    let light = canvas.shade(&lighting, Point3::new(0.0, 0.0, 0.4), 0.4, &studio.textures);
    let side = camera.size_px[0] as usize;
    Image::from_rgb(side, side, |x, y| light[y * side + x].map(|light| light.clamp(0.0, 1.0).sqrt()).into())
}
