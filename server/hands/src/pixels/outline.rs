//! The silhouette term: from each vertex on the mesh's outline, a search across it for the edge of the skin.

use nalgebra::{Vector2, Vector3};
use vision::image::Image;

use super::drawn::Drawn;
use super::skin::{self, Skin};

/// Samples on each side of the outline.
const STEPS: usize = 10;
/// Outline vertices closer than this say the same thing.
const SPACING_M: f32 = 0.004;

/// The edge lies `gap_m` from a vertex along `outward`, which is across the line of sight in the window's frame.
pub struct Edge {
    pub vertex: usize,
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

impl Search<'_> {
    /// `normals` are those of the `usable` vertices in the world.
    pub fn edges(&self, normals: &[Vector3<f32>], usable: &[bool]) -> Vec<Edge> {
        let window_from_world = self.drawn.world_from_window.rotation.inverse().cast::<f32>();
        let mut taken = std::collections::BTreeSet::new();
        let on_outline = (0..normals.len())
            .filter(|&vertex| usable[vertex] && self.drawn.facing[vertex] == [true; 2] && self.drawn.shows(vertex));
        let found = on_outline.filter_map(|vertex| {
            let point = self.drawn.points[vertex];
            let across = (window_from_world * normals[vertex]).xy().try_normalize(0.6)?;
            let px_per_m = self.drawn.focal_px / point.z;
            let cell = point.xy().map(|along| (along / px_per_m / SPACING_M) as i32);
            let is_outer = self.drawn.depth_at(point.xy() + across * 0.003 * px_per_m).is_infinite();
            if !is_outer || !taken.insert((cell.x, cell.y, across.x > 0.0, across.y > 0.0)) {
                return None;
            }
            let (gap_px, sigma_px) =
                self.along(point.xy(), across, (self.reach_m * px_per_m / STEPS as f32).max(0.8))?;
            let middle = (self.image.size()[0] - 1) as f32 / 2.0;
            let outward = across.push(-across.dot(&point.xy().add_scalar(-middle)) / self.drawn.focal_px);
            Some(Edge { vertex, outward, gap_m: gap_px / px_per_m, sigma_m: sigma_px / px_per_m })
        });
        found.collect()
    }

    /// How far along `across` from `start` skin ends, in pixels, and how surely.
    fn along(&self, start: Vector2<f32>, across: Vector2<f32>, step_px: f32) -> Option<(f32, f32)> {
        // The search stops where the mesh itself has another edge: at the next finger, or the far side of this one.
        let free = |sign: f32| {
            let as_expected = |step: &usize| {
                self.drawn.depth_at(start + across * sign * step_px * *step as f32).is_finite() == (sign < 0.0)
            };
            (3..=STEPS).take_while(as_expected).last().unwrap_or(2)
        };
        let (inward, outward) = (free(-1.0), free(1.0));
        let place = |index: f32| start + across * (index - inward as f32) * step_px;
        let side = self.image.size()[0] as f32 - 1.0;
        let count = inward + outward + 1;
        let mut colours = [Vector3::zeros(); 2 * STEPS + 1];
        let mut skin_so_far = [0.0; 2 * STEPS + 2];
        for index in 0..count {
            let at = place(index as f32);
            colours[index] = skin::colour(self.image, at);
            if at.min() < 0.0 || at.max() > side || colours[index].x < 1.0 {
                return None;
            }
            skin_so_far[index + 1] = skin_so_far[index] + self.skin.log_odds(&colours[index]);
        }
        // An edge at `cut` has that many samples of skin before it.
        let contrast = |cut: usize| {
            ((colours[cut] - colours[cut - 1]).component_mul(&Vector3::new(1.0, 2.0, 2.0)).norm() + 2.0).ln()
        };
        let score = |cut: usize| {
            let from_mesh = (cut as f32 - 0.5 - inward as f32) / STEPS as f32;
            0.6 * skin_so_far[cut] + 1.5 * contrast(cut) - 2.0 * from_mesh * from_mesh
        };
        let scores: Vec<(usize, f32)> = (1..count).map(|cut| (cut, score(cut))).collect();
        let (cut, best) = scores.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let (before, after) = (cut.saturating_sub(4), (cut + 4).min(count));
        let skin_inside = (skin_so_far[cut] - skin_so_far[before]) / (cut - before) as f32;
        let skin_outside = (skin_so_far[after] - skin_so_far[cut]) / (after - cut) as f32;
        if cut < 2 || cut + 2 > count || skin_inside < 0.0 || skin_outside > 0.0 {
            return None;
        }
        let (total, moment) = scores.iter().fold((0.0, 0.0), |(total, moment), &(other, score)| {
            let chance = (score - best).exp();
            (total + chance, moment + chance * (other as f32 - cut as f32).powi(2))
        });
        // Blur is symmetric, so the edge lies where the colour is half way between the two sides'.
        let (inside, outside) = (colours[cut - 2], colours[cut + 1]);
        let skin_share = |index: usize| {
            ((colours[index] - outside).dot(&(inside - outside)) / ((inside - outside).norm_squared() + 1e-3))
                .clamp(0.0, 1.0)
        };
        let edge = cut as f32 - 1.5 + skin_share(cut - 1) + skin_share(cut);
        Some(((edge - inward as f32) * step_px, (moment / total).sqrt() * step_px))
    }
}
