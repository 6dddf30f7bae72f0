//! Symmetric positive definite matrices whose entries lie near the diagonal, as those of a path through
//! time do. Banded Cholesky factorisation solves one in time linear in its size.

use nalgebra::{DMatrix, DVector, Dim, Matrix, RawStorage};

/// The lower triangle, row by row.
#[derive(Clone)]
pub struct BandMatrix {
    entries: Vec<f64>,
    /// How far left of the diagonal an entry may lie.
    bandwidth: usize,
    size: usize,
}

impl BandMatrix {
    pub fn zeros(size: usize, bandwidth: usize) -> Self {
        Self { entries: vec![0.0; size * (bandwidth + 1)], bandwidth, size }
    }

    #[inline(always)]
    fn index(&self, row: usize, column: usize) -> usize {
        assert!(column <= row && row - column <= self.bandwidth, "outside the band");
        (row + 1) * self.bandwidth + column
    }

    /// Adds to an entry on or below the diagonal.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        let index = self.index(row, column);
        self.entries[index] += value;
    }

    /// Adds those entries of `block`, placed at (`row`, `column`), that fall on or below the diagonal.
    pub fn add_block<R: Dim, C: Dim, S>(&mut self, row: usize, column: usize, block: &Matrix<f64, R, C, S>)
    where
        S: RawStorage<f64, R, C>,
    {
        for down in column.saturating_sub(row)..block.nrows() {
            let start = self.index(row + down, column);
            let count = block.ncols().min(row + down + 1 - column);
            for (across, entry) in self.entries[start..][..count].iter_mut().enumerate() {
                *entry += block[(down, across)];
            }
        }
    }

    /// Factorises the matrix with its diagonal scaled by `1 + damping`; `None` unless that is positive definite.
    pub fn cholesky(&self, damping: f64) -> Option<Cholesky> {
        let mut lower = self.clone();
        crate::simd::vectorised(
            #[inline(always)]
            || {
                for row in 0..lower.size {
                    let earliest = row.saturating_sub(lower.bandwidth);
                    // Leading zeros stay zero, and block rows have many.
                    let start = lower.index(row, earliest);
                    let first =
                        earliest + lower.entries[start..][..row - earliest].iter().take_while(|&&v| v == 0.0).count();
                    for column in first..=row {
                        let own = lower.index(row, first);
                        let other = lower.index(column, first);
                        let count = column - first;
                        let known = dot(&lower.entries[own..][..count], &lower.entries[other..][..count]);
                        let entry = lower.entries[own + count];
                        lower.entries[own + count] = if column < row {
                            (entry - known) / lower.entries[other + count]
                        } else {
                            Some(entry * (1.0 + damping) - known).filter(|&pivot| pivot > 0.0)?.sqrt()
                        };
                    }
                }
                Some(())
            },
        )?;
        Some(Cholesky { lower })
    }
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_lanes, a_rest) = a.as_chunks::<8>();
    let (b_lanes, b_rest) = b.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let halves: [f64; 4] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (halves[0] + halves[2]) + (halves[1] + halves[3]) + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// `L` of `A = L Lᵀ`.
pub struct Cholesky {
    lower: BandMatrix,
}

impl Cholesky {
    /// A row's first column, its entries left of the diagonal, and its diagonal.
    #[inline(always)]
    fn row(&self, row: usize) -> (usize, &[f64], f64) {
        let first = row.saturating_sub(self.lower.bandwidth);
        let entries = &self.lower.entries[self.lower.index(row, first)..];
        (first, &entries[..row - first], entries[row - first])
    }

    /// Replaces `b` by `L⁻¹ b`.
    pub fn forward(&self, b: &mut [f64]) {
        for row in 0..self.lower.size {
            let (first, entries, diagonal) = self.row(row);
            b[row] = (b[row] - dot(entries, &b[first..row])) / diagonal;
        }
    }

    /// Replaces `b` by `L⁻ᵀ b`.
    pub fn backward(&self, b: &mut [f64]) {
        for row in (0..self.lower.size).rev() {
            let (first, entries, diagonal) = self.row(row);
            let solved = b[row] / diagonal;
            b[row] = solved;
            b[first..row].iter_mut().zip(entries).for_each(|(value, entry)| *value -= entry * solved);
        }
    }

