//! Training examples, as the bytes that `models/training/examples.py` reads: the network's input as planes of codes,
//! then its labels.

mod crop;
mod tile;

use hands::model::PoseParameters;
use nalgebra::{Point3, Vector3};
use shared::hand::{Joints, Side};
use shared::lens::{Lens, LensModel};
use shared::pose::{Pose, Rotation};
use shared::rig::Camera;
use vision::image::Image;

pub use self::crop::crop;
pub use self::tile::tile;
use crate::attire::Attire;
use crate::dice::Dice;
use crate::grasp::Grasper;
use crate::limb::{Anatomy, Arm};
use crate::material::Material;
use crate::solid::{Form, Solid};
use crate::surface::Surface;
use crate::textures::Textures;

pub struct Studio<'a> {
    pub anatomy: Anatomy<'a>,
    pub textures: Textures,
}

/// A hand, its arm, and what it holds or wears.
struct Actor {
    limb: Surface,
    things: Vec<Surface>,
    joints: Joints,
    forearm: Vector3<f64>,
}

impl Actor {
    /// In the frame of its wrist.
    fn any(anatomy: &Anatomy, side: Side, attire: &Attire, dice: &mut Dice) -> Self {
        let mesh = anatomy.any_mesh(dice);
        let grasper = Grasper { hand: &anatomy.hand, mesh: &mesh };
        let mut grasp = grasper.any(dice);
        // A watch, or a sensor on the back of a glove.
        if dice.chance(if attire.is_gloved() { 0.25 } else { 0.04 }) {
            let place = Vector3::new(dice.between(-0.06, 0.03), dice.between(0.02, 0.03), dice.normal(0.008));
            grasp.held.push(Solid {
                form: Form::any(dice),
                half_size_m: Vector3::new(
                    dice.between(0.01, 0.03),
                    dice.between(0.005, 0.014),
                    dice.between(0.01, 0.025),
                ),
                scene_from_solid: Pose::from(place),
            });
        }
        let arm = Arm::any(dice);
        let pose = anatomy.hand.pose(&PoseParameters { angles: grasp.angles, ..Default::default() });
        let right = Self {
            limb: anatomy.limb(&mesh, &pose, &arm, attire),
            things: grasp.held.iter().map(|solid| solid.surface(Material::any(0.55, dice))).collect(),
            joints: grasper.joints(&grasp.angles),
            forearm: arm.forearm(),
        };
        if side == Side::Right { right } else { right.mirrored() }
    }

    fn mirrored(self) -> Self {
        let mirror = |vector: Vector3<f64>| Vector3::new(-vector.x, vector.y, vector.z);
        Self {
            limb: self.limb.mirrored(),
            things: self.things.into_iter().map(Surface::mirrored).collect(),
            joints: self.joints.map(|joint| mirror(joint.coords).into()),
            forearm: mirror(self.forearm),
        }
    }

    fn moved(self, new_from_old: &Pose) -> Self {
        Self {
            limb: self.limb.moved(new_from_old),
            things: self.things.into_iter().map(|thing| thing.moved(new_from_old)).collect(),
            joints: self.joints.map(|joint| new_from_old * joint),
            forearm: new_from_old * self.forearm,
        }
    }

    /// Turned as a camera at the origin usually sees a hand of `side`, with its middle at `place`.
    fn placed(self, side: Side, place: Point3<f64>, dice: &mut Dice) -> Self {
        // The wearer's eyes are toward the elbow, and on the side of the thumb.
        let worn = Vector3::new(if side == Side::Right { 0.8 } else { -0.8 }, 0.3, 0.6);
        let to_eye = dice.vector(1.0) + worn * f64::from(dice.chance(0.7));
        let turn = Rotation::face_towards(&place.coords, &dice.direction())
            * Rotation::face_towards(&-to_eye, &Vector3::y()).inverse();
        let middle = turn * hands::joints::centre(&self.joints);
        self.moved(&Pose::from_parts((place - middle).into(), turn))
    }
}

/// At the origin, turned by `turn`.
pub fn pinhole(turn: Rotation, half_width: f64, side_px: usize) -> Camera {
    let lens = Lens::new([side_px as f64 / 2.0 / half_width; 2], [(side_px - 1) as f64 / 2.0; 2], LensModel::PINHOLE);
    Camera {
        name: String::new(),
        size_px: [side_px as u32; 2],
        lens,
        head_from_camera: Pose::from_parts(Default::default(), turn),
    }
}

fn encoded(picture: &Image, labels: &[f64]) -> Vec<u8> {
    let codes = hands::nets::rgb_planes(picture, false).into_iter().map(|value| (value * 255.0 + 0.5) as u8);
    codes.chain(labels.iter().flat_map(|&label| (label as f32).to_le_bytes())).collect()
}
