//! One fit of both hands over the whole clip, in the world, with one shape for the wearer.

mod knot;
mod motion;
mod problem;
mod rows;
mod start;
mod terms;

use std::ops::Range;

use nalgebra::DVector;
use rayon::prelude::*;
use shared::episode::Gate;
use shared::finding::Finding;
use vision::solve::{Descent, Problem};

pub use self::knot::{Contact, Knot};
use self::problem::{Fit, State};
pub use self::start::grip_on;
use crate::model::{Articulated, Grip, Posed};
use crate::pixels::{Pixels, Surface};

/// How far lifted landmarks lie from the model's.
pub const LIFTED_SIGMA_M: f64 = 0.008;
/// The wearer's shape is learned on this many knots at most, spread over the clip; more add time and nothing else.
const SHAPE_KNOTS: usize = 100;
/// Grips are solved this many knots at a time, so that memory does not grow with the clip.
const PIECE_KNOTS: usize = 600;
/// Solved with a piece and then discarded. No knot's pull reaches further.
const OVERLAP_KNOTS: usize = 10;

pub struct Fitted {
    pub grip: Grip,
    /// A test on depth that the knot failed.
    pub failed: Option<Gate>,
    /// The mean distance from the model's landmarks to the rays that they were seen along.
    pub landmark_miss_m: f64,
    /// How many planes of the pixel terms the mesh touches.
    pub touching: usize,
    pub contacts: usize,
}

pub struct Fitter<'a> {
    pub hands: &'a [Articulated<'a>; 2],
    pub pixels: Pixels<'a>,
}

impl Fitter<'_> {
    /// The wearer's unknowns, and each knot's result. `knots` are in runs, each in order of time.
    pub fn fit(&self, knots: &[Knot], progress: &(dyn Fn(f32) + Sync)) -> Result<(DVector<f64>, Vec<Fitted>), Finding> {
        let schedule = &self.pixels.settings.schedule;
        let mut surfaces: Vec<Surface> = knots.iter().map(|_| Surface::default()).collect();
        let stride = knots.len().div_ceil(SHAPE_KNOTS).max(1);
        let spread: Vec<Knot> = knots.iter().step_by(stride).cloned().collect();
        let spread_surfaces: Vec<&Surface> = surfaces.iter().step_by(stride).collect();
        progress(0.0);
        let (wearer, _) = self.solve(&spread, &spread_surfaces, None, &schedule.shape_reaches_m)?;

        let mut fitted = Vec::with_capacity(knots.len());
        for (kept, solved) in pieces(knots.len()) {
            progress((spread.len() + kept.start) as f32 / (spread.len() + knots.len()) as f32);
            let own: Vec<&Surface> = surfaces[solved.clone()].iter().collect();
            let (_, piece) = self.solve(&knots[solved.clone()], &own, Some(&wearer), &schedule.grip_reaches_m)?;
            fitted.extend(piece.into_iter().skip(kept.start - solved.start).take(kept.len()));
            surfaces[solved.start..kept.end.saturating_sub(OVERLAP_KNOTS).max(solved.start)]
                .fill_with(Surface::default);
        }
        Ok((wearer, fitted))
    }

    /// First on the landmarks, then in rounds that each ask the pixels again, nearer to the mesh.
    fn solve(
        &self,
        knots: &[Knot],
        surfaces: &[&Surface],
        known: Option<&DVector<f64>>,
        reaches_m: &[f32],
    ) -> Result<(DVector<f64>, Vec<Fitted>), Finding> {
        let terms = &self.pixels.settings.terms;
        let mut fit = Fit::new(self.hands, knots, self.pixels.rig, terms);
        fit.learns_wearer = known.is_none();
        let mut start =
            State { grips: Vec::new(), wearer: known.cloned().unwrap_or_else(|| self.hands[0].usual_wearer()) };
        let shaped = fit.shaped(&start);
        start.grips = knots
            .par_iter()
            .map(|knot| grip_on(&shaped[knot.side as usize], &knot.lifted(), LIFTED_SIGMA_M, terms))
            .collect();
        let (mut state, mut cost) = Descent { iterations: 6, least_gain: 0.01 }.minimise(&fit, start.clone());
        let mut failed = vec![None; knots.len()];
        for &reach_m in reaches_m {
            let shaped = fit.shaped(&state);
            let align = |((knot, grip), surface): ((&Knot, &Grip), &&Surface)| {
                let alignment =
                    self.pixels.align(knot, &Posed::new(&shaped[knot.side as usize], grip), surface, reach_m)?;
                Ok((alignment.contacts, alignment.failed))
            };
            (fit.contacts, failed) =
                knots.par_iter().zip(&state.grips).zip(surfaces).map(align).collect::<Result<_, Finding>>()?;
            (state, cost) = Descent { iterations: 2, least_gain: 0.005 }.minimise(&fit, state);
        }
        // Each round lowers its own cost, but the rounds' costs differ.
        let state = if cost <= fit.cost(&start) { state } else { start };
        let fitted = fit.residuals(&state).zip(failed).map(|(fitted, failed)| Fitted { failed, ..fitted }).collect();
        Ok((state.wearer, fitted))
    }
}

/// For each piece, the knots that it gives and those that it solves.
fn pieces(count: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    (0..count).step_by(PIECE_KNOTS).map(move |start| {
        let end = (start + PIECE_KNOTS).min(count);
        (start..end, start.saturating_sub(OVERLAP_KNOTS)..(end + OVERLAP_KNOTS).min(count))
    })
}

impl Fit<'_> {
    fn residuals(&self, state: &State) -> impl Iterator<Item = Fitted> {
        let shaped = self.shaped(state);
        state.grips.iter().enumerate().map(move |(index, grip)| {
            let posed = Posed::new(&shaped[self.knots[index].side as usize], grip);
            let misses = self.views[index].iter().flat_map(|view| {
                let rays = view.landmarks.iter().enumerate();
                rays.map(|(joint, ray)| (posed.landmark(joint) - view.origin).cross(&ray.normalize()).norm())
            });
            let touches = |contact: &&Contact| {
                (contact.normal.dot(&posed.vertex(contact.vertex).coords) - contact.offset).abs() < 1.0
            };
            Fitted {
                grip: *grip,
                failed: None,
                landmark_miss_m: vision::statistics::mean(misses).unwrap_or(0.0),
                touching: self.contacts[index].iter().filter(touches).count(),
                contacts: self.contacts[index].len(),
            }
        })
    }
}
