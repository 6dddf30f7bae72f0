//! How well a node's grip is known once the fit is done.

use nalgebra::{DMatrix, Vector3};
use shared::hand::JOINTS;
use vision::statistics::mean;

use super::problem::{Fit, State};
use crate::model::{FREEDOMS, Posed, Shaped};

pub struct Quality {
    /// The joints' mean standard deviation by the fit's own terms, if their errors were independent.
    pub formal_m: f64,
    /// For each view, the angle between each of the model's landmarks and the network's.
    pub misses_rad: Vec<[f64; JOINTS]>,
    /// The mean distance from the model's landmarks to the network's rays.
    pub miss_m: f64,
    /// The share of the pixel terms' planes that the mesh does not touch.
    pub untouched: f64,
}

impl Fit<'_> {
    pub fn quality(&self, index: usize, state: &State, shaped: &[Shaped; 2]) -> Quality {
        let node = &self.nodes[index];
        let posed = Posed::new(&shaped[node.side as usize], &state.grips[index]);
        let normal: DMatrix<f64> =
            self.rows(index, state, shaped, true).iter().map(|rows| rows.gram().resize(FREEDOMS, FREEDOMS, 0.0)).sum();
        let mut slopes = DMatrix::zeros(FREEDOMS, 3 * JOINTS);
        for (index, row) in slopes.as_mut_slice().chunks_exact_mut(FREEDOMS).enumerate() {
            posed.joint_slopes(index / 3, &Vector3::ith(index % 3, 1.0), row);
        }
        let spread = normal.cholesky().and_then(|factor| factor.l().solve_lower_triangular(&slopes));
        let offsets = || {
            node.views.iter().map(|view| {
                std::array::from_fn::<_, JOINTS, _>(|joint| {
                    (posed.landmark(joint) - view.origin, view.landmarks[joint].normalize())
                })
            })
        };
        let untouched = node.contacts.iter().map(|contact| f64::from(contact.residual(&posed).abs() > 1.0));
        Quality {
            formal_m: spread
                .and_then(|spread| mean((0..JOINTS).map(|joint| spread.columns(3 * joint, 3).norm())))
                .unwrap_or(f64::INFINITY),
            misses_rad: offsets().map(|view| view.map(|(offset, ray)| offset.angle(&ray))).collect(),
            miss_m: mean(offsets().flatten().map(|(offset, ray)| offset.cross(&ray).norm())).unwrap_or(0.0),
            untouched: mean(untouched).unwrap_or(0.5),
        }
    }
}

impl Quality {
    /// The expected mean error of the joints. The formal figure is too small, because errors are shared; the
    /// disagreements that the fit could not resolve show how much so.
    pub fn sigma_m(&self) -> f64 {
        1.5 * self.formal_m + 0.4 * self.miss_m + 0.006 * self.untouched
    }
}
