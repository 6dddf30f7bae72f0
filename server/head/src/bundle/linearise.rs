//! The normal equations of a bundle, landmark by landmark. The other unknowns come in blocks of six: one for each free
//! keyframe, and then one for each free camera, for its turn and the extra parameters.

use std::ops::Range;

use nalgebra::{Matrix2x3, Matrix2x6, Matrix3, Matrix6, Matrix6x3, Vector3, Vector6};
use rayon::prelude::*;
use vision::tangent::tangent_basis;

use super::{Bundle, State, Track};
use crate::map::{Place, Viewpoint};
use crate::settings::FITTING;

/// Fewer landmarks than this are not worth a thread.
pub const MIN_PART: usize = 256;

/// One observation, as [`ExtraParameters`] are shown it.
pub struct Seen<'a> {
    pub keyframe: usize,
    pub camera: usize,
    /// In the camera's frame, of unit length.
    pub bearing: Vector3<f64>,
    pub across: Matrix2x3<f64>,
    pub pose_jacobian: &'a Matrix2x6<f64>,
}

/// Three more unknowns for each free camera: a residual's Jacobian by them, in units of about their largest value.
pub type ExtraParameters<'a> = &'a (dyn Fn(&Seen) -> Option<Matrix2x3<f64>> + Sync);

/// What one landmark adds for one block.
#[derive(Clone, Copy)]
pub struct Link {
    pub block: usize,
    /// `W L⁻ᵀ`, where `W` couples the block to the landmark and `L Lᵀ` is the landmark's own normal matrix.
    pub coupling: Matrix6x3<f64>,
    /// The block's gradient, with the landmark eliminated.
    pub gradient: Vector6<f64>,
}

pub struct Point {
    pub links: Range<usize>,
    /// `L⁻¹`
    pub whitening: Matrix3<f64>,
    /// `L⁻¹` times the landmark's gradient.
    pub gradient: Vector3<f64>,
}

/// The sums over a run of landmarks.
pub struct Part {
    pub points: Vec<Point>,
    pub links: Vec<Link>,
    pub diagonal: Vec<Matrix6<f64>>,
    /// For each free keyframe, its blocks with the free cameras.
    pub with_cameras: Vec<Matrix6<f64>>,
    pub cost: f64,
}

impl Bundle {
    /// The landmarks in runs. The runs do not depend on the number of threads, so neither do the sums.
    fn runs<'a>(&'a self, state: &'a State) -> impl IndexedParallelIterator<Item = (&'a [Track], &'a [Place])> {
        let length = self.tracks.len().div_ceil(16).max(MIN_PART);
        self.tracks.par_chunks(length).zip(state.places.par_chunks(length))
    }

    pub(super) fn parts(&self, state: &State, extra: Option<ExtraParameters>) -> Vec<Part> {
        let viewpoints = state.viewpoints();
        let keyframes = self.scope.keyframes.len();
        let cameras = self.scope.cameras.len();
        let parts = self.runs(state).map(|(tracks, places)| {
            let mut part = Part {
                points: Vec::with_capacity(tracks.len()),
                links: Vec::new(),
                diagonal: vec![Matrix6::zeros(); keyframes + cameras],
                with_cameras: vec![Matrix6::zeros(); keyframes * cameras],
                cost: 0.0,
            };
            tracks.iter().zip(places).for_each(|(track, place)| part.add(self, &viewpoints, extra, track, place));
            part
        });
        parts.collect()
    }

    /// How well each landmark's range is known, were the poses exact.
    pub(super) fn inverse_depth_sigmas(&self) -> Vec<f64> {
        let viewpoints = self.state.viewpoints();
        let tracks = self.tracks.par_iter().zip(&self.state.places).with_min_len(MIN_PART);
        let sigmas = tracks.map(|(track, place)| {
            let tangents = tangent_basis(&place.direction);
            let normal = track.factors.iter().fold(prior(place).0, |normal, factor| {
                let viewpoint = &viewpoints[factor.pose as usize][usize::from(factor.camera)];
                let jacobian = viewpoint.linearise(place, &factor.across).place_jacobian(viewpoint, place, &tangents);
                normal + jacobian.tr_mul(&jacobian) / (self.noise * self.noise)
            });
            normal.try_inverse().map_or(FITTING.inverse_depth_prior[1], |covariance| covariance.m33.abs().sqrt())
        });
        sigmas.collect()
    }
}

