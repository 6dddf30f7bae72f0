//! Gauss-Newton over a state at each frame. The cost is the sum of squared whitened residuals: of the pictures' poses,
//! of the preintegrated IMU between neighbours, of the bias's random walk, and of priors. The banded Cholesky solve
//! is a Kalman filter and its Rauch-Tung-Striebel pass in one.

use nalgebra::{DMatrix, DVector, SMatrix, SVector};
use vision::solve::{BandMatrix, Cholesky};

use crate::settings::INERTIAL;

/// `N` unknowns at each frame, and `M` that all share. Rows are whitened, and the unknowns are corrections.
pub struct Chain<const N: usize, const M: usize> {
    band: BandMatrix,
    border: DMatrix<f64>,
    corner: SMatrix<f64, M, M>,
    rhs: DVector<f64>,
    shared_rhs: SVector<f64, M>,
    cost: f64,
}

/// What the IMU says of the step from one frame to the next, whitened as for the quietest IMU.
pub struct Step<const R: usize, const N: usize, const M: usize> {
    pub earlier_jacobian: SMatrix<f64, R, N>,
    pub later_jacobian: SMatrix<f64, R, N>,
    pub shared_jacobian: SMatrix<f64, R, M>,
    pub residual: SVector<f64, R>,
}

pub struct Solved<const N: usize, const M: usize> {
    pub own: Vec<SVector<f64, N>>,
    pub shared: SVector<f64, M>,
    /// −2 log of the data's likelihood, up to a constant.
    deviance: f64,
    factor: Cholesky,
    border: DMatrix<f64>,
    corner: SMatrix<f64, M, M>,
}

/// How far the IMU is believed.
#[derive(Clone, Copy)]
pub struct Belief {
    /// Its noise, in multiples of the quietest.
    noise: f64,
    /// Whether a step with a large residual, as at a knock or a saturation, gives way to the pictures.
    robust: bool,
}

impl<const N: usize, const M: usize> Chain<N, M> {
    pub fn new(frames: usize) -> Self {
        Self {
            band: BandMatrix::zeros(frames * N, 2 * N - 1),
            border: DMatrix::zeros(frames * N, M),
            corner: SMatrix::zeros(),
            rhs: DVector::zeros(frames * N),
            shared_rhs: SVector::zeros(),
            cost: 0.0,
        }
    }

    /// A prior on three of one frame's unknowns, from `first` on, which are now `residual` away from its mean.
    pub fn add_prior(
        &mut self,
        frame: usize,
        first: usize,
        information: &SMatrix<f64, 3, 3>,
        residual: &SVector<f64, 3>,
    ) {
        self.band.add_block(frame * N + first, frame * N + first, information);
        let mut rhs = self.rhs.fixed_rows_mut::<3>(frame * N + first);
        rhs -= information * residual;
        self.cost += residual.dot(&(information * residual));
    }

    /// Keeps the shared unknowns' corrections near `-residual`.
    pub fn add_shared_prior(&mut self, information: &SMatrix<f64, M, M>, residual: &SVector<f64, M>) {
        self.corner += information;
        self.shared_rhs -= information * residual;
        self.cost += residual.dot(&(information * residual));
    }

    /// Lets the last three unknowns, a bias, wander by `sigma` from one frame to the next; they now differ by `change`.
    pub fn add_random_walk(&mut self, frame: usize, sigma: f64, change: &SVector<f64, 3>) {
        let later_jacobian = SMatrix::<f64, 3, N>::from_fn(|row, column| f64::from(column + 3 == row + N) / sigma);
        self.add(
            frame,
            &Step {
                earlier_jacobian: -later_jacobian,
                later_jacobian,
                shared_jacobian: SMatrix::zeros(),
                residual: change / sigma,
            },
            1.0,
        );
    }

