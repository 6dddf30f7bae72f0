//! A tile of the detector's: part of a room, with up to three hands in it.

use hands::joints::{centre, size};
use hands::nets::PalmDetector;
use hands::window::Window;
use nalgebra::{Point3, Vector3};
use shared::hand::{Side, joint};
use shared::rig::Camera;

use super::{Actor, Studio, encoded, pinhole};
use crate::attire::Attire;
use crate::clutter;
use crate::dice::Dice;
use crate::render::{Canvas, Lighting};
use crate::sensor::{self, Border};

const MAX_HANDS: usize = 3;
const LABELS_A_HAND: usize = 10;

/// Labels, for each hand: how much of it shows, about 0 to 1; then, in pixels from the tile's corner, the middle of
/// its palm, the middle and the side of the window that frames it, its wrist and its middle knuckle.
pub fn tile(studio: &Studio, dice: &mut Dice) -> Vec<u8> {
    let half_width = PalmDetector::HALF_WIDTH * dice.between(0.7, 1.1);
    let sensor_px = if dice.chance(0.3) { dice.between(110.0, 192.0) as usize / 2 * 2 } else { PalmDetector::SIDE_PX };
    let camera = pinhole(Default::default(), half_width, PalmDetector::SIDE_PX);
    let mut attire = Attire::any(dice.chance(0.35), dice);
    let mut actors: Vec<Actor> = Vec::new();
    for index in 0..[0, 1, 1, 2, 2, 2, 2, 3][dice.below(8)] {
        let sight = Vector3::new(dice.between(-0.9, 0.9) * half_width, dice.between(-0.9, 0.9) * half_width, 1.0);
        let place = match actors.first().filter(|_| dice.chance(0.35)) {
            Some(first) => centre(&first.joints) + dice.direction() * dice.between(0.07, 0.18),
            None => Point3::from(sight.normalize() * dice.spanning(0.25, 0.95)),
        };
        if index == 2 {
            attire = Attire::any(false, dice);
        }
        let side = Side::BOTH[dice.below(2)];
        actors.push(Actor::any(&studio.anatomy, side, &attire, dice).placed(side, place, dice));
    }
    let range_m = actors.iter().map(|actor| centre(&actor.joints).z).fold(0.4, f64::max);
    let mut surfaces = clutter::room(range_m, half_width, dice);
    for _ in 0..dice.below(3) {
        let place = Point3::new(dice.normal(0.5 * half_width), dice.normal(0.5 * half_width), 1.0) * (range_m + 0.1);
        surfaces.extend(clutter::bunch(place, dice.spanning(0.7, 2.0), dice));
    }
    let border = if dice.chance(0.25) { Border::any(dice) } else { Border::NONE };
    let mut canvas = Canvas::new(&camera);
    let things = actors.iter().flat_map(|actor| &actor.things);
    actors.iter().map(|actor| &actor.limb).chain(things).chain(&surfaces).for_each(|surface| canvas.draw(surface));

    let mut labels: Vec<f64> =
        (0..).zip(&actors).flat_map(|(index, actor)| labels(actor, index, &canvas, &camera, &border)).collect();
    labels.resize(MAX_HANDS * LABELS_A_HAND, 0.0);
    let light = canvas.shade(&Lighting::any(dice), Point3::new(0.0, 0.0, range_m as f32), 0.6, &studio.textures);
    encoded(&sensor::record(&light, &border, sensor_px, PalmDetector::SIDE_PX, dice), &labels)
}

fn labels(actor: &Actor, surface: u16, canvas: &Canvas, camera: &Camera, border: &Border) -> [f64; LABELS_A_HAND] {
    let shows = |(pixel, fragment): &(usize, &crate::render::Fragment)| {
        fragment.surface == surface
            && border.passes(*pixel, PalmDetector::SIDE_PX) > 0.3
            && canvas.site(fragment).is_some_and(|site| site.point.x < 0.0)
    };
    let shown_px = canvas.fragments().iter().enumerate().filter(shows).count() as f64;
    let joints = &actor.joints;
    let size_px = size(joints) / centre(joints).z * camera.lens.px_per_rad();
    let window = Window::framing(0, joints, size(joints));
    let pixel = |point: Point3<f64>| camera.project(&point).unwrap_or_default().coords.add_scalar(0.5);
    let wrist = pixel(joints[joint::WRIST]);
    let knuckle = pixel(joints[joint::MIDDLE_KNUCKLE]);
    let palm = wrist.lerp(&knuckle, 0.6);
    let middle = pixel((window.camera_from_window * Vector3::z()).into());
    let side_px = 2.0 * window.half_width * camera.lens.px_per_rad();
    let shown = shown_px / (0.2 * size_px * size_px);
    [shown, palm.x, palm.y, middle.x, middle.y, side_px, wrist.x, wrist.y, knuckle.x, knuckle.y]
}
