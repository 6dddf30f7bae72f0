//! A window on a right hand, or on something that might be taken for one.

use std::iter::repeat_n;

use hands::joints::{centre, size};
use hands::nets::{Class, MASK_SIDE};
use hands::window::Window;
use nalgebra::{Point3, Vector3};
use shared::hand::{JOINT_PARENTS, JOINTS, Joints, Side, joint};
use shared::pose::{self, Pose};
use shared::rig::Camera;

use super::{Actor, Studio, encoded, pinhole};
use crate::attire::Attire;
use crate::clutter;
use crate::dice::Dice;
use crate::grasp::flesh;
use crate::render::{Canvas, Lighting};
use crate::sensor::{self, Border};

/// With less of it in sight, a hand is absent; with the second share or more, it is present.
const PRESENT_SHARES: [f64; 2] = [0.06, 0.18];
/// The labels of a hand that is not there.
const ABSENT: usize = 1 + 4 * JOINTS + 3;

/// What the window is on.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Right,
    Left,
    Empty,
    Arm,
}

/// Labels: whether a left hand is framed; whether a right one is; for each of its joints x and y from the window's
/// corner and depth behind their mean, all in pixels, and whether it shows; the forearm's direction. Then a mask of
/// [`Class`].
///
/// With `impostors`, more of the windows hold no right hand, and those look more like one.
pub fn crop(studio: &Studio, impostors: bool, dice: &mut Dice) -> Vec<u8> {
    let percents = if impostors { [12, 14, 7] } else { [7, 12, 4] };
    let kinds =
        [Kind::Left, Kind::Empty, Kind::Arm].into_iter().zip(percents).flat_map(|(kind, count)| repeat_n(kind, count));
    let kind = kinds.into_iter().nth(dice.below(100)).unwrap_or(Kind::Right);
    let side = if kind == Kind::Left { Side::Left } else { Side::Right };
    let attire = Attire::any(dice.chance(0.27), dice);
    let range_m = dice.spanning(0.22, 0.85);
    let actor = Actor::any(&studio.anatomy, side, &attire, dice).placed(side, Point3::new(0.0, 0.0, range_m), dice);
    let is_empty = kind == Kind::Empty;
    let is_on_arm = kind == Kind::Arm;
    let mut expected = foreseen(&actor.joints, dice);
    if is_on_arm {
        let astray = (actor.forearm + dice.vector(0.3)).xy().normalize().push(0.0) * dice.between(0.19, 0.35);
        expected = expected.map(|joint| joint + astray);
    }
    let window = Window::framing(0, &expected, size(&actor.joints) * dice.normal(0.06).exp());
    let window_from_camera = Pose::from_parts(Default::default(), window.camera_from_window.inverse());
    let actor = actor.moved(&window_from_camera);
    let middle = Point3::new(0.0, 0.0, range_m);

    let mut surfaces = clutter::room(range_m, window.half_width, dice);
    if dice.chance(if is_empty { 0.5 } else { 0.1 }) {
        surfaces.push(clutter::obstacle(middle, dice));
    }
    if is_empty && dice.chance(0.4) {
        surfaces.extend(clutter::bunch(middle, 1.0, dice));
    }
    if is_empty && impostors && dice.chance(0.6) {
        surfaces.extend(clutter::junction(middle, dice));
    }
    let partner = (kind == Kind::Right && dice.chance(0.3)).then(|| partner(studio, &actor, &attire, dice));

    let sensor_px = if dice.chance(0.8) { dice.between(44.0, 150.0) as usize / 2 * 2 } else { Window::LANDMARKS_PX };
    let camera =
        pinhole(Default::default(), window.half_width, if sensor_px < 150 { 2 * MASK_SIDE } else { 3 * MASK_SIDE });
    let border = if dice.chance(if impostors && (is_empty || is_on_arm) { 0.35 } else { 0.18 }) {
        Border::any(dice)
    } else {
        Border::NONE
    };
    let mut canvas = Canvas::new(&camera);
    if !is_empty {
        canvas.draw(&actor.limb);
    }
    let unhidden = classes(&canvas, &Border::NONE, None);
    let partners = partner.iter().flat_map(|(_, partner)| std::iter::once(&partner.limb).chain(&partner.things));
    partners.chain(&actor.things).chain(&surfaces).for_each(|surface| canvas.draw(surface));
    let classes = if is_empty { unhidden } else { classes(&canvas, &border, Some(&unhidden)) };

    let count = |wanted: Class| classes.iter().filter(|&&class| class == wanted).count() as f64;
    let hand_area_px = 0.2 * (size(&actor.joints) / range_m * camera.lens.px_per_rad()).powi(2);
    let shown = count(Class::Hand) / hand_area_px;
    let present =
        ((shown - PRESENT_SHARES[0]) / (PRESENT_SHARES[1] - PRESENT_SHARES[0])).clamp(0.0, 1.0) * f64::from(!is_on_arm);
    let is_framed = |joints: &Joints| (centre(joints) - middle).xy().norm() < 0.5 * window.half_width * range_m;
    let partner_framed =
        partner.as_ref().is_some_and(|(side, partner)| *side == Side::Left && is_framed(&partner.joints));
    let mut labels = vec![if side == Side::Left { present } else { f64::from(partner_framed) }];
    if side == Side::Right && present > 0.0 {
        labels.push(present);
        labels.extend(joint_labels(&actor.joints, &canvas, &camera, &classes));
        labels.extend(&actor.forearm);
    }
    labels.resize(1 + ABSENT, 0.0);

    let light = canvas.shade(&Lighting::any(dice), middle.cast(), 0.2, &studio.textures);
    let picture = sensor::record(&light, &border, sensor_px, Window::LANDMARKS_PX, dice);
    [encoded(&picture, &labels), mask(&classes)].concat()
}

