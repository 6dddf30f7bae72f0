//! One observation of one of the wearer's hands, with what the fit has made of it so far.

use nalgebra::{SVector, Vector3};
use shared::episode::Gate;
use shared::hand::Side;

use crate::model::Posed;
use crate::observation::Observation;

/// Factors on the standard deviations of acceleration: of the wrist's position, of its rotation, and of each digit.
pub type Agility = SVector<f64, 7>;

#[derive(Clone)]
pub struct Knot<'a> {
    pub side: Side,
    /// Knots of one track are tied together by the priors on motion.
    pub track: usize,
    pub time_s: f64,
    pub observation: &'a Observation,
    pub agility: Agility,
    pub contacts: Vec<Contact>,
    /// The test that its stereo surface failed.
    pub failed: Option<Gate>,
}

/// A vertex should lie on a plane: one that touches an outline, a measured surface or the other hand.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub vertex: usize,
    /// The plane's normal over the standard deviation of its place.
    pub normal: Vector3<f64>,
    /// `normal` times any point of the plane.
    pub offset: f64,
    pub weight: f64,
}

impl Contact {
    /// In standard deviations.
    pub fn residual(&self, posed: &Posed) -> f64 {
        self.normal.dot(&posed.vertex(self.vertex).coords) - self.offset
    }
}
