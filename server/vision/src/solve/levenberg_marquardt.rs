//! Levenberg-Marquardt, over problems that solve their own normal equations as their structure allows.
//!
//! The cost is a sum of robust losses of squared residuals, `Σ ρ(‖r‖²)`. With Jacobian `J` and weights `W = ρ′`, a step
//! `δ` solves `(H + damping · diag H) δ = −Jᵀ W r`, where `H = Jᵀ W J`, and is kept only if the cost does not rise.

pub trait Problem {
    type State;
    /// The normal equations at a state.
    type System;

    fn cost(&self, state: &Self::State) -> f64;

    /// The normal equations and the cost at `state`.
    fn linearise(&self, state: &Self::State) -> (Self::System, f64);

    /// The state after one step with the diagonal scaled by `1 + damping`; `None` if that cannot be solved.
    fn step(&self, state: &Self::State, system: &Self::System, damping: f64) -> Option<Self::State>;
}

#[derive(Clone, Copy, Debug)]
pub struct LevenbergMarquardt {
    pub iterations: usize,
    /// Stop once a step lowers the cost by less than this share of it.
    pub min_gain: f64,
}

impl LevenbergMarquardt {
    /// The best state found and its cost, which is never above that of `start`.
    pub fn minimise<P: Problem>(self, problem: &P, start: P::State) -> (P::State, f64) {
        const FIRST_DAMPING: f64 = 1e-4;
        const TRIES_A_STEP: usize = 6;
        let mut state = start;
        let mut damping = FIRST_DAMPING;
        let mut reached = None;
        for _ in 0..self.iterations {
            let (system, before) = problem.linearise(&state);
            let better = (0..TRIES_A_STEP).find_map(|_| {
                let tried = problem.step(&state, &system, damping).map(|next| (problem.cost(&next), next));
                let better = tried.filter(|(cost, _)| *cost <= before);
                damping = if better.is_some() { damping / 5.0 } else { (damping * 10.0).max(FIRST_DAMPING) };
                better
            });
            let Some((cost, next)) = better else { return (state, before) };
            state = next;
            reached = Some(cost);
            if before - cost <= self.min_gain * before {
                break;
            }
        }
        let cost = reached.unwrap_or_else(|| problem.cost(&state));
        (state, cost)
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{Matrix2, Vector2};

    use super::*;

    struct Rosenbrock;

    fn residual(at: &Vector2<f64>) -> Vector2<f64> {
        Vector2::new(10.0 * (at.y - at.x * at.x), 1.0 - at.x)
    }

    impl Problem for Rosenbrock {
        type State = Vector2<f64>;
        type System = (Matrix2<f64>, Vector2<f64>);

        fn cost(&self, at: &Self::State) -> f64 {
            residual(at).norm_squared()
        }

        fn linearise(&self, at: &Self::State) -> (Self::System, f64) {
            let jacobian = Matrix2::new(-20.0 * at.x, 10.0, -1.0, 0.0);
            ((jacobian.tr_mul(&jacobian), jacobian.tr_mul(&residual(at))), self.cost(at))
        }

        fn step(&self, at: &Self::State, (normal, gradient): &Self::System, damping: f64) -> Option<Self::State> {
            Some(at - (normal + Matrix2::from_diagonal(&normal.diagonal()) * damping).cholesky()?.solve(gradient))
        }
    }

    #[test]
    fn descends_a_curved_valley_and_never_climbs() {
        let start = Vector2::new(-1.2, 1.0);
        let after = |iterations| LevenbergMarquardt { iterations, min_gain: 1e-12 }.minimise(&Rosenbrock, start);
        assert!((0..20).all(|iterations| after(iterations + 1).1 <= after(iterations).1));
        assert!((after(100).0 - Vector2::new(1.0, 1.0)).norm() < 1e-9);
    }
}
