//! The surfaces of things, cloth and gloves.

use nalgebra::{Matrix3, Point3, Vector3};

use crate::dice::Dice;
use crate::textures::{Colour, Textures};

/// One point of a surface, before light falls on it.
#[derive(Clone, Copy)]
pub struct Finish {
    pub albedo: Colour,
    /// Added to the normal.
    pub bump: Vector3<f32>,
    pub gloss: f32,
    pub shininess: f32,
}

#[derive(Clone, Copy)]
enum Pattern {
    Plain,
    /// The second colour where noise passes `level`: blotches, or specks like print.
    Patches {
        level: f32,
        sharpness: f32,
    },
    Stripes {
        waviness: f32,
        sharpness: f32,
    },
    Tiles,
    Photograph {
        index: usize,
        recoloured: bool,
    },
}

#[derive(Clone)]
pub struct Material {
    colours: [Colour; 2],
    pattern: Pattern,
    /// From metres to the pattern's units.
    stretch: Matrix3<f32>,
    origin: Vector3<f32>,
    grain_per_m: f32,
    grain: f32,
    bump: f32,
    gloss: f32,
    shininess: f32,
}

/// As things are coloured: often nearly black, nearly white or wooden.
pub fn any_colour(dice: &mut Dice) -> Colour {
    let tint = dice.vector(0.08).map(f64::exp);
    let colour = match dice.below(10) {
        0 | 1 => tint * dice.spanning(0.006, 0.06),
        2 | 3 => tint * dice.between(0.1, 0.85),
        4 => Vector3::new(1.0, dice.between(0.45, 0.75), dice.between(0.15, 0.55)) * dice.spanning(0.08, 0.7),
        _ => Vector3::from_fn(|_, _| dice.between(0.1, 0.95).powf(2.4)) * dice.between(0.3, 1.0),
    };
    colour.cast()
}

pub fn step(value: f32) -> f32 {
    (value + 0.5).clamp(0.0, 1.0)
}

impl Material {
    pub fn plain(colour: Colour, dice: &mut Dice) -> Self {
        let axes = Vector3::from_fn(|_, _| dice.spanning(0.4, 2.5)) * dice.spanning(12.0, 160.0);
        Self {
            colours: [colour, if dice.chance(0.6) { any_colour(dice) } else { colour * dice.between(0.3, 0.8) as f32 }],
            pattern: Pattern::Plain,
            stretch: (Matrix3::from_diagonal(&axes) * dice.rotation().to_rotation_matrix()).cast(),
            origin: dice.vector(20.0).cast(),
            grain_per_m: dice.spanning(40.0, 500.0) as f32,
            grain: dice.between(0.0, 0.5).powi(2) as f32,
            bump: dice.between(0.0, 0.45).powi(2) as f32,
            gloss: dice.spanning(0.005, 0.4) as f32,
            shininess: dice.spanning(6.0, 120.0) as f32,
        }
    }

    /// With a pattern at the rate of `patterned`.
    pub fn any(patterned: f64, dice: &mut Dice) -> Self {
        let plain = Self::plain(any_colour(dice), dice);
        let sharpness = dice.spanning(1.0, 30.0) as f32;
        let pattern = match dice.chance(patterned).then(|| dice.below(10)) {
            None => Pattern::Plain,
            Some(0..=2) => Pattern::Patches { level: dice.between(0.0, 0.55) as f32, sharpness },
            Some(3 | 4) => Pattern::Stripes { waviness: dice.between(0.0, 1.3).powi(2) as f32, sharpness },
            Some(5) => Pattern::Tiles,
            Some(_) => Pattern::Photograph { index: dice.below(1 << 16), recoloured: dice.chance(0.5) },
        };
        Self { pattern, ..plain }
    }

    /// With the folds of cloth, leather or loose rubber.
    pub fn creased(self, dice: &mut Dice) -> Self {
        Self { bump: dice.between(0.0, 0.7) as f32, grain_per_m: dice.spanning(40.0, 300.0) as f32, ..self }
    }

    /// The same, `factor` times as large.
    pub fn enlarged(self, factor: f64) -> Self {
        Self { stretch: self.stretch / factor as f32, ..self }
    }

    #[inline]
    pub fn finish(&self, point: &Point3<f32>, textures: &Textures) -> Finish {
        const PHOTOGRAPH_PX_A_UNIT: f32 = 22.0;
        let at = self.stretch * point.coords + self.origin;
        let blend = |share: f32| self.colours[0].lerp(&self.colours[1], share);
        let colour = match self.pattern {
            Pattern::Plain => self.colours[0],
            Pattern::Patches { level, sharpness } => blend(step((textures.noise(at).x - level) * sharpness)),
            Pattern::Stripes { waviness, sharpness } => {
                let phase = (at.x + waviness * textures.noise(at * 0.4).x).abs();
                blend(step((((phase - phase as i32 as f32) - 0.5).abs() - 0.3) * sharpness))
            }
            Pattern::Tiles => {
                let tile = textures.noise((at * 0.6).map(|along| (along + 512.0) as i32 as f32));
                blend(step(tile.x * 4.0)) * (1.0 + 0.6 * tile.y)
            }
            Pattern::Photograph { index, recoloured } => {
                let colour = textures.photograph(index, at.x * PHOTOGRAPH_PX_A_UNIT, at.y * PHOTOGRAPH_PX_A_UNIT);
                if recoloured { blend(step(3.0 * colour.y - 0.7)) * (0.4 + 2.0 * colour.x).min(1.2) } else { colour }
            }
        };
        let grain = textures.noise(point.coords * self.grain_per_m + self.origin);
        Finish {
            albedo: colour * (1.0 + self.grain * grain.w),
            bump: grain.xyz() * self.bump,
            gloss: self.gloss,
            shininess: self.shininess,
        }
    }
}
