//! Pose-only PnP against a fixed map, with all cameras as one: Levenberg-Marquardt, and RANSAC where a guess fails.
//!
//! The unknown is the head's pose. The cost is `Σ weight · Cauchy(‖r‖²)` over correspondences, where the residual `r`
//! is the whitened error of the bearing.

mod generalised_p3p;

use nalgebra::{Matrix2, Matrix2x3, Matrix6, Vector6};
use rand::prelude::*;
use shared::pose::Pose;
use shared::rig::Rig;
use vision::solve::{Loss, Problem};
use vision::triangulate::Ray;

use crate::map::{Observation, Place, Shape, Viewpoint, stepped};
use crate::settings::{FITTING, SOLVING};

/// An observation and the point that it is taken to show.
#[derive(Clone, Copy, Debug)]
pub struct Correspondence {
    pub observation: Observation,
    pub place: Place,
    /// The observation's, widened by the doubt in the point's range.
    across: Matrix2x3<f32>,
    pub weight: f64,
}

impl Correspondence {
    pub fn exact(observation: Observation, place: Place) -> Self {
        Self { observation, place, across: observation.across, weight: 1.0 }
    }

    pub fn new(observation: Observation, shape: &Shape, viewpoints: &[Viewpoint], weight: f64) -> Self {
        let viewpoint = &viewpoints[usize::from(observation.camera)];
        let place = shape.place;
        let doubt = viewpoint.linearise(&place, &observation.across).inverse_depth_jacobian(viewpoint, &place)
            * shape.inverse_depth_sigma;
        let spread = (1.0 + doubt.norm_squared()).sqrt();
        let whitening = Matrix2::identity() - doubt * doubt.transpose() / (spread * (spread + 1.0));
        Self { observation, place, across: whitening.cast() * observation.across, weight }
    }
}

#[derive(Clone, Debug)]
pub struct Located {
    pub world_from_head: Pose,
    /// For each correspondence, whether it agrees with the pose.
    pub agrees: Vec<bool>,
    /// How much larger the residuals are than the observations claim; at least 1.
    pub noise: f64,
}

#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub rig: &'a Rig,
    pub correspondences: &'a [Correspondence],
}

impl Locator<'_> {
    /// The pose that most of the weight agrees with. A mover that draws the fit away from `guess` is outvoted.
    pub fn locate(&self, guess: &Pose) -> Located {
        let fitted = self.settle(guess);
        let total: f64 = self.correspondences.iter().map(|correspondence| correspondence.weight).sum();
        let close = self
            .correspondences
            .iter()
            .zip(self.residual_norms(&fitted.world_from_head))
            .filter(|(_, norm)| *norm < FITTING.gate);
        if close.map(|(correspondence, _)| correspondence.weight).sum::<f64>() > FITTING.clear_majority * total {
            return fitted;
        }
        let widest = FITTING.gate * FITTING.max_noise;
        let rival = self.ransac(FITTING.ransac_iterations, widest).map(|proposed| self.settle(&proposed));
        let truncated_cost = |located: &Located| self.truncated_cost(&located.world_from_head, widest);
        rival.filter(|rival| truncated_cost(rival) < truncated_cost(&fitted)).unwrap_or(fitted)
    }

    /// Fits from `start`, with a loss that narrows as the residuals shrink.
    pub fn settle(&self, start: &Pose) -> Located {
        let mut pose = *start;
        let mut noise = self.noise(start);
        for _ in 0..SOLVING.pose_rounds {
            pose = self.fit(&pose, noise);
            let before = std::mem::replace(&mut noise, self.noise(&pose));
            if noise > SOLVING.noise_fall * before {
                break;
            }
        }
        let noise = noise.min(FITTING.max_noise);
        Located {
            world_from_head: pose,
            agrees: self.residual_norms(&pose).map(|norm| norm < FITTING.gate * noise).collect(),
            noise,
        }
    }

    pub fn fit(&self, start: &Pose, noise: f64) -> Pose {
        SOLVING.pose.minimise(&self.with_noise(noise), *start).0
    }

    /// The inverse covariance of a step from `pose`.
    pub fn information(&self, pose: &Pose, noise: f64) -> Matrix6<f64> {
        self.with_noise(noise).linearise(pose).0.0 / (noise * noise)
    }

    /// The best of `iterations` poses, each from three correspondences. As in PROSAC, early draws keep to the first
    /// ones, which should be the best.
    pub fn ransac(&self, iterations: usize, max_residual: f64) -> Option<Pose> {
        let mut random = SmallRng::seed_from_u64(self.correspondences.len() as u64);
        let poses = (1..=iterations).filter_map(|draw| {
            let among = (self.correspondences.len() * draw / iterations)
                .max(FITTING.first_drawn_among)
                .min(self.correspondences.len());
            let three: [Correspondence; 3] = self.correspondences[..among].sample_array(&mut random)?;
            let rays = three.map(|correspondence| {
                let camera = &self.rig.cameras[usize::from(correspondence.observation.camera)];
                Ray {
                    origin: camera.centre(),
                    direction: camera.head_from_camera * correspondence.observation.bearing(),
                }
            });
            let pose = generalised_p3p::solve(&rays, &three.map(|correspondence| correspondence.place))?;
            Some((self.truncated_cost(&pose, max_residual), pose))
        });
        poses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pose)| pose)
    }

    /// Each correspondence's residual, in standard deviations.
    pub fn residual_norms(&self, pose: &Pose) -> impl Iterator<Item = f64> {
        let viewpoints = Viewpoint::of_rig(self.rig, pose);
        self.correspondences.iter().map(move |correspondence| {
            viewpoints[usize::from(correspondence.observation.camera)]
                .residual(&correspondence.place, &correspondence.across)
                .norm()
        })
    }

    fn truncated_cost(&self, pose: &Pose, max_residual: f64) -> f64 {
        let cost = |norm: f64| Loss::Cauchy(FITTING.loss_scale).cost_and_weight(norm * norm).0;
        let max = cost(max_residual);
        let costs = self.residual_norms(pose).map(|norm| if norm < max_residual { cost(norm) } else { max });
        costs.zip(self.correspondences).map(|(cost, correspondence)| cost * correspondence.weight).sum()
    }

    /// From the residual that half of the weight lies within.
    fn noise(&self, pose: &Pose) -> f64 {
        let mut norms: Vec<(f64, f64)> = self
            .residual_norms(pose)
            .zip(self.correspondences.iter().map(|correspondence| correspondence.weight))
            .collect();
        norms.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = norms.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
        let middle = norms.into_iter().find(|(_, weight)| {
            left -= weight;
            left <= 0.0
        });
        middle.map_or(1.0, |(norm, _)| noise_of(norm))
    }

    fn with_noise(&self, noise: f64) -> Fit<'_> {
        Fit { locator: *self, loss: Loss::Cauchy(FITTING.loss_scale * noise) }
    }
}