/// Where a tracker, or now and then a detector, would expect these joints.
fn foreseen(joints: &Joints, dice: &mut Dice) -> Joints {
    let doubt = if dice.chance(0.8) { dice.between(0.3, 1.0) } else { dice.between(1.0, 2.8) };
    let middle = centre(joints);
    let turn = dice.tilt(0.13 * doubt) * pose::exp(&(Vector3::z() * dice.normal(0.1 * doubt * doubt)));
    let shift = dice.vector(0.011 * doubt);
    let zoom = dice.normal(0.08 * doubt).exp();
    joints.map(|joint| middle + turn * (joint - middle) * zoom + shift)
}

/// Another hand beside, under or over `actor`: mostly the wearer's left.
fn partner(studio: &Studio, actor: &Actor, attire: &Attire, dice: &mut Dice) -> (Side, Actor) {
    let own = dice.chance(0.88);
    let side = if own { Side::Left } else { Side::Right };
    let attire = if own { attire.clone() } else { Attire::any(false, dice) };
    let middle = centre(&actor.joints);
    let partner = Actor::any(&studio.anatomy, side, &attire, dice).placed(side, middle, dice);
    // Both arms come from one body.
    let bearing = |forearm: &Vector3<f64>| forearm.y.atan2(forearm.x);
    let roll = bearing(&actor.forearm) - bearing(&partner.forearm)
        + if own { 0.8 + dice.normal(0.8) } else { dice.normal(9.0) };
    let partner = partner.moved(&Pose::rotation_wrt_point(pose::exp(&(Vector3::z() * roll)), middle));
    let away = if own { dice.direction() } else { dice.direction().xy().normalize().push(0.0) };
    let touches = |gap_m: &f64| {
        let near = |(_, own, radius_m): (usize, Point3<f64>, f64)| {
            partner.joints.iter().any(|joint| (joint + away * *gap_m - own).norm() < radius_m + 0.008)
        };
        flesh(&actor.joints).any(near)
    };
    let first_m = if own { dice.between(0.0, 0.35).powi(2) } else { 0.11 };
    let gap_m = (0..30).map(|step| first_m + 0.008 * f64::from(step)).find(|gap_m| !touches(gap_m)).unwrap_or(0.25);
    (side, partner.moved(&Pose::from(away * gap_m)))
}

/// Of each pixel, where the limb is the first surface. `unhidden` is the same before the others were drawn.
fn classes(canvas: &Canvas, border: &Border, unhidden: Option<&[Class]>) -> Vec<Class> {
    let side = canvas.fragments().len().isqrt();
    let class = |(pixel, fragment): (usize, &crate::render::Fragment)| {
        let own = canvas.site(fragment).filter(|_| fragment.surface == 0);
        match own {
            _ if border.passes(pixel, side) < 0.3 => Class::Covered,
            Some(site) if site.point.x < 0.0 => Class::Hand,
            Some(_) => Class::Covered,
            None if unhidden.is_some_and(|unhidden| unhidden[pixel] != Class::Clear) => Class::Covered,
            None => Class::Clear,
        }
    };
    canvas.fragments().iter().enumerate().map(class).collect()
}

fn joint_labels(joints: &Joints, canvas: &Canvas, camera: &Camera, classes: &[Class]) -> Vec<f64> {
    let side = camera.size_px[0] as usize;
    let to_window = Window::LANDMARKS_PX as f64 / side as f64;
    let range_m = joints.iter().map(|joint| joint.coords.norm()).sum::<f64>() / JOINTS as f64;
    let labels = |(joint, point): (usize, &Point3<f64>)| {
        let pixel = camera.project(point).unwrap_or_default();
        let flesh_m = if joint <= 2 || JOINT_PARENTS[joint] == joint::WRIST { 0.032 } else { 0.017 };
        let at = (pixel.y + 0.5) as usize * side + (pixel.x + 0.5) as usize;
        let shows = camera.contains(&pixel, 0.0) && {
            let fragment = canvas.fragments()[at];
            let own = classes[at] == Class::Hand || joint == joint::WRIST && fragment.surface == 0;
            own && f64::from(fragment.range_m) > point.coords.norm() - flesh_m
        };
        let depth_px = (point.coords.norm() / range_m - 1.0) * camera.lens.px_per_rad();
        [(pixel.x + 0.5) * to_window, (pixel.y + 0.5) * to_window, depth_px * to_window, f64::from(shows)]
    };
    joints.iter().enumerate().flat_map(labels).collect()
}

/// The shares of each cell that are hand, and then that are covered, as codes.
fn mask(classes: &[Class]) -> Vec<u8> {
    let side = classes.len().isqrt();
    let step = side / MASK_SIDE;
    let mut counts = vec![0; 2 * MASK_SIDE * MASK_SIDE];
    for (pixel, &class) in classes.iter().enumerate().filter(|(_, class)| **class != Class::Clear) {
        let plane = usize::from(class == Class::Covered);
        counts[(plane * MASK_SIDE + pixel / side / step) * MASK_SIDE + pixel % side / step] += 1;
    }
    counts.into_iter().map(|count: usize| (255 * count / (step * step)) as u8).collect()
}
