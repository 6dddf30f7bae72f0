//! The random draws that scenes are made of.

use nalgebra::{Quaternion, Vector3};
use rand::prelude::*;
use rand_distr::StandardNormal;
use shared::pose::{self, Rotation};

pub struct Dice(StdRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.0.random_bool(share)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    pub fn between(&mut self, min: f64, max: f64) -> f64 {
        min + (max - min) * self.0.random::<f64>()
    }

    /// Uniform in the logarithm.
    pub fn spanning(&mut self, min: f64, max: f64) -> f64 {
        self.between(min.ln(), max.ln()).exp()
    }

    pub fn normal(&mut self, sigma: f64) -> f64 {
        sigma * self.0.sample::<f64, _>(StandardNormal)
    }

    pub fn vector(&mut self, sigma: f64) -> Vector3<f64> {
        Vector3::from_fn(|_, _| self.normal(sigma))
    }

    pub fn direction(&mut self) -> Vector3<f64> {
        self.vector(1.0).normalize()
    }

    /// A small rotation.
    pub fn tilt(&mut self, sigma_rad: f64) -> Rotation {
        pose::exp(&self.vector(sigma_rad))
    }

    /// Any rotation, all equally likely.
    pub fn rotation(&mut self) -> Rotation {
        Rotation::new_normalize(Quaternion::from_parts(self.normal(1.0), self.vector(1.0)))
    }
}
