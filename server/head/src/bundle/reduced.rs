//! The reduced camera system, solved by preconditioned conjugate gradients on the Schur complement.
//!
//! Eliminating the landmarks from the normal equations `[U W; Wᵀ V]` leaves `S = U − W V⁻¹ Wᵀ`, whose unknowns are the
//! steps of the poses and cameras; the landmarks' follow by back-substitution. The preconditioner is cluster Jacobi.
//! `S` is never formed: in one room every keyframe shares landmarks with every other, so it would grow with the square
//! of the recording's length.

use nalgebra::{Matrix6, Vector3, Vector6};
use rand::prelude::*;
use rayon::prelude::*;
use vision::solve::{BandMatrix, Cholesky};

use super::linearise::{ExtraParameters, Part};
use super::{Bundle, State};
use crate::settings::SOLVING;

/// The preconditioner is exact within runs of this many blocks, so a window that short is solved in one iteration.
const CLUSTER: usize = 8;

type Blocks = Vec<Vector6<f64>>;

pub struct Step {
    pub blocks: Blocks,
    pub places: Vec<Vector3<f64>>,
    /// The fall in cost that is expected of the blocks' steps.
    pub gain: f64,
}

pub struct ReducedSystem {
    parts: Vec<Part>,
    diagonal: Vec<Matrix6<f64>>,
    /// A keyframe's block, a camera's, and the entries between them.
    between: Vec<(usize, usize, Matrix6<f64>)>,
    preconditioner: Option<Cholesky>,
    pub cost: f64,
}

impl ReducedSystem {
    pub fn new(bundle: &Bundle, state: &State, extra: Option<ExtraParameters>) -> Self {
        let parts = bundle.parts(state, extra);
        let keyframes = bundle.scope.keyframes.len();
        let cameras = bundle.scope.cameras.len();
        // Whatever no landmark holds stays put: to within a metre and a radian, and a mount to within half a degree.
        let stay = |block: usize| {
            Matrix6::from_diagonal(&Vector6::from_fn(|row, _| {
                if block >= keyframes && row < 3 { SOLVING.mount_information } else { 1.0 }
            }))
        };
        let diagonal = (0..keyframes + cameras)
            .map(|block| parts.iter().fold(stay(block), |sum, part| sum + part.diagonal[block]));
        let between = (0..keyframes * cameras).map(|pair| {
            (pair / cameras, keyframes + pair % cameras, parts.iter().map(|part| part.with_cameras[pair]).sum())
        });
        let diagonal = diagonal.collect();
        let between = between.collect();
        let cost = parts.iter().map(|part| part.cost).sum();
        let mut reduced = Self { parts, diagonal, between, preconditioner: None, cost };
        reduced.preconditioner = reduced.clusters().cholesky(1e-9);
        reduced
    }

    /// The entries of the Schur complement between blocks of one cluster.
    fn clusters(&self) -> BandMatrix {
        let of_part = |part: &Part| {
            let mut sums = vec![[Matrix6::zeros(); CLUSTER]; self.diagonal.len()];
            let by_point = part.points.iter().map(|point| &part.links[point.links.clone()]);
            for links in by_point.flat_map(|links| links.chunk_by(|a, b| a.block / CLUSTER == b.block / CLUSTER)) {
                for (index, earlier) in links.iter().enumerate() {
                    let transposed = earlier.coupling.transpose();
                    for later in &links[index..] {
                        sums[later.block][earlier.block % CLUSTER] -= later.coupling * transposed;
                    }
                }
            }
            sums
        };
        let mut band = BandMatrix::zeros(6 * self.diagonal.len(), 6 * CLUSTER - 1);
        for sums in self.parts.par_iter().map(of_part).collect::<Vec<_>>() {
            for (row, sums) in sums.iter().enumerate() {
                let columns = (row - row % CLUSTER..=row).zip(sums);
                columns.for_each(|(column, sum)| band.add_block(6 * row, 6 * column, sum));
            }
        }
        self.diagonal.iter().enumerate().for_each(|(block, own)| band.add_block(6 * block, 6 * block, own));
        for (keyframe, camera, entries) in self.between.iter().filter(|(a, b, _)| a / CLUSTER == b / CLUSTER) {
            band.add_block(6 * camera, 6 * keyframe, &entries.transpose());
        }
        band
    }

