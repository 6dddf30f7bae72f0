//! Residuals and their Jacobians, gathered into normal equations.

use nalgebra::{DMatrix, DMatrixView};
use vision::solve::Loss;

/// Rows over `width` unknowns. With no unknowns, it only adds up the cost.
pub struct Rows {
    width: usize,
    /// Each row's Jacobian and then its residual, all weighted.
    values: Vec<f64>,
    pub cost: f64,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, values: Vec::new(), cost: 0.0 }
    }

    /// Residuals, in standard deviations, that share one loss. `jacobian` fills the zeroed row of one of them.
    #[inline]
    pub fn add<const N: usize>(
        &mut self,
        residuals: [f64; N],
        weight: f64,
        loss: Loss,
        jacobian: impl Fn(usize, &mut [f64]),
    ) {
        let (cost, robust) = loss.cost_and_weight(residuals.iter().map(|residual| residual * residual).sum());
        self.cost += weight * cost;
        if self.width == 0 || weight == 0.0 {
            return;
        }
        let scale = (weight * robust).sqrt();
        for (index, residual) in residuals.into_iter().enumerate() {
            let start = self.values.len();
            self.values.resize(start + self.width, 0.0);
            jacobian(index, &mut self.values[start..]);
            self.values.push(residual);
            self.values[start..].iter_mut().for_each(|value| *value *= scale);
        }
    }

    /// A C¹ barrier: nothing until `excess` passes zero, and then its square.
    pub fn barrier(&mut self, excess: f64, weight: f64, jacobian: impl Fn(&mut [f64])) {
        if excess > 0.0 {
            self.add([excess], weight, Loss::Squared, |_, row| jacobian(row));
        }
    }

    /// `[J r]ᵀ [J r]`: the normal matrix, with the gradient as its last column.
    pub fn gram(&self) -> DMatrix<f64> {
        let side = self.width + 1;
        let columns = DMatrixView::from_slice(&self.values, side, self.values.len() / side);
        columns * columns.transpose()
    }

    /// The same for rows that are mostly zero, as terms to add up: the row, column and value of each in the lower
    /// triangle, with no row for one of the gradient.
    pub fn sparse_gram(&self) -> Vec<(Option<usize>, usize, f64)> {
        let mut terms = Vec::new();
        let mut used = Vec::new();
        for values in self.values.chunks_exact(self.width + 1) {
            used.clear();
            used.extend((0..self.width).filter(|&unknown| values[unknown] != 0.0));
            for (place, &column) in used.iter().enumerate() {
                terms.extend(used[place..].iter().map(|&row| (Some(row), column, values[row] * values[column])));
                terms.push((None, column, values[self.width] * values[column]));
            }
        }
        terms
    }
}
