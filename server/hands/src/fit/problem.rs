//! All terms over a list of knots. The unknowns are each knot's pose and, if it is being learned, the wearer's shape;
//! the normal equations are banded in time, with a border for the shape.

use nalgebra::{DMatrix, DVector, SVector};
use rayon::prelude::*;
use vision::solve::{BandMatrix, Problem};

use super::knot::Knot;
use super::rows::Rows;
use super::{motion, terms};
use crate::model::{Articulated, FREEDOMS, PoseParameters, Posed, Shaped};
use crate::settings::Terms;

#[derive(Clone)]
pub struct State {
    /// One for each knot.
    pub poses: Vec<PoseParameters>,
    pub shape: DVector<f64>,
}

pub struct Fit<'a> {
    pub hands: &'a [Articulated<'a>; 2],
    /// Track by track, each in order of time.
    pub knots: Vec<Knot<'a>>,
    pub terms: &'a Terms,
    /// The weight of each shape coefficient toward zero, if they are unknowns too.
    pub shape_prior: Option<f64>,
}

pub struct System {
    band: BandMatrix,
    border: DMatrix<f64>,
    corner: DMatrix<f64>,
    pub poses_gradient: DVector<f64>,
    pub shape_gradient: DVector<f64>,
}

impl<'a> Fit<'a> {
    pub fn shaped(&self, state: &State) -> [Shaped<'a>; 2] {
        self.hands.each_ref().map(|hand| hand.shaped(&state.shape))
    }

    fn shape_unknowns(&self) -> usize {
        self.shape_prior.map_or(0, |_| self.hands[0].shape_count())
    }

    /// A knot's own rows. Without `jacobian`, only their cost.
    pub fn own_rows(&self, index: usize, state: &State, shaped: &[Shaped; 2], jacobian: bool) -> Rows {
        let knot = &self.knots[index];
        let pose = &state.poses[index];
        let mut rows = Rows::new((FREEDOMS + self.shape_unknowns()) * usize::from(jacobian));
        let posed = Posed::new(&shaped[knot.side as usize], pose);
        let posed = if jacobian && self.shape_prior.is_some() { posed.with_shape_jacobian() } else { posed };
        terms::reprojection(&mut rows, &posed, knot.observation, self.terms);
        terms::relative_depth(&mut rows, &posed, knot.observation, self.terms);
        terms::contacts(&mut rows, &posed, &knot.contacts);
        terms::pose_prior(&mut rows, &pose.angles, self.terms);
        terms::grasp_prior(&mut rows, &pose.angles, knot.observation, self.terms);
        terms::joint_limits(&mut rows, &pose.angles, self.terms);
        terms::bend_limits(&mut rows, &posed, self.terms);
        rows
    }

    /// The rows that tie a knot to the next ones.
    fn motion_rows(&self, index: usize, state: &State, jacobian: bool) -> Rows {
        let knots = &self.knots[index..];
        let linked = knots.iter().take(3).take_while(|later| later.track == knots[0].track).count();
        let mut rows = Rows::new(FREEDOMS * linked * usize::from(jacobian));
        if linked >= 2 {
            motion::hidden_digits(&mut rows, &knots[..2], &state.poses[index..], self.terms);
        }
        if linked == 3 {
            motion::accelerations(&mut rows, knots, &state.poses[index..], self.terms);
        }
        rows
    }

    fn shape_cost(&self, state: &State) -> f64 {
        self.shape_prior.unwrap_or(0.0) * state.shape.norm_squared()
    }
}

impl Problem for Fit<'_> {
    type State = State;
    type System = System;

    fn cost(&self, state: &State) -> f64 {
        let shaped = self.shaped(state);
        let of_knot =
            |index| self.own_rows(index, state, &shaped, false).cost + self.motion_rows(index, state, false).cost;
        let costs: Vec<f64> = (0..self.knots.len()).into_par_iter().map(of_knot).collect();
        costs.iter().sum::<f64>() + self.shape_cost(state)
    }

    fn linearise(&self, state: &State) -> (System, f64) {
        let shaped = self.shaped(state);
        let of_knot = |index| {
            let own = self.own_rows(index, state, &shaped, true);
            let motion = self.motion_rows(index, state, true);
            (own.gram(), motion.sparse_gram(), own.cost + motion.cost)
        };
        let grams: Vec<_> = (0..self.knots.len()).into_par_iter().map(of_knot).collect();

        let size = FREEDOMS * self.knots.len();
        let shared = self.shape_unknowns();
        let prior = self.shape_prior.unwrap_or(0.0);
        let mut system = System {
            // Motion ties each unknown only to its like in other knots, which is what keeps the band narrow.
            band: BandMatrix::zeros(size, 2 * FREEDOMS + 2),
            border: DMatrix::zeros(size, shared),
            corner: DMatrix::from_diagonal_element(shared, shared, prior),
            poses_gradient: DVector::zeros(size),
            shape_gradient: state.shape.rows(0, shared) * prior,
        };
        let mut cost = self.shape_cost(state);
        for (index, (own, motion, own_cost)) in grams.iter().enumerate() {
            let at = FREEDOMS * index;
            system.add_own(at, own);
            for &(row, column, value) in motion {
                match row {
                    Some(row) => system.band.add(at + row, at + column, value),
                    None => system.poses_gradient[at + column] += value,
                }
            }
            cost += own_cost;
        }
        (system, cost)
    }

    fn step(&self, state: &State, system: &System, damping: f64) -> Option<State> {
        let corner = &system.corner + DMatrix::from_diagonal(&system.corner.diagonal()) * damping;
        let factor = system.band.cholesky(damping)?;
        let (poses, shape) =
            factor.solve_bordered(system.border.clone(), &corner, -&system.poses_gradient, &-&system.shape_gradient)?;
        Some(state.stepped(&poses, &shape))
    }
}

impl State {
    /// `shape` may be empty.
    pub fn stepped(&self, poses: &DVector<f64>, shape: &DVector<f64>) -> Self {
        let steps = poses.as_slice().chunks_exact(FREEDOMS).map(SVector::from_row_slice);
        Self {
            poses: self.poses.iter().zip(steps).map(|(pose, step)| pose.stepped(&step)).collect(),
            shape: &self.shape + shape.clone().resize_vertically(self.shape.len(), 0.0),
        }
    }
}

impl System {
    fn add_own(&mut self, at: usize, gram: &DMatrix<f64>) {
        let last = gram.nrows() - 1;
        let shared = last - FREEDOMS;
        self.band.add_block(at, at, &gram.view((0, 0), (FREEDOMS, FREEDOMS)));
        let add = |mut to: nalgebra::DMatrixViewMut<f64>, from: (usize, usize)| to += gram.view(from, to.shape());
        add(self.poses_gradient.view_mut((at, 0), (FREEDOMS, 1)), (0, last));
        add(self.border.view_mut((at, 0), (FREEDOMS, shared)), (0, FREEDOMS));
        add(self.corner.view_mut((0, 0), (shared, shared)), (FREEDOMS, FREEDOMS));
        add(self.shape_gradient.view_mut((0, 0), (shared, 1)), (FREEDOMS, last));
    }
}
