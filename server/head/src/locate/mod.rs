//! The head's pose from sightings of a fixed map, with all cameras as one.

mod three_rays;

use nalgebra::{Matrix2, Matrix2x3, Matrix6, Vector6};
use rand::prelude::*;
use shared::pose::Pose;
use shared::rig::Rig;
use vision::solve::{Loss, Problem};
use vision::triangulate::Ray;

use crate::map::{Place, Shape, Sighting, Viewpoint, stepped};
use crate::settings::{FITTING, SOLVING};

/// A sighting tied to the point that it is taken to show.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    pub sighting: Sighting,
    pub place: Place,
    /// The sighting's, widened by the doubt in the point's range.
    across: Matrix2x3<f32>,
    pub weight: f64,
}

impl Tie {
    pub fn exact(sighting: Sighting, place: Place) -> Self {
        Self { sighting, place, across: sighting.across, weight: 1.0 }
    }

    pub fn new(sighting: Sighting, shape: &Shape, viewpoints: &[Viewpoint], weight: f64) -> Self {
        let (viewpoint, place) = (&viewpoints[usize::from(sighting.camera)], shape.place);
        let doubt = viewpoint.miss(&place, &sighting.across).by_nearness(viewpoint, &place) * shape.nearness_sigma;
        let spread = (1.0 + doubt.norm_squared()).sqrt();
        let whitening = Matrix2::identity() - doubt * doubt.transpose() / (spread * (spread + 1.0));
        Self { sighting, place, across: whitening.cast() * sighting.across, weight }
    }
}

#[derive(Clone, Debug)]
pub struct Located {
    pub world_from_head: Pose,
    /// For each tie, whether it agrees with the pose.
    pub agrees: Vec<bool>,
    /// How much larger the misses are than the sightings claim; at least 1.
    pub noise: f64,
}

#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub rig: &'a Rig,
    pub ties: &'a [Tie],
}

impl Locator<'_> {
    /// The pose that most of the ties' weight agrees with. A mover that draws the fit away from `guess` is outvoted.
    pub fn locate(&self, guess: &Pose) -> Located {
        let fitted = self.settle(guess);
        let total: f64 = self.ties.iter().map(|tie| tie.weight).sum();
        let close = self.ties.iter().zip(self.misses(&fitted.world_from_head)).filter(|(_, miss)| *miss < FITTING.gate);
        if close.map(|(tie, _)| tie.weight).sum::<f64>() > FITTING.clear_majority * total {
            return fitted;
        }
        let widest = FITTING.gate * FITTING.most_noise;
        let rival = self.draw(FITTING.draws, widest).map(|drawn| self.settle(&drawn));
        let discord = |located: &Located| self.discord(&located.world_from_head, widest);
        rival.filter(|rival| discord(rival) < discord(&fitted)).unwrap_or(fitted)
    }

    /// Fits from `start`, with a loss that narrows as the misses shrink.
    pub fn settle(&self, start: &Pose) -> Located {
        let (mut pose, mut noise) = (*start, self.noise(start));
        for _ in 0..SOLVING.pose_rounds {
            pose = self.fit(&pose, noise);
            let before = std::mem::replace(&mut noise, self.noise(&pose));
            if noise > SOLVING.noise_fall * before {
                break;
            }
        }
        let noise = noise.min(FITTING.most_noise);
        Located {
            world_from_head: pose,
            agrees: self.misses(&pose).map(|miss| miss < FITTING.gate * noise).collect(),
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

    /// The best of `draws` poses, each from three ties. Early draws keep to the first ties, which should be the best.
    pub fn draw(&self, draws: usize, widest_miss: f64) -> Option<Pose> {
        let mut random = SmallRng::seed_from_u64(self.ties.len() as u64);
        let poses = (1..=draws).filter_map(|draw| {
            let among = (self.ties.len() * draw / draws).max(FITTING.first_drawn_among).min(self.ties.len());
            let three: [Tie; 3] = self.ties[..among].sample_array(&mut random)?;
            let rays = three.map(|tie| {
                let camera = &self.rig.cameras[usize::from(tie.sighting.camera)];
                Ray { origin: camera.centre(), direction: camera.head_from_camera * tie.sighting.bearing() }
            });
            let pose = three_rays::solve(&rays, &three.map(|tie| tie.place))?;
            Some((self.discord(&pose, widest_miss), pose))
        });
        poses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pose)| pose)
    }

    /// Each tie's miss, in standard deviations.
    pub fn misses(&self, pose: &Pose) -> impl Iterator<Item = f64> {
        let viewpoints = Viewpoint::of_rig(self.rig, pose);
        self.ties
            .iter()
            .map(move |tie| viewpoints[usize::from(tie.sighting.camera)].residual(&tie.place, &tie.across).norm())
    }

    fn discord(&self, pose: &Pose, widest_miss: f64) -> f64 {
        let cost = |miss: f64| Loss::Cauchy(FITTING.loss_scale).cost_and_weight(miss * miss).0;
        let most = cost(widest_miss);
        let costs = self.misses(pose).map(|miss| if miss < widest_miss { cost(miss) } else { most });
        costs.zip(self.ties).map(|(cost, tie)| cost * tie.weight).sum()
    }

    /// From the miss that half of the weight lies within.
    fn noise(&self, pose: &Pose) -> f64 {
        let mut misses: Vec<(f64, f64)> = self.misses(pose).zip(self.ties.iter().map(|tie| tie.weight)).collect();
        misses.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = misses.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
        let middle = misses.into_iter().find(|(_, weight)| {
            left -= weight;
            left <= 0.0
        });
        middle.map_or(1.0, |(miss, _)| noise_of(miss))
    }

    fn with_noise(&self, noise: f64) -> Fit<'_> {
        Fit { locator: *self, loss: Loss::Cauchy(FITTING.loss_scale * noise) }
    }
}

