//! The silhouette and texture terms. From each vertex where the mesh turns out of sight, a search across it: on the
//! outline for the end of the skin, and inside it for the shadow line where one part of the hand covers another.

use std::collections::BTreeSet;

use nalgebra::{Point3, Vector2, Vector3};
use vision::image::Image;

use super::drawn::Drawn;
use super::skin::{self, Skin};

/// The most samples on each side of the mesh's edge.
const STEPS: usize = 10;
/// Edge vertices closer than this say the same thing.
const SPACING_M: f32 = 0.004;
/// What lies beyond an edge is read this far out, and is another part of the hand if it is this much deeper.
const BEYOND_M: f32 = 0.003;
const STEP_DOWN_M: f32 = 0.008;
/// A joint lies at most this deep under its own skin.
const FLESH_M: f32 = 0.022;
/// Codes of colour change between samples: that noise explains, and that a shadow line has at least.
const NOISE_CODES: f32 = 2.0;
const SHADOW_CODES: f32 = 5.0;

/// What a sample's colour and the contrast at a cut add to the cut's log likelihood. Samples are not independent.
const COLOUR_WORTH: f32 = 0.6;
const CONTRAST_WORTH: f32 = 1.5;
const NOT_SKIN_LOG_ODDS: f32 = -1.0;

/// The edge lies `gap_m` from a vertex along `outward`, which is across the line of sight in the window's frame.
pub struct Edge {
    pub vertex: usize,
    /// On the outline, and not inside it.
    pub outer: bool,
    pub outward: Vector3<f32>,
    pub gap_m: f32,
    /// Of the gap, from how clear the edge is.
    pub sigma_m: f32,
}

pub struct Search<'a> {
    pub image: &'a Image,
    pub drawn: &'a Drawn,
    pub skin: &'a Skin,
    pub reach_m: f32,
}

/// Colours along a line across the mesh's edge, from inside to outside. An edge at `cut` has that many before it.
struct Line {
    colours: [Vector3<f32>; 2 * STEPS + 1],
    /// The summed log odds of skin before each cut.
    skin_before: [f32; 2 * STEPS + 2],
    count: usize,
    /// The sample on the mesh's edge.
    start: usize,
}

impl Search<'_> {
    /// `normals` are those of the vertices in the world; only the `usable` ones are searched from.
    pub fn edges(&self, normals: &[Vector3<f32>], usable: &[bool]) -> Vec<Edge> {
        let window_from_world = self.drawn.world_from_window.rotation.inverse().cast::<f32>();
        let mut taken = BTreeSet::new();
        let turning = (0..normals.len())
            .filter(|&vertex| usable[vertex] && self.drawn.facing[vertex] == [true; 2] && self.drawn.shows(vertex));
        let found = turning.filter_map(|vertex| {
            let point = self.drawn.points[vertex];
            let across = (window_from_world * normals[vertex]).xy().try_normalize(0.6)?;
            let px_per_m = self.drawn.focal_px / point.z;
            let (cell, beyond) =
                (point.xy() / px_per_m / SPACING_M, self.drawn.depth_at(point.xy() + across * BEYOND_M * px_per_m));
            if beyond < point.z + STEP_DOWN_M
                || !taken.insert((cell.x as i16, cell.y as i16, across.x > 0.0, across.y > 0.0))
            {
                return None;
            }
            let outer = beyond.is_infinite();
            let step_px = (self.reach_m * px_per_m / STEPS as f32 * if outer { 1.0 } else { 0.5 }).max(0.8);
            let line = self.line(point.xy(), across * step_px, outer)?;
            let (gap, sigma) = if outer { line.end_of_skin()? } else { line.shadow()? };
            let middle = (self.image.size()[0] - 1) as f32 / 2.0;
            let outward = across.push(-across.dot(&point.xy().add_scalar(-middle)) / self.drawn.focal_px);
            Some(Edge { vertex, outer, outward, gap_m: gap * step_px / px_per_m, sigma_m: sigma * step_px / px_per_m })
        });
        found.collect()
    }

    /// Whether another part of the hand, or something that is not skin, shows where a joint is.
    pub fn hides(&self, joint: &Point3<f32>) -> bool {
        let point = self.drawn.project(joint);
        point.z > self.drawn.depth_at(point.xy()) + FLESH_M
            || self.skin.log_odds(&skin::colour(self.image, point.xy())) < NOT_SKIN_LOG_ODDS
    }

    /// It stops where the mesh has another outline: at the next finger, or the far side of this one.
    fn line(&self, from: Vector2<f32>, step: Vector2<f32>, outer: bool) -> Option<Line> {
        let free = |sign: f32| {
            let as_expected = |steps: &usize| {
                self.drawn.depth_at(from + step * sign * *steps as f32).is_finite() == (sign < 0.0 || !outer)
            };
            (3..=if outer { STEPS } else { STEPS / 2 }).take_while(as_expected).last().unwrap_or(2)
        };
        let (start, last_px) = (free(-1.0), self.image.size()[0] as f32 - 1.0);
        let mut line =
            Line { colours: [Vector3::zeros(); _], skin_before: [0.0; _], count: start + free(1.0) + 1, start };
        for index in 0..line.count {
            let at = from + step * (index as f32 - start as f32);
            line.colours[index] = skin::colour(self.image, at);
            if at.min() < 0.0 || at.max() > last_px || line.colours[index].x < 1.0 {
                return None;
            }
            line.skin_before[index + 1] = line.skin_before[index] + self.skin.log_odds(&line.colours[index]);
        }
        Some(line)
    }
}

