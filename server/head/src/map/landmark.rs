//! A point of the map, with the patch template that was cut when it was first seen.

use nalgebra::{Matrix2, Vector2, Vector3};
use shared::pose::Pose;

use super::Place;
use crate::patch::{Descriptor, Patch};
use crate::settings::KEYFRAMES;

/// Patches of one landmark, each twice as wide as the last.
pub const SCALES: usize = 4;

#[derive(Clone)]
pub struct Landmark {
    pub shape: Shape,
    /// Kept from its first keyframe and never renewed, so that its track cannot drift. `None` once it is retired.
    pub template: Option<Box<PatchTemplate>>,
    pub rgb: [u8; 3],
    /// The keyframe and the camera that it was cut from.
    pub anchor: u32,
    pub camera: u8,
    /// Keyframes, in order, and the index among each one's observations. Empty once it is discarded.
    pub seen: Vec<(u32, u32)>,
    /// Keyframes in a row that looked for it in vain.
    pub failed_searches: u8,
    /// It was found again where a fixed point would be, some time after it was first seen.
    pub confirmed: bool,
    /// Its patch was last found where a fixed point would not be.
    pub displaced: bool,
    /// Below 1 if its observations fit worse than most.
    pub trust: f64,
}

/// A landmark as a small piece of a plane.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub place: Place,
    pub inverse_depth_sigma: f64,
    /// The relative growth of inverse depth for each pixel across and down the finest patch.
    pub tilt: Vector2<f32>,
    pub tilt_information: Matrix2<f32>,
}

#[derive(Clone)]
pub struct PatchTemplate {
    /// Finest first; as many as fitted in the picture.
    pub patches: Vec<Patch>,
    /// For each of the finest patch's nodes, its direction in the world less that of the middle.
    pub spread: [Vector3<f32>; 6],
    pub descriptor: Option<Descriptor>,
}

impl Landmark {
    pub fn new(shape: Shape, template: Option<Box<PatchTemplate>>, rgb: [u8; 3], anchor: u32, camera: u8) -> Self {
        Self {
            shape,
            template,
            rgb,
            anchor,
            camera,
            seen: Vec::new(),
            failed_searches: 0,
            confirmed: false,
            displaced: false,
            trust: 1.0,
        }
    }

    pub fn has_range(&self) -> bool {
        self.shape.inverse_depth_sigma < KEYFRAMES.known_inverse_depth
    }

    pub fn last_keyframe(&self) -> usize {
        self.seen.last().map_or(0, |&(keyframe, _)| keyframe as usize)
    }

    pub fn shift(&mut self, new_from_old: &Pose) {
        self.shape.place = self.shape.place.moved(new_from_old);
        if let Some(template) = &mut self.template {
            template.spread = template.spread.map(|offset| new_from_old.rotation.cast() * offset);
        }
    }

    pub fn discard(&mut self) {
        self.template = None;
        self.seen = Vec::new();
    }
}