    pub fn add_imu_step<const R: usize>(&mut self, frame: usize, step: &Step<R, N, M>, belief: Belief) {
        let ratio = if belief.robust { step.residual.norm() / (belief.noise * INERTIAL.loss_scale) } else { 0.0 };
        self.add(frame, step, 1.0 / (belief.noise.powi(2) * (1.0 + ratio * ratio)));
        self.cost += 2.0 * R as f64 * belief.noise.ln();
    }

    fn add<const R: usize>(&mut self, frame: usize, step: &Step<R, N, M>, weight: f64) {
        for (start, jacobian) in [(frame * N, &step.earlier_jacobian), (frame * N + N, &step.later_jacobian)] {
            let weighted = jacobian.transpose() * weight;
            self.band.add_block(start, start, &(weighted * jacobian));
            let mut border = self.border.fixed_view_mut::<N, M>(start, 0);
            border += weighted * step.shared_jacobian;
            let mut rhs = self.rhs.fixed_rows_mut::<N>(start);
            rhs -= weighted * step.residual;
        }
        self.band.add_block(
            frame * N + N,
            frame * N,
            &(step.later_jacobian.transpose() * weight * step.earlier_jacobian),
        );
        self.corner += step.shared_jacobian.transpose() * weight * step.shared_jacobian;
        self.shared_rhs -= step.shared_jacobian.transpose() * weight * step.residual;
        self.cost += weight * step.residual.norm_squared();
    }

    fn solve(self) -> Option<Solved<N, M>> {
        let factor = self.band.cholesky(0.0)?;
        let corner = DMatrix::from_column_slice(M, M, self.corner.as_slice());
        let shared_rhs = DVector::from_column_slice(self.shared_rhs.as_slice());
        let (own, shared) = factor.solve_bordered(self.border.clone(), &corner, self.rhs.clone(), &shared_rhs)?;
        Some(Solved {
            deviance: self.cost - own.dot(&self.rhs) - shared.dot(&shared_rhs) + factor.log_determinant(),
            own: own.as_slice().chunks_exact(N).map(SVector::from_column_slice).collect(),
            shared: SVector::from_column_slice(shared.as_slice()),
            factor,
            border: self.border,
            corner: self.corner,
        })
    }
}

impl<const N: usize, const M: usize> Solved<N, M> {
    /// For each frame, the summed variance of its first three unknowns.
    pub fn variances(&self) -> Vec<f64> {
        self.factor.inverse_diagonal().chunks_exact(N).map(|own| own[..3].iter().sum()).collect()
    }

    pub fn shared_covariance(mut self) -> Option<SMatrix<f64, M, M>> {
        self.border.as_mut_slice().chunks_exact_mut(self.own.len() * N).for_each(|column| self.factor.forward(column));
        (self.corner - self.border.tr_mul(&self.border)).try_inverse()
    }
}

pub trait Smoother<const N: usize, const M: usize>: Sync {
    fn chain(&self, belief: Belief) -> Chain<N, M>;

    fn correct(&mut self, solved: &Solved<N, M>);

    /// Fits with the IMU's noise at its likeliest. An IMU that is noisy, vibrating or badly calibrated thereby leaves
    /// the pictures' poses as they are.
    fn smooth(&mut self) -> Option<Solved<N, M>> {
        const FIRST: Belief = Belief { noise: INERTIAL.first_noise, robust: false };
        for _ in 0..2 {
            self.correct(&self.chain(FIRST).solve()?);
        }
        let at = |noise: f64| Some((noise, self.chain(Belief { noise, robust: false }).solve()?));
        let mut best = at(1.0)?;
        for doubling in 1..=INERTIAL.noise_doublings {
            let Some(better) = at(2f64.powi(doubling)).filter(|next| next.1.deviance < best.1.deviance) else { break };
            best = better;
        }
        let (noise, mut solved) = best;
        for _ in 0..3 {
            self.correct(&solved);
            solved = self.chain(Belief { noise, robust: true }).solve()?;
        }
        self.correct(&solved);
        Some(solved)
    }
}
