//! Corners matched between two pictures without trusting the calibration, and how well a calibration explains them.

use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;
use shared::lens::Pixel;
use shared::pose::{Rotation, exp};
use shared::rig::{Camera, Rig};
use vision::image::RigFrame;
use vision::solve::Loss;

use crate::patch::{Feature, features, finest_level};
use crate::settings::{AUDIT, MATCHING};

/// The matches between two cameras at one instant.
pub struct Pair {
    pub cameras: [usize; 2],
    pub pixels: Vec<[Pixel; 2]>,
}

/// For each camera.
pub fn describe(rig: &Rig, frame: &RigFrame, cells: usize) -> Vec<Vec<Feature>> {
    let pictures = rig.cameras.par_iter().zip(&frame.images);
    pictures.map(|(camera, image)| image.as_ref().map_or(Vec::new(), |image| features(camera, image, cells))).collect()
}

/// Every two cameras that have enough matches to go by.
pub fn pairs(features: &[Vec<Feature>]) -> Vec<Pair> {
    let cameras: Vec<[usize; 2]> = (0..features.len()).flat_map(|b| (0..b).map(move |a| [a, b])).collect();
    let pairs =
        cameras.into_par_iter().map(|cameras @ [a, b]| Pair { cameras, pixels: matches(&features[a], &features[b]) });
    pairs.filter(|pair| pair.pixels.len() >= AUDIT.min_matches).collect()
}

/// Mutual best matches whose neighbours in one picture are their neighbours in the other, as wrong ones' are not.
pub fn matches(a: &[Feature], b: &[Feature]) -> Vec<[Pixel; 2]> {
    let mutual = a.iter().enumerate().filter_map(|(index, feature)| {
        let other = &b[feature.descriptor.best_match(b)?.0];
        (other.descriptor.best_match(a)?.0 == index).then_some([feature.pixel, other.pixel])
    });
    let mutual: Vec<[Pixel; 2]> = mutual.collect();
    let Some(rank) = (mutual.len() / 4).min(AUDIT.neighbours).checked_sub(1) else { return Vec::new() };
    let is_coherent = |one: &&[Pixel; 2]| {
        let [near_a, near_b] = [0, 1].map(|side| {
            let distances: Vec<f64> = mutual.iter().map(|other| (other[side] - one[side]).norm_squared()).collect();
            let limit = *distances.clone().select_nth_unstable_by(rank + 1, f64::total_cmp).1;
            distances.into_iter().map(move |distance| distance <= limit)
        });
        2 * near_a.zip(near_b).filter(|&(a, b)| a && b).count() > rank + 4
    };
    mutual.iter().filter(is_coherent).copied().collect()
}

/// A match under some calibration, in the head's frame.
#[derive(Clone, Copy)]
pub struct Crossing {
    own: Vector3<f64>,
    other: Vector3<f64>,
    /// From the other camera towards the own; of unit length.
    baseline: Vector3<f64>,
    sigma_rad: f64,
}

impl Crossing {
    /// Of pixels in `own` and in `other`, in that order.
    pub fn all(own: &Camera, other: &Camera, pixels: impl Iterator<Item = [Pixel; 2]>) -> Vec<Self> {
        let sigma_rad = |camera: &Camera| {
            f64::from(MATCHING.sigma_px) * f64::from(1 << finest_level(camera)) / camera.lens.px_per_rad()
        };
        let sigma_rad = sigma_rad(own).max(sigma_rad(other));
        let baseline = (own.centre() - other.centre()).try_normalize(0.0).unwrap_or(Vector3::x());
        pixels
            .filter_map(|[a, b]| {
                Some(Self { own: own.direction(&a)?, other: other.direction(&b)?, baseline, sigma_rad })
            })
            .collect()
    }

    /// The normal of the epipolar plane.
    fn normal(&self) -> Vector3<f64> {
        self.baseline.cross(&self.other).try_normalize(0.0).unwrap_or_default()
    }

    /// From 1 where the rays meet in front of both cameras, to 0 where they miss or part.
    fn fit(&self, turn: &Rotation) -> f64 {
        let own = turn * self.own;
        let normal = self.normal();
        let parallax = normal.dot(&self.other.cross(&own)).atan2(self.other.dot(&own));
        let behind = (-parallax).max(parallax - AUDIT.max_parallax_rad).max(0.0);
        (-(normal.dot(&own).powi(2) + behind * behind) / (2.0 * self.sigma_rad.powi(2))).exp()
    }
}

/// About how many of the matches fit once the own camera is turned by `turn`.
pub fn explained(crossings: &[Crossing], turn: &Rotation) -> f64 {
    crossings.iter().map(|crossing| crossing.fit(turn)).sum()
}

/// The small turn of the own camera that brings the matches onto their epipolar planes; none if it would be large.
/// Gauss-Newton steps minimise a narrowing Cauchy loss of their angles from those planes.
pub fn best_turn(crossings: &[Crossing]) -> Rotation {
    let mut turn = Rotation::identity();
    for width in AUDIT.turn_loss_scales {
        let prior = (AUDIT.largest_turn_rad / 10.0).powi(-2);
        let mut normal = Matrix3::identity() * prior;
        let mut gradient = Vector3::zeros();
        for crossing in crossings {
            let own = turn * crossing.own;
            let plane = crossing.normal() / crossing.sigma_rad;
            let residual = plane.dot(&own);
            let jacobian = own.cross(&plane);
            let weight = Loss::Cauchy(width).cost_and_weight(residual * residual).1;
            normal += jacobian * jacobian.transpose() * weight;
            gradient += jacobian * (residual * weight);
        }
        turn = exp(&-(normal.try_inverse().unwrap_or_default() * gradient)) * turn;
    }
    if turn.angle() < AUDIT.largest_turn_rad { turn } else { Rotation::identity() }
}

/// Turns, one at a time, each camera that is too far out for its patches to be found at all. Adjustment does the rest.
pub fn straighten(rig: &mut Rig, frame: &RigFrame) {
    let pairs = pairs(&describe(rig, frame, AUDIT.cells));
    for _ in 0..rig.cameras.len() {
        let gains = rig.cameras.iter().enumerate().filter_map(|(index, camera)| {
            let crossings = pairs.iter().filter_map(|pair| {
                let side = pair.cameras.iter().position(|&of_pair| of_pair == index)?;
                let pixels = pair.pixels.iter().map(|pixels| [pixels[side], pixels[1 - side]]);
                Some(Crossing::all(camera, &rig.cameras[pair.cameras[1 - side]], pixels))
            });
            let crossings: Vec<Crossing> = crossings.flatten().collect();
            let turn = best_turn(&crossings);
            let (before, after) = (explained(&crossings, &Rotation::identity()), explained(&crossings, &turn));
            (after > AUDIT.clear_lead * before && after > AUDIT.min_share * crossings.len() as f64).then_some((
                after - before,
                index,
                turn,
            ))
        });
        // Of two cameras that blame each other equally, the later one is turned.
        let Some((_, index, turn)) = gains.reduce(|a, b| if a.0 > AUDIT.clear_lead * b.0 { a } else { b }) else {
            return;
        };
        let mount = &mut rig.cameras[index].head_from_camera;
        mount.rotation = turn * mount.rotation;
    }
}