impl Line {
    fn end_of_skin(&self) -> Option<(f32, f32)> {
        let (cut, sigma) = self.best(|cut| {
            COLOUR_WORTH * self.skin_before[cut] + CONTRAST_WORTH * (self.contrast(cut) + NOISE_CODES).ln()
        })?;
        let skin_between = |from: usize, to: usize| self.skin_before[to.min(self.count)] - self.skin_before[from];
        (skin_between(cut.saturating_sub(4), cut) > 0.0 && skin_between(cut, cut + 4) < 0.0)
            .then(|| (self.refined(cut), sigma))
    }

    fn shadow(&self) -> Option<(f32, f32)> {
        let (cut, sigma) = self.best(|cut| 2.0 * CONTRAST_WORTH * (self.contrast(cut) + NOISE_CODES).ln())?;
        (self.contrast(cut) > SHADOW_CODES && self.skin_before[cut] > 0.0).then(|| (self.refined(cut), sigma))
    }

    /// Chroma has half the resolution of luma, and so half the slope.
    fn contrast(&self, cut: usize) -> f32 {
        (self.colours[cut] - self.colours[cut - 1]).component_mul(&Vector3::new(1.0, 2.0, 2.0)).norm()
    }

    /// The cut with the greatest log likelihood, near cuts preferred, and its standard deviation in samples.
    fn best(&self, likelihood: impl Fn(usize) -> f32) -> Option<(usize, f32)> {
        let mut scores = [f32::NEG_INFINITY; 2 * STEPS + 1];
        for (cut, score) in scores.iter_mut().enumerate().take(self.count).skip(1) {
            *score = likelihood(cut) - 2.0 * ((cut as f32 - 0.5 - self.start as f32) / STEPS as f32).powi(2);
        }
        let best = (1..self.count)
            .max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
            .filter(|&cut| cut >= 2 && cut + 2 <= self.count)?;
        let (total, moment) = (1..self.count).fold((0.0, 0.0), |(total, moment), cut| {
            let chance = (scores[cut] - scores[best]).exp();
            (total + chance, moment + chance * (cut as f32 - best as f32).powi(2))
        });
        Some((best, (moment / total).sqrt()))
    }

    /// Samples from the mesh's edge to where the colour is half way between the two sides', as blur leaves an edge.
    fn refined(&self, cut: usize) -> f32 {
        let (outside, change) = (self.colours[cut + 1], self.colours[cut - 2] - self.colours[cut + 1]);
        let inside_share = |index: usize| {
            ((self.colours[index] - outside).dot(&change) / (change.norm_squared() + 1e-3)).clamp(0.0, 1.0)
        };
        cut as f32 - 1.5 + inside_share(cut - 1) + inside_share(cut) - self.start as f32
    }
}
