//! Lines and dots that keep their width on screen.

use shared::hand::{JOINT_PARENTS, JOINTS, JointSet};
use shared::palette;

use crate::Point;
use crate::optics::Optics;
use crate::posed::PosedHand;

/// Red, green, blue and opacity, each 0 to 1.
pub type Colour = [f32; 4];

pub const OUTLINE: Colour = [0.04, 0.05, 0.07, 0.85];

pub fn colour([red, green, blue]: [u8; 3], opacity: f32) -> Colour {
    [f32::from(red) / 255.0, f32::from(green) / 255.0, f32::from(blue) / 255.0, opacity]
}

/// Each stroke is here six times over, once for each corner of its two triangles.
#[derive(Default)]
pub struct Strokes {
    /// A place, and the width in pixels.
    pub starts: Vec<[f32; 4]>,
    pub ends: Vec<[f32; 3]>,
    pub colours: Vec<Colour>,
}

impl Strokes {
    /// Between two places, with round ends; a dot if they are the same.
    pub fn line(&mut self, from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>, width_px: f32, colour: Colour) {
        let [x, y, z] = from.into();
        self.starts.extend([[x, y, z, width_px]; 6]);
        self.ends.extend([to.into(); 6]);
        self.colours.extend([colour; 6]);
    }

    /// Outlined, so that it shows on any picture. A hidden joint is hollow, and its bones are thin.
    pub fn skeleton(&mut self, hand: &PosedHand, optics: &Optics) {
        let bone = colour(palette::HANDS[hand.side as usize], if hand.bridged { 0.5 } else { 1.0 });
        let width_px = stroke_px(&hand.joints, optics);
        self.bones(&hand.joints, hand.hidden, optics, 1.6 * width_px, OUTLINE);
        self.bones(&hand.joints, hand.hidden, optics, width_px, bone);
        let hollow = [(3.0, OUTLINE), (2.4, bone), (1.4, OUTLINE)];
        let solid = [(2.6, OUTLINE), (2.0, joint_colour(bone))];
        for (joints, discs) in [(hand.hidden, &hollow[..]), (hand.hidden.complement(), &solid[..])] {
            for &(widths, fill) in discs {
                let places = joints.iter().filter_map(|joint| optics.place(&hand.joints[joint]));
                places.for_each(|at| self.line(at, at, widths * width_px, fill));
            }
        }
    }

    /// Thin and grey, so that nobody takes it for the wearer's.
    pub fn ignored_hand(&mut self, joints: &[Point; JOINTS], optics: &Optics) {
        let width_px = 0.7 * stroke_px(joints, optics);
        self.bones(joints, JointSet::default(), optics, 1.8 * width_px, [0.04, 0.05, 0.07, 0.5]);
        self.bones(joints, JointSet::default(), optics, width_px, [0.78, 0.8, 0.83, 1.0]);
    }

    fn bones(&mut self, joints: &[Point; JOINTS], hidden: JointSet, optics: &Optics, width_px: f32, colour: Colour) {
        let places = joints.map(|joint| optics.place(&joint));
        for (joint, parent) in JOINT_PARENTS.into_iter().enumerate().skip(1) {
            let Some((from, to)) = places[parent].zip(places[joint]) else { continue };
            let is_hidden = hidden.contains(joint) || hidden.contains(parent);
            self.line(from, to, if is_hidden { 0.45 * width_px } else { width_px }, colour);
        }
    }
}

/// Halfway from the bone's colour to white.
pub fn joint_colour([red, green, blue, opacity]: Colour) -> Colour {
    [(red + 1.0) / 2.0, (green + 1.0) / 2.0, (blue + 1.0) / 2.0, opacity]
}

/// In step with the hand's size on screen, or thick lines would hide the fingers of a small one.
fn stroke_px(joints: &[Point; JOINTS], optics: &Optics) -> f32 {
    let on_screen = || joints.iter().filter_map(|joint| optics.pane_px(joint));
    let size_px =
        on_screen().take(1).flat_map(|wrist| on_screen().map(move |joint| (joint - wrist).norm())).fold(0.0, f64::max);
    (size_px as f32 / 36.0).clamp(1.25, 3.0)
}