/// The normal matrix, gradient and cost that keep the range of a landmark with no parallax at a usual value.
fn prior(place: &Place) -> (Matrix3<f64>, Vector3<f64>, f64) {
    let [usual, sigma] = FITTING.inverse_depth_prior;
    let residual = (place.inverse_depth - usual) / sigma;
    (Matrix3::identity() / (sigma * sigma), Vector3::z() * (residual / sigma), residual * residual)
}

pub fn cost(bundle: &Bundle, state: &State) -> f64 {
    let viewpoints = state.viewpoints();
    let loss = bundle.loss();
    let of_track = |(track, place): (&Track, &Place)| {
        let costs = track.factors.iter().map(|factor| {
            let residual = viewpoints[factor.pose as usize][usize::from(factor.camera)].residual(place, &factor.across);
            loss.cost_and_weight(residual.norm_squared()).0
        });
        costs.sum::<f64>() * track.trust + prior(place).2
    };
    let sums: Vec<f64> =
        bundle.runs(state).map(|(tracks, places)| tracks.iter().zip(places).map(of_track).sum()).collect();
    sums.iter().sum()
}

impl Part {
    fn add(
        &mut self,
        bundle: &Bundle,
        viewpoints: &[Vec<Viewpoint>],
        extra: Option<ExtraParameters>,
        track: &Track,
        place: &Place,
    ) {
        let free = bundle.scope.keyframes.len();
        let turning = &bundle.scope.cameras;
        let first = self.links.len();
        let tangents = tangent_basis(&place.direction);
        let (mut normal, mut gradient, prior_cost) = prior(place);
        let unlinked = |block| Link { block, coupling: Matrix6x3::zeros(), gradient: Vector6::zeros() };
        let mut camera_links: Vec<Link> = (free..free + turning.len()).map(unlinked).collect();
        self.cost += prior_cost;
        for factor in &track.factors {
            let pose = factor.pose as usize;
            let camera = usize::from(factor.camera);
            let viewpoint = &viewpoints[pose][camera];
            let linearised = viewpoint.linearise(place, &factor.across);
            let (cost, weight) = bundle.loss().cost_and_weight(linearised.residual.norm_squared());
            let weight = weight * track.trust;
            let place_jacobian = linearised.place_jacobian(viewpoint, place, &tangents);
            normal += place_jacobian.transpose() * weight * place_jacobian;
            gradient += place_jacobian.transpose() * (linearised.residual * weight);
            self.cost += cost * track.trust;
            let mut accumulate = |link: &mut Link, jacobian: &Matrix2x6<f64>| {
                let weighted = jacobian.transpose() * weight;
                self.diagonal[link.block] += weighted * jacobian;
                link.coupling += weighted * place_jacobian;
                link.gradient += weighted * linearised.residual;
            };
            let pose_jacobian = (pose < free).then(|| linearised.pose_jacobian(viewpoint, place));
            if let Some(pose_jacobian) = &pose_jacobian {
                if self.links[first..].last().is_none_or(|link| link.block != pose) {
                    self.links.push(unlinked(pose));
                }
                let last = self.links.len() - 1;
                accumulate(&mut self.links[last], pose_jacobian);
            }
            if let Some(slot) = turning.iter().position(|&free| free == camera) {
                let mut mount_jacobian: Matrix2x6<f64> = linearised.mount_jacobian(viewpoint, place).fixed_resize(0.0);
                let extra_jacobian = extra.and_then(|extra| {
                    extra(&Seen {
                        keyframe: bundle.keyframes[pose],
                        camera,
                        bearing: viewpoint.ray(place).normalize(),
                        across: factor.across.cast(),
                        pose_jacobian: &linearised.pose_jacobian(viewpoint, place),
                    })
                });
                mount_jacobian.fixed_columns_mut::<3>(3).copy_from(&extra_jacobian.unwrap_or_default());
                accumulate(&mut camera_links[slot], &mount_jacobian);
                pose_jacobian.inspect(|pose_jacobian| {
                    self.with_cameras[pose * turning.len() + slot] +=
                        pose_jacobian.transpose() * weight * mount_jacobian
                });
            }
        }
        self.links.append(&mut camera_links);
        self.eliminate(first, &normal, &gradient);
    }

    /// Takes the landmark whose links start at `first` out of their equations.
    fn eliminate(&mut self, first: usize, normal: &Matrix3<f64>, gradient: &Vector3<f64>) {
        let whitening = normal.cholesky().and_then(|factor| factor.l().try_inverse()).unwrap_or_default();
        let gradient = whitening * gradient;
        for link in &mut self.links[first..] {
            link.coupling *= whitening.transpose();
            link.gradient -= link.coupling * gradient;
        }
        self.points.push(Point { links: first..self.links.len(), whitening, gradient });
    }
}