    /// Replaces `b` by `A⁻¹ b`.
    pub fn solve(&self, b: &mut [f64]) {
        self.forward(b);
        self.backward(b);
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * (0..self.lower.size).map(|row| self.row(row).2.ln()).sum::<f64>()
    }

    /// The diagonal of `A⁻¹`, by Takahashi's recurrence, which needs only the entries within the band.
    pub fn inverse_diagonal(&self) -> Vec<f64> {
        let BandMatrix { size, bandwidth, .. } = self.lower;
        let mut inverse = BandMatrix::zeros(size, bandwidth);
        for column in (0..size).rev() {
            let below = column + 1..size.min(column + bandwidth + 1);
            let pivot = self.row(column).2;
            let factors: Vec<f64> =
                below.clone().map(|row| self.lower.entries[self.lower.index(row, column)]).collect();
            for row in below.clone().chain([column]) {
                let known = below.clone().map(|other| inverse.entries[inverse.index(row.max(other), row.min(other))]);
                let own = if row == column { 1.0 / pivot } else { 0.0 };
                let entry = (own - known.zip(&factors).map(|(a, b)| a * b).sum::<f64>()) / pivot;
                inverse.add(row, column, entry);
            }
        }
        (0..size).map(|row| inverse.entries[inverse.index(row, row)]).collect()
    }

    /// Solves `[A B; Bᵀ C] [x; y] = [a; c]`, where a few unknowns `y` are coupled to the whole path `x`, by the
    /// Schur complement of `A`.
    pub fn solve_bordered(
        &self,
        mut border: DMatrix<f64>,
        corner: &DMatrix<f64>,
        mut path: DVector<f64>,
        shared: &DVector<f64>,
    ) -> Option<(DVector<f64>, DVector<f64>)> {
        border.as_mut_slice().chunks_exact_mut(self.lower.size.max(1)).for_each(|column| self.forward(column));
        self.forward(path.as_mut_slice());
        let shared = (corner - border.tr_mul(&border)).cholesky()?.solve(&(shared - border.tr_mul(&path)));
        path -= border * &shared;
        self.backward(path.as_mut_slice());
        Some((path, shared))
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn agrees_with_a_dense_solver_with_and_without_a_border() {
        let mut random = StdRng::seed_from_u64(1);
        let path = 60;
        let extra = 3;
        let block = 20;
        let mut band = BandMatrix::zeros(path, block - 1);
        let mut dense = DMatrix::zeros(path + extra, path + extra);
        for start in (0..=path - block).step_by(5) {
            let touched = |column: usize| (start..start + block).contains(&column) || column >= path;
            let rows =
                DMatrix::from_fn(
                    30,
                    path + extra,
                    |_, column| if touched(column) { random.random_range(-1.0..1.0) } else { 0.0 },
                );
            let normal = rows.tr_mul(&rows);
            band.add_block(start, start, &normal.view((start, start), (block, block)));
            dense += normal;
        }
        let target = DVector::from_fn(path + extra, |_, _| random.random_range(-1.0..1.0));
        let factor = band.cholesky(0.0).unwrap();

        let mut alone = target.rows(0, path).into_owned();
        factor.solve(alone.as_mut_slice());
        assert!((dense.view((0, 0), (path, path)) * alone - target.rows(0, path)).norm() < 1e-9);

        let square = dense.view((0, 0), (path, path)).into_owned().cholesky().unwrap();
        assert!((square.ln_determinant() - factor.log_determinant()).abs() < 1e-9);
        assert!((square.inverse().diagonal() - DVector::from(factor.inverse_diagonal())).norm() < 1e-9);

        let border = dense.view((0, path), (path, extra));
        let corner = dense.view((path, path), (extra, extra));
        let (x, y) = factor
            .solve_bordered(
                border.into(),
                &corner.into(),
                target.rows(0, path).into(),
                &target.rows(path, extra).into(),
            )
            .unwrap();
        assert!((dense.columns(0, path) * x + dense.columns(path, extra) * y - target).norm() < 1e-9);
    }

    #[test]
    fn a_singular_matrix_is_refused() {
        assert!(BandMatrix::zeros(4, 1).cholesky(0.1).is_none());
    }
}
