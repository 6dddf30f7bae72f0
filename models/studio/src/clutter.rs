//! What lies around and behind the hands. All is in the camera's frame.

use nalgebra::{Point3, Vector3};
use shared::pose::{Pose, Rotation};

use crate::dice::Dice;
use crate::material::{Material, any_colour};
use crate::solid::{Form, Solid, sheet};
use crate::surface::Surface;
use crate::textures::Colour;

/// A room that begins `range_m` away, for a picture whose half width is the tangent `half_width`.
pub fn room(range_m: f64, half_width: f64, dice: &mut Dice) -> Vec<Surface> {
    let near = dice.chance(0.5);
    let wall_m = range_m + if near { dice.between(0.08, 0.25) } else { dice.between(0.3, 2.5) };
    let tilt = dice.tilt(if near { 0.35 } else { 0.2 });
    let wall = sheet(
        (3.0 * wall_m * half_width) as f32,
        Material::any(0.8, dice).enlarged(wall_m * half_width * dice.spanning(6.0, 30.0)),
    );
    let mut surfaces = vec![wall.moved(&Pose::from_parts((Vector3::z() * wall_m).into(), tilt))];
    let upright = dice.rotation();
    let somewhere = |dice: &mut Dice| {
        let depth_m = dice.between(range_m + 0.08, wall_m.max(range_m + 0.1));
        Point3::new(dice.between(-1.1, 1.1) * half_width, dice.between(-1.1, 1.1) * half_width, 1.0) * depth_m
    };
    let palette = [any_colour(dice), any_colour(dice)];
    for _ in 0..(dice.between(0.0, 1.0).powi(2) * 70.0 * half_width) as usize {
        let centre = somewhere(dice);
        let size_m = dice.spanning(0.03, 0.5) * half_width * centre.z;
        let mut half_size_m = Vector3::from_fn(|_, _| size_m * dice.spanning(0.4, 1.5));
        // Rails, cables and the legs of furniture.
        if dice.chance(0.3) {
            half_size_m = half_size_m.component_mul(&Vector3::new(0.15, 0.15, 4.0));
        }
        let turn = if dice.chance(0.5) { upright } else { dice.rotation() };
        let material = if dice.chance(0.35) {
            Material::plain(palette[dice.below(2)], dice)
        } else {
            Material::any(0.5, dice).enlarged(centre.z / range_m)
        };
        let solid =
            Solid { form: Form::any(dice), half_size_m, scene_from_solid: Pose::from_parts(centre.into(), turn) };
        surfaces.push(behind(solid.surface(material), range_m + 0.03));
    }
    if dice.chance(0.2) {
        let centre = somewhere(dice);
        surfaces.extend(bunch(centre, centre.z / range_m, dice).into_iter().map(|part| behind(part, range_m + 0.03)));
    }
    surfaces
}

/// Flattened where it would come nearer than `depth_m`, so that it hides no hand.
fn behind(mut surface: Surface, depth_m: f64) -> Surface {
    let nearest_m = surface.vertices.iter().map(|vertex| vertex.z).fold(f32::INFINITY, f32::min);
    surface.vertices.iter_mut().for_each(|vertex| vertex.z += (depth_m as f32 - nearest_m).max(0.0));
    surface
}

/// Parts of one colour, bunched as fingers are: what a network takes for a hand.
pub fn bunch(centre: Point3<f64>, scale: f64, dice: &mut Dice) -> Vec<Surface> {
    let fleshy = Colour::new(0.55, 0.32, 0.24) * dice.spanning(0.2, 1.3) as f32;
    let material = Material::plain(if dice.chance(0.4) { fleshy } else { any_colour(dice) }, dice);
    let turn: Rotation = dice.rotation();
    let disorder = dice.spanning(0.1, 1.5);
    let part = |dice: &mut Dice| {
        let thickness_m = dice.spanning(0.003, 0.03);
        let solid = Solid {
            form: Form::any(dice),
            half_size_m: Vector3::new(thickness_m, thickness_m * dice.spanning(0.6, 2.0), dice.between(0.01, 0.07))
                * scale,
            scene_from_solid: Pose::from_parts((centre + dice.vector(0.03 * scale)).into(), turn * dice.tilt(disorder)),
        };
        solid.surface(if dice.chance(0.8) { material.clone() } else { Material::any(0.3, dice) })
    };
    (0..3 + dice.below(10)).map(|_| part(dice)).collect()
}

/// Struts and cables of one material that meet near `centre`, one of them from below as an arm would.
pub fn junction(centre: Point3<f64>, dice: &mut Dice) -> Vec<Surface> {
    let material = Material::any(0.2, dice);
    let strut = |index: usize, dice: &mut Dice| {
        let thickness_m = if index == 0 { dice.spanning(0.008, 0.04) } else { dice.spanning(0.001, 0.02) };
        let length_m = dice.spanning(0.03, 0.3);
        let along = if index == 0 { Vector3::y() + dice.vector(0.3) } else { dice.direction() }.normalize();
        let middle = centre + dice.vector(0.025) + along * length_m * dice.between(0.3, 1.0);
        let solid = Solid {
            form: Form::any(dice),
            half_size_m: Vector3::new(thickness_m, thickness_m * dice.spanning(0.5, 2.0), length_m),
            scene_from_solid: Pose::from_parts(middle.into(), Rotation::face_towards(&along, &dice.direction())),
        };
        behind(
            solid.surface(if dice.chance(0.7) { material.clone() } else { Material::any(0.3, dice) }),
            centre.z - 0.08,
        )
    };
    (0..1 + dice.below(7)).map(|index| strut(index, dice)).collect()
}

/// Something between the camera and a hand at `centre`.
pub fn obstacle(centre: Point3<f64>, dice: &mut Dice) -> Surface {
    let half_size_m = Vector3::new(dice.spanning(0.005, 0.1), dice.spanning(0.02, 0.12), dice.spanning(0.003, 0.03));
    let offset = Vector3::new(dice.normal(0.07), dice.normal(0.07), -dice.between(0.04, 0.1));
    let turn = shared::pose::exp(&(Vector3::z() * dice.normal(2.0))) * dice.tilt(0.3);
    let scene_from_solid = Pose::from_parts((centre + offset).into(), turn);
    Solid { form: Form::any(dice), half_size_m, scene_from_solid }.surface(Material::any(0.6, dice))
}
