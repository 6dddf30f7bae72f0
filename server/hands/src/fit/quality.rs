//! How well a knot's pose is known once the fit is done.

use nalgebra::{DMatrix, Vector3};
use shared::hand::JOINTS;
use vision::statistics::mean;

use super::problem::{Fit, State};
use crate::model::{FREEDOMS, Posed, Shaped};

impl Fit<'_> {
    /// The expected mean error of the joints. The formal figure is too small, because errors are shared; the
    /// disagreements that the fit could not resolve show how much so. A hand far from the model's mean adds to it,
    /// since its joints lie less surely where the model has them.
    pub fn sigma_m(&self, index: usize, state: &State, shaped: &[Shaped; 2]) -> f64 {
        let knot = &self.knots[index];
        let posed = Posed::new(&shaped[knot.side as usize], &state.poses[index]);
        let normal = self.own_rows(index, state, shaped, true).gram().resize(FREEDOMS, FREEDOMS, 0.0);
        let off_rays_m = knot.observation.views.iter().flat_map(|view| {
            view.landmarks
                .iter()
                .zip(&posed.joints)
                .map(|(landmark, joint)| (joint - view.origin).cross(&landmark.bearing()).norm())
        });
        let oddness = state.shape.norm() / (state.shape.len() as f64).sqrt();
        let [by_formal, by_residual, by_oddness_m] = self.terms.error_model;
        by_formal * formal_m(&posed, normal).unwrap_or(f64::INFINITY)
            + by_residual * mean(off_rays_m).unwrap_or(0.0)
            + by_oddness_m * oddness
    }
}

/// The joints' mean standard deviation by a knot's own terms, if their errors were independent.
fn formal_m(posed: &Posed, normal: DMatrix<f64>) -> Option<f64> {
    let mut jacobian = DMatrix::zeros(FREEDOMS, 3 * JOINTS);
    for (index, row) in jacobian.as_mut_slice().chunks_exact_mut(FREEDOMS).enumerate() {
        posed.joint_jacobian(index / 3, &Vector3::ith(index % 3, 1.0), row);
    }
    let spread = normal.cholesky()?.l().solve_lower_triangular(&jacobian)?;
    mean((0..JOINTS).map(|joint| spread.columns(3 * joint, 3).norm()))
}
