//! All terms over a list of nodes. The normal equations are banded in time, with a border for the wearer.

use nalgebra::{DMatrix, DVector, SVector};
use rayon::prelude::*;
use vision::solve::{BandMatrix, Problem};

use super::node::Node;
use super::rows::Rows;
use super::{motion, terms};
use crate::model::{Articulated, FREEDOMS, Grip, Posed, Shaped};
use crate::settings::Terms;

#[derive(Clone)]
pub struct State {
    /// One for each node.
    pub grips: Vec<Grip>,
    pub wearer: DVector<f64>,
}

pub struct Fit<'a> {
    pub hands: &'a [Articulated<'a>; 2],
    /// In runs, each in order of time.
    pub nodes: Vec<Node>,
    pub terms: &'a Terms,
    /// Whether the wearer's shape and offsets are unknowns too.
    pub learns_wearer: bool,
}

pub struct System {
    band: BandMatrix,
    border: DMatrix<f64>,
    corner: DMatrix<f64>,
    pub grips_gradient: DVector<f64>,
    pub wearer_gradient: DVector<f64>,
}

impl<'a> Fit<'a> {
    pub fn shaped(&self, state: &State) -> [Shaped<'a>; 2] {
        self.hands.each_ref().map(|hand| hand.shaped(&state.wearer))
    }

    /// A node's rows: those that may bear on the landmarks' offsets, those that bear on the shape at most, and
    /// those that reach the next nodes. Without `slopes`, only their costs.
    pub fn rows(&self, index: usize, state: &State, shaped: &[Shaped; 2], slopes: bool) -> [Rows; 3] {
        let (node, grip) = (&self.nodes[index], &state.grips[index]);
        let linked = self.nodes[index..].iter().take(3).take_while(|later| later.run == node.run);
        let times_s: Vec<f64> = linked.map(|later| later.time_s).collect();
        let shared =
            [state.wearer.len(), self.hands[0].shape_count()].map(|count| count * usize::from(self.learns_wearer));
        let widths = [FREEDOMS + shared[0], FREEDOMS + shared[1], FREEDOMS * times_s.len()];
        let [mut marks, mut skin, mut moves] = widths.map(|width| Rows::new(width * usize::from(slopes)));

        let posed = Posed::new(&shaped[node.side as usize], grip);
        let posed = if slopes && self.learns_wearer { posed.with_shape_slopes() } else { posed };
        terms::reprojection(&mut marks, &posed, &node.views, self.terms);
        if let Some(range_m) = node.pose_range_m {
            terms::pose(&mut marks, &posed, &node.views, range_m, self.terms);
        }
        terms::contacts(&mut skin, &posed, &node.contacts);
        terms::habits(&mut skin, &grip.angles, self.terms);
        terms::ranges(&mut skin, &grip.angles, self.terms);
        terms::bends(&mut skin, &posed, self.terms);
        if times_s.len() >= 2 {
            motion::speeds(&mut moves, &state.grips[index..][..2], &times_s, self.terms);
        }
        if times_s.len() == 3 {
            motion::accelerations(&mut moves, &state.grips[index..][..3], &times_s, self.terms);
        }
        [marks, skin, moves]
    }

    /// The weight of each of the wearer's unknowns toward zero. Errors repeat from node to node, so more nodes
    /// are not that much more evidence, and the prior grows with them.
    fn wearer_weights(&self, count: usize) -> DVector<f64> {
        let seen_s: f64 =
            self.nodes.chunk_by(|a, b| a.run == b.run).map(|run| run[run.len() - 1].time_s - run[0].time_s).sum();
        let repeats = (self.nodes.len() as f64
            / (seen_s / self.terms.fresh_errors_s).clamp(1.0, self.terms.independent_knots))
        .max(1.0);
        let shapes = self.hands[0].shape_count();
        DVector::from_fn(count, |index, _| repeats * if index < shapes { 1.0 } else { self.terms.offset_mm.powi(-2) })
    }

    fn wearer_cost(&self, state: &State) -> f64 {
        self.wearer_weights(state.wearer.len()).dot(&state.wearer.component_mul(&state.wearer))
    }
}

