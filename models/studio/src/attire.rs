//! What covers a hand and its arm: skin, and perhaps a glove, a wristband and a sleeve.

use nalgebra::{Point3, Vector3};

use crate::dice::Dice;
use crate::material::{Finish, Material, any_colour, step};
use crate::textures::{Colour, Textures};

/// Where a point lies on a right hand at rest.
#[derive(Clone, Copy, Default)]
pub struct Site {
    /// The fingers point along −x, and the arm along +x.
    pub point: Point3<f32>,
    /// From −1 on the back of the hand to 1 on its palm.
    pub palmar: f32,
    /// Along a digit: 0 at its first joint, and 3 at the middle of its tip. Negative on the palm.
    pub joints_along: f32,
}

#[derive(Clone)]
struct Skin {
    back: Colour,
    palm: Colour,
    nail: Colour,
    origin: Vector3<f32>,
    /// Each from 0, as on a doll, to 1, as on an old hand.
    creases: f32,
    mottle: f32,
    veins: f32,
    gloss: f32,
    shininess: f32,
    /// Where noise passes the level there is a spot of the colour: a mole, paint or a marker.
    spots: (f32, Colour),
}

#[derive(Clone)]
struct Glove {
    back: Material,
    /// Of the palm, or else of the fingers.
    coating: Option<(Material, bool)>,
    cuff_m: f32,
    /// In [`Site::joints_along`]: where a fingerless glove ends.
    end: f32,
    thickness_m: f32,
}

/// Cloth or a band around the arm, between two places along it.
#[derive(Clone)]
struct Wrap {
    material: Material,
    span_m: std::ops::Range<f32>,
    thickness_m: f32,
}

#[derive(Clone)]
pub struct Attire {
    skin: Skin,
    glove: Option<Glove>,
    wraps: Vec<Wrap>,
}

impl Skin {
    fn any(dice: &mut Dice) -> Self {
        let red = if dice.chance(0.5) { dice.between(0.35, 0.75) } else { dice.spanning(0.06, 0.6) };
        let green = dice.between(0.42, 0.72);
        let back: Colour = (Vector3::new(1.0, green, green * dice.between(0.6, 1.0)) * red).cast();
        let age = if dice.chance(0.2) { 0.15 } else { 1.0 };
        let pale = Colour::new(0.62, 0.38, 0.32);
        Self {
            back,
            palm: back.lerp(&pale, (dice.between(0.0, 0.6) * age) as f32),
            nail: if dice.chance(0.06) {
                any_colour(dice)
            } else {
                back.lerp(&Colour::new(0.7, 0.48, 0.45), dice.between(0.0, 0.9) as f32)
            },
            origin: dice.vector(20.0).cast(),
            creases: (dice.between(0.0, 1.0) * age) as f32,
            mottle: dice.between(0.1, 1.0) as f32,
            veins: (dice.between(0.0, 1.0) * age) as f32,
            gloss: dice.spanning(0.008, 0.15) as f32,
            shininess: dice.spanning(6.0, 40.0) as f32,
            spots: (if dice.chance(0.15) { dice.between(0.55, 0.8) as f32 } else { 2.0 }, any_colour(dice)),
        }
    }