/// How much noisier than they claim sightings with this median miss are.
pub fn noise_of(median_miss: f64) -> f64 {
    const MEDIAN_OF_RAYLEIGH: f64 = 1.1774;
    (median_miss / MEDIAN_OF_RAYLEIGH).max(1.0)
}

struct Fit<'a> {
    locator: Locator<'a>,
    loss: Loss,
}

impl Problem for Fit<'_> {
    type State = Pose;
    type System = (Matrix6<f64>, Vector6<f64>);

    fn cost(&self, pose: &Pose) -> f64 {
        let misses = self.locator.misses(pose).zip(self.locator.ties);
        misses.map(|(miss, tie)| self.loss.cost_and_weight(miss * miss).0 * tie.weight).sum()
    }

    fn linearise(&self, pose: &Pose) -> (Self::System, f64) {
        let viewpoints = Viewpoint::of_rig(self.locator.rig, pose);
        let (mut normal, mut gradient, mut total) = (Matrix6::identity(), Vector6::zeros(), 0.0);
        for tie in self.locator.ties {
            let viewpoint = &viewpoints[usize::from(tie.sighting.camera)];
            let miss = viewpoint.miss(&tie.place, &tie.across);
            let (cost, weight) = self.loss.cost_and_weight(miss.residual.norm_squared());
            let jacobian = miss.by_pose(viewpoint, &tie.place);
            let weighted = jacobian.transpose() * (weight * tie.weight);
            normal += weighted * jacobian;
            gradient += weighted * miss.residual;
            total += cost * tie.weight;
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

    /// The ties of the last frame, the first `wrong` of every ten with a point that `spoil` has changed.
    fn ties(scene: &Scene, noise_px: f64, wrong: usize, spoil: impl Fn(usize, Place) -> Place) -> Vec<Tie> {
        let map = scene.map(noise_px);
        let ties = map.keyframes[1].sightings.iter().enumerate().map(|(index, &sighting)| {
            let place = map.landmark(sighting.landmark).shape.place;
            Tie::exact(sighting, if index % 10 < wrong { spoil(index, place) } else { place })
        });
        ties.collect()
    }

    fn scene() -> Scene {
        Scene { rate_hz: 1.0, ..Scene::default() }
    }

    #[test]
    fn three_exact_rays_give_the_pose_among_mostly_wrong_matches() {
        let scene = scene();
        let ties = ties(&scene, 0.0, 7, |index, place| {
            place.moved(&Pose::rotation(nalgebra::Vector3::z() * (0.2 + index as f64)))
        });
        let locator = Locator { rig: &scene.rig, ties: &ties };
        let pose = locator.draw(1000, FITTING.gate).unwrap();
        assert!(distance_m(&pose, &scene.truth(1)) < 1e-5 && pose.rotation.angle_to(&scene.truth(1).rotation) < 1e-5);
    }

    #[test]
    fn a_mover_that_the_guess_agrees_with_is_outvoted() {
        let (scene, moved) = (scene(), Pose::translation(0.0, 0.05, 0.0));
        let ties = ties(&scene, 0.1, 4, |_, place| place.moved(&moved));
        let located = Locator { rig: &scene.rig, ties: &ties }.locate(&(moved * scene.truth(1)));
        assert!(
            distance_m(&located.world_from_head, &scene.truth(1)) < 3e-3,
            "{}",
            distance_m(&located.world_from_head, &scene.truth(1))
        );
        assert!(located.agrees.iter().enumerate().all(|(index, &agrees)| agrees || index % 10 < 4));
    }
}