impl Problem for Fit<'_> {
    type State = State;
    type System = System;

    fn cost(&self, state: &State) -> f64 {
        let shaped = self.shaped(state);
        let of_node = |index| self.rows(index, state, &shaped, false).iter().map(|rows| rows.cost).sum();
        let costs: Vec<f64> = (0..self.nodes.len()).into_par_iter().map(of_node).collect();
        costs.iter().sum::<f64>() + self.wearer_cost(state)
    }

    fn linearise(&self, state: &State) -> (System, f64) {
        let shaped = self.shaped(state);
        let of_node = |index| self.rows(index, state, &shaped, true).map(|rows| (rows.gram(), rows.cost));
        let grams: Vec<_> = (0..self.nodes.len()).into_par_iter().map(of_node).collect();

        let (size, shared) = (FREEDOMS * self.nodes.len(), state.wearer.len() * usize::from(self.learns_wearer));
        let weights = self.wearer_weights(shared);
        let mut system = System {
            band: BandMatrix::zeros(size, 2 * FREEDOMS + 2),
            border: DMatrix::zeros(size, shared),
            corner: DMatrix::from_diagonal(&weights),
            grips_gradient: DVector::zeros(size),
            wearer_gradient: weights.component_mul(&state.wearer.rows(0, shared)),
        };
        let mut cost = self.wearer_cost(state);
        for (index, [marks, skin, moves]) in grams.iter().enumerate() {
            system.add_own(FREEDOMS * index, &marks.0);
            system.add_own(FREEDOMS * index, &skin.0);
            system.add_links(FREEDOMS * index, &moves.0);
            cost += marks.1 + skin.1 + moves.1;
        }
        (system, cost)
    }

    fn step(&self, state: &State, system: &System, damping: f64) -> Option<State> {
        let corner = &system.corner + DMatrix::from_diagonal(&system.corner.diagonal()) * damping;
        let (grips, wearer) = system.band.cholesky(damping)?.solve_bordered(
            system.border.clone(),
            &corner,
            -&system.grips_gradient,
            &-&system.wearer_gradient,
        )?;
        Some(state.stepped(&grips, &wearer))
    }
}

impl State {
    /// `wearer` may be empty.
    pub fn stepped(&self, grips: &DVector<f64>, wearer: &DVector<f64>) -> Self {
        let steps = grips.as_slice().chunks_exact(FREEDOMS).map(SVector::from_row_slice);
        Self {
            grips: self.grips.iter().zip(steps).map(|(grip, step)| grip.stepped(&step)).collect(),
            wearer: &self.wearer + wearer.clone().resize_vertically(self.wearer.len(), 0.0),
        }
    }
}

impl System {
    fn add_own(&mut self, at: usize, gram: &DMatrix<f64>) {
        let (last, shared) = (gram.nrows() - 1, gram.nrows() - 1 - FREEDOMS);
        self.band.add_block(at, at, &gram.view((0, 0), (FREEDOMS, FREEDOMS)));
        let add = |mut to: nalgebra::DMatrixViewMut<f64>, from: (usize, usize)| to += gram.view(from, to.shape());
        add(self.grips_gradient.view_mut((at, 0), (FREEDOMS, 1)), (0, last));
        add(self.border.view_mut((at, 0), (FREEDOMS, shared)), (0, FREEDOMS));
        add(self.corner.view_mut((0, 0), (shared, shared)), (FREEDOMS, FREEDOMS));
        add(self.wearer_gradient.view_mut((0, 0), (shared, 1)), (FREEDOMS, last));
    }

    /// Motion ties each unknown only to its like in other nodes, which is what keeps the band narrow.
    fn add_links(&mut self, at: usize, gram: &DMatrix<f64>) {
        let last = gram.nrows() - 1;
        for (row, column) in (0..last).flat_map(|column| (column..last).map(move |row| (row, column))) {
            if gram[(row, column)] != 0.0 {
                self.band.add(at + row, at + column, gram[(row, column)]);
            }
        }
        (0..last).for_each(|row| self.grips_gradient[at + row] += gram[(row, last)]);
    }
}