/// How much noisier than they claim observations with this median residual are.
pub fn noise_of(median_residual: f64) -> f64 {
    const MEDIAN_OF_RAYLEIGH: f64 = 1.1774;
    (median_residual / MEDIAN_OF_RAYLEIGH).max(1.0)
}

struct Fit<'a> {
    locator: Locator<'a>,
    loss: Loss,
}

impl Problem for Fit<'_> {
    type State = Pose;
    type System = (Matrix6<f64>, Vector6<f64>);

    fn cost(&self, pose: &Pose) -> f64 {
        let norms = self.locator.residual_norms(pose).zip(self.locator.correspondences);
        norms.map(|(norm, correspondence)| self.loss.cost_and_weight(norm * norm).0 * correspondence.weight).sum()
    }

    fn linearise(&self, pose: &Pose) -> (Self::System, f64) {
        let viewpoints = Viewpoint::of_rig(self.locator.rig, pose);
        let mut normal = Matrix6::identity();
        let mut gradient = Vector6::zeros();
        let mut total = 0.0;
        for correspondence in self.locator.correspondences {
            let viewpoint = &viewpoints[usize::from(correspondence.observation.camera)];
            let linearised = viewpoint.linearise(&correspondence.place, &correspondence.across);
            let (cost, weight) = self.loss.cost_and_weight(linearised.residual.norm_squared());
            let jacobian = linearised.pose_jacobian(viewpoint, &correspondence.place);
            let weighted = jacobian.transpose() * (weight * correspondence.weight);
            normal += weighted * jacobian;
            gradient += weighted * linearised.residual;
            total += cost * correspondence.weight;
        }
        ((normal, gradient), total)
    }

    fn step(&self, pose: &Pose, (normal, gradient): &Self::System, damping: f64) -> Option<Pose> {
        let damped = normal + Matrix6::from_diagonal(&normal.diagonal()) * damping;
        Some(stepped(pose, &-damped.cholesky()?.solve(gradient)))
    }
}

#[cfg(test)]
mod tests {
    use scene::Scene;

    use super::*;
    use crate::map::distance_m;
    use crate::testing::HeadScene;

    /// The correspondences of the last frame, the first `wrong` of every ten with a point that `spoil` has changed.
    fn correspondences(
        scene: &Scene,
        noise_px: f64,
        wrong: usize,
        spoil: impl Fn(usize, Place) -> Place,
    ) -> Vec<Correspondence> {
        let map = scene.map(noise_px);
        let correspondences = map.keyframes[1].observations.iter().enumerate().map(|(index, &observation)| {
            let place = map.landmark(observation.landmark).shape.place;
            Correspondence::exact(observation, if index % 10 < wrong { spoil(index, place) } else { place })
        });
        correspondences.collect()
    }

    fn scene() -> Scene {
        Scene { rate_hz: 1.0, ..Scene::default() }
    }

    #[test]
    fn three_exact_rays_give_the_pose_among_mostly_wrong_matches() {
        let scene = scene();
        let correspondences = correspondences(&scene, 0.0, 7, |index, place| {
            place.moved(&Pose::rotation(nalgebra::Vector3::z() * (0.2 + index as f64)))
        });
        let locator = Locator { rig: &scene.rig, correspondences: &correspondences };
        let pose = locator.ransac(1000, FITTING.gate).unwrap();
        assert!(distance_m(&pose, &scene.truth(1)) < 1e-5 && pose.rotation.angle_to(&scene.truth(1).rotation) < 1e-5);
    }

    #[test]
    fn a_mover_that_the_guess_agrees_with_is_outvoted() {
        let scene = scene();
        let moved = Pose::translation(0.0, 0.05, 0.0);
        let correspondences = correspondences(&scene, 0.1, 4, |_, place| place.moved(&moved));
        let located = Locator { rig: &scene.rig, correspondences: &correspondences }.locate(&(moved * scene.truth(1)));
        assert!(
            distance_m(&located.world_from_head, &scene.truth(1)) < 3e-3,
            "{}",
            distance_m(&located.world_from_head, &scene.truth(1))
        );
        assert!(located.agrees.iter().enumerate().all(|(index, &agrees)| agrees || index % 10 < 4));
    }
}