    /// The sum over all parts of what `add` puts into a list of zeros.
    fn gather(&self, add: impl Fn(usize, &Part, &mut Blocks) + Sync) -> Blocks {
        let sums = self.parts.par_iter().enumerate().map(|(index, part)| {
            let mut sum = vec![Vector6::zeros(); self.diagonal.len()];
            add(index, part, &mut sum);
            sum
        });
        let sums: Vec<Blocks> = sums.collect();
        (0..self.diagonal.len()).map(|block| sums.iter().map(|sum| sum[block]).sum()).collect()
    }

    /// `S` times a vector.
    fn times(&self, blocks: &Blocks) -> Blocks {
        let mut product = self.gather(|_, part, product| {
            for links in part.points.iter().map(|point| &part.links[point.links.clone()]) {
                let moved: Vector3<f64> = links.iter().map(|link| link.coupling.tr_mul(&blocks[link.block])).sum();
                links.iter().for_each(|link| product[link.block] -= link.coupling * moved);
            }
        });
        product.iter_mut().zip(&self.diagonal).zip(blocks).for_each(|((sum, own), block)| *sum += own * block);
        for &(keyframe, camera, entries) in &self.between {
            product[keyframe] += entries * blocks[camera];
            product[camera] += entries.tr_mul(&blocks[keyframe]);
        }
        product
    }

    fn precondition(&self, blocks: &Blocks) -> Blocks {
        let mut flat: Vec<f64> = blocks.iter().flatten().copied().collect();
        self.preconditioner.iter().for_each(|factor| factor.solve(&mut flat));
        flat.chunks_exact(6).map(Vector6::from_column_slice).collect()
    }

    /// Solves `S x = residual`, until the residual's norm under the preconditioner has shrunk by `tolerance`.
    fn conjugate_gradients(&self, mut residual: Blocks, tolerance: f64) -> Blocks {
        let mut solution = vec![Vector6::zeros(); residual.len()];
        let mut direction = self.precondition(&residual);
        let mut norm_squared = dot(&residual, &direction);
        let enough = norm_squared * tolerance * tolerance;
        for _ in 0..SOLVING.max_cg_iterations {
            if norm_squared <= enough {
                break;
            }
            let product = self.times(&direction);
            let step = norm_squared / dot(&direction, &product);
            solution.iter_mut().zip(&direction).for_each(|(block, direction)| *block += direction * step);
            residual.iter_mut().zip(&product).for_each(|(block, product)| *block -= product * step);
            let preconditioned = self.precondition(&residual);
            let before = std::mem::replace(&mut norm_squared, dot(&residual, &preconditioned));
            direction.iter_mut().zip(&preconditioned).for_each(|(direction, preconditioned)| {
                *direction = preconditioned + *direction * (norm_squared / before)
            });
        }
        solution
    }

    /// The Gauss-Newton step.
    pub fn step(&self) -> Step {
        let rhs = self.gather(|_, part, sum| part.links.iter().for_each(|link| sum[link.block] -= link.gradient));
        let blocks = self.conjugate_gradients(rhs.clone(), SOLVING.step_tolerance);
        let places = self.parts.par_iter().flat_map_iter(|part| {
            part.points.iter().map(|point| {
                let gradients =
                    part.links[point.links.clone()].iter().map(|link| link.coupling.tr_mul(&blocks[link.block]));
                -point.whitening.tr_mul(&(gradients.sum::<Vector3<f64>>() + point.gradient))
            })
        });
        Step { places: places.collect(), gain: dot(&rhs, &blocks), blocks }
    }

    /// The step of the blocks if each landmark's gradient had a random sign.
    pub fn resampled(&self, seed: u64) -> Blocks {
        let gradients = self.gather(|index, part, sum| {
            let mut random = SmallRng::seed_from_u64(seed << 32 | index as u64);
            for point in &part.points {
                let sign = if random.random() { 1.0 } else { -1.0 };
                part.links[point.links.clone()].iter().for_each(|link| sum[link.block] += link.gradient * sign);
            }
        });
        self.conjugate_gradients(gradients, SOLVING.resampling_tolerance)
    }
}

fn dot(a: &Blocks, b: &Blocks) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.dot(b)).sum()
}