    #[inline]
    fn finish(&self, site: &Site, textures: &Textures) -> Finish {
        let coarse = textures.noise(site.point.coords.component_mul(&Vector3::new(28.0, 70.0, 85.0)) + self.origin);
        let fine = textures.noise(site.point.coords * 230.0 + self.origin);
        let palmar = step(site.palmar * 1.6 - 0.2);
        let mut albedo = self.back.lerp(&self.palm, palmar);

        let from_joint = (site.joints_along - (site.joints_along + 0.5).clamp(0.0, 2.0) as i32 as f32).abs();
        let knuckle = (1.0 - from_joint * 4.0).max(0.0);
        let wrinkles = knuckle * (((from_joint * 14.0 + fine.x * 0.5 + 1.5).fract() - 0.5).abs() * 4.0 - 0.6).max(0.0);
        let folds = if site.joints_along > 0.6 { 1.0 - from_joint * 14.0 } else { 1.0 - coarse.y.abs() * 16.0 };
        let crease =
            self.creases * (0.45 * folds.max(0.0) * palmar + (0.2 * knuckle + 0.25 * wrinkles) * (1.0 - palmar));
        let flush = self.mottle * (0.22 * coarse.w + 0.1 * fine.w) - crease;
        albedo.component_mul_assign(&(Colour::new(0.7, 1.0, 1.05) * flush).add_scalar(1.0));

        let nail = step((site.joints_along - 2.65) * 12.0) * step((-site.palmar - 0.62) * 10.0);
        albedo = albedo.lerp(&self.nail, nail).lerp(&self.spots.1, step((fine.y - self.spots.0) * 20.0));
        Finish {
            albedo,
            bump: coarse.xyz() * (0.4 * self.veins) + fine.xyz() * (0.15 * self.creases),
            gloss: self.gloss * (1.0 + nail),
            shininess: self.shininess,
        }
    }
}

impl Glove {
    fn any(dice: &mut Dice) -> Self {
        let cloth = |dice: &mut Dice| match dice.chance(0.2) {
            true => Material::plain(Colour::repeat(dice.spanning(0.008, 0.05) as f32), dice).creased(dice),
            false => Material::any(0.2, dice).creased(dice),
        };
        Self {
            back: cloth(dice),
            coating: dice.chance(0.3).then(|| (cloth(dice), dice.chance(0.6))),
            cuff_m: dice.between(0.0, 0.09) as f32,
            end: if dice.chance(0.12) { dice.between(0.7, 2.3) as f32 } else { 9.0 },
            thickness_m: (0.0035 * dice.between(0.1, 1.0).powi(2)) as f32,
        }
    }

    fn covers(&self, site: &Site) -> bool {
        site.point.x < self.cuff_m && site.joints_along < self.end
    }
}

impl Attire {
    pub fn any(gloved: bool, dice: &mut Dice) -> Self {
        let mut wraps = Vec::new();
        let mut wrap = |start_m: f64, length_m: f64, thickness_m: f64, dice: &mut Dice| {
            let span_m = start_m as f32..(start_m + length_m) as f32;
            wraps.push(Wrap {
                material: Material::any(0.35, dice).creased(dice),
                span_m,
                thickness_m: thickness_m as f32,
            });
        };
        let sleeve_m = if dice.chance(0.55) { dice.between(-0.005, 0.1) } else { dice.between(0.1, 0.45) };
        wrap(sleeve_m, 1.0, dice.between(0.002, 0.014), dice);
        if dice.chance(0.18) {
            wrap(dice.between(0.005, 0.04), dice.between(0.01, 0.04), 0.004, dice);
        }
        Self { skin: Skin::any(dice), glove: gloved.then(|| Glove::any(dice)), wraps }
    }

    pub fn is_gloved(&self) -> bool {
        self.glove.is_some()
    }

    fn wrap_at(&self, site: &Site) -> Option<&Wrap> {
        self.wraps.iter().find(|wrap| wrap.span_m.contains(&site.point.x))
    }

    /// How far it stands off the skin.
    pub fn thickness_m(&self, site: &Site) -> f32 {
        let glove = self.glove.as_ref().filter(|glove| glove.covers(site));
        self.wrap_at(site).map(|wrap| wrap.thickness_m).or(glove.map(|glove| glove.thickness_m)).unwrap_or(0.0)
    }

    #[inline]
    pub fn finish(&self, site: &Site, textures: &Textures) -> Finish {
        if let Some(wrap) = self.wrap_at(site) {
            return wrap.material.finish(&site.point, textures);
        }
        let Some(glove) = self.glove.as_ref().filter(|glove| glove.covers(site)) else {
            return self.skin.finish(site, textures);
        };
        let material = match &glove.coating {
            Some((coating, true)) if site.palmar > -0.2 || site.joints_along > 2.4 => coating,
            Some((coating, false)) if site.joints_along > 0.8 => coating,
            _ => &glove.back,
        };
        material.finish(&site.point, textures)
    }
}
