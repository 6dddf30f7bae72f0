//! One fit of both hands over the whole clip, in the world, with one shape for the wearer.

mod knot;
mod motion;
mod node;
mod problem;
mod quality;
mod rows;
mod start;
mod terms;
#[cfg(test)]
mod tests;

use std::ops::Range;

use nalgebra::DVector;
use rayon::prelude::*;
use shared::episode::Gate;
use shared::finding::Finding;
use vision::solve::{LevenbergMarquardt, Problem};

pub use self::knot::Knot;
pub use self::node::{Contact, Node, View};
pub use self::problem::{Fit, State};
use self::quality::Quality;
pub use self::start::grip_on;
use crate::model::{Articulated, Grip, Posed, Shaped};
use crate::pixels::{Pixels, Study, Surface};
use crate::sighting;

/// How far lifted landmarks lie from the model's.
pub const LIFTED_SIGMA_M: f64 = 0.008;
/// The wearer's shape is learned on this many knots at most, spread over the clip; more add time and nothing else.
const SHAPE_KNOTS: usize = 100;
/// Grips are solved this many knots at a time, so that memory does not grow with the clip.
const PIECE_KNOTS: usize = 600;
/// Solved with a piece and then discarded. No knot's pull reaches further.
const OVERLAP_KNOTS: usize = 10;

const ON_LANDMARKS: LevenbergMarquardt = LevenbergMarquardt { iterations: 3, min_gain: 0.01 };
const EACH_ROUND: LevenbergMarquardt = LevenbergMarquardt { iterations: 2, min_gain: 0.005 };

/// Is told the share that is done, and may end the work with an error.
pub type Progress<'a> = dyn Fn(f32) -> Result<(), Finding> + Sync + 'a;

pub struct Fitted {
    pub grip: Grip,
    /// A test on depth that the knot failed.
    pub failed: Option<Gate>,
    pub quality: Quality,
}

pub struct Fitter<'a> {
    pub hands: &'a [Articulated<'a>; 2],
    pub pixels: Pixels<'a>,
}

impl Fitter<'_> {
    /// The wearer's unknowns, and each knot's result. `knots` are in runs, each in order of time.
    pub fn fit(&self, knots: &[Knot], progress: &Progress) -> Result<(DVector<f64>, Vec<Fitted>), Finding> {
        let schedule = &self.pixels.settings.schedule;
        let mut surfaces: Vec<Surface> = knots.iter().map(|_| Surface::default()).collect();
        let (spread, spread_surfaces): (Vec<Knot>, Vec<&Surface>) =
            for_shape(knots).map(|knot| (knots[knot].clone(), &surfaces[knot])).unzip();
        progress(0.0)?;
        let (wearer, _) = self.solve(&spread, &spread_surfaces, None, &schedule.shape_reaches_m)?;

        let mut fitted = Vec::with_capacity(knots.len());
        for (kept, solved) in pieces(knots.len()) {
            progress((spread.len() + kept.start) as f32 / (spread.len() + knots.len()) as f32)?;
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
        let nodes = knots.iter().map(|knot| knot.node(self.pixels.rig)).collect();
        let mut fit = Fit { hands: self.hands, nodes, terms, learns_wearer: known.is_none() };
        let mut start =
            State { grips: Vec::new(), wearer: known.cloned().unwrap_or_else(|| self.hands[0].usual_wearer()) };
        let shaped = fit.shaped(&start);
        let begun = (knots, &mut fit.nodes, surfaces)
            .into_par_iter()
            .map(|(knot, node, surface)| self.begin(knot, node, surface, &shaped));
        let mut studies: Vec<Study>;
        (start.grips, studies) = begun.collect::<Result<_, _>>()?;

        let (mut state, mut cost) = ON_LANDMARKS.minimise(&fit, start.clone());
        let mut failed = vec![None; knots.len()];
        for &reach_m in reaches_m {
            let shaped = fit.shaped(&state);
            let round =
                (knots, &mut fit.nodes, &state.grips, &mut studies).into_par_iter().map(|(knot, node, grip, study)| {
                    let alignment =
                        self.pixels.align(knot, &Posed::new(&shaped[knot.side as usize], grip), study, reach_m)?;
                    knot.weigh(node, &alignment.hidden, terms);
                    node.contacts = alignment.contacts;
                    Ok(alignment.failed)
                });
            failed = round.collect::<Result<_, Finding>>()?;
            (state, cost) = EACH_ROUND.minimise(&fit, state);
        }
        // Each round lowers its own cost, but the rounds' costs differ.
        let state = if cost <= fit.cost(&start) { state } else { start };
        let shaped = fit.shaped(&state);
        let fitted =
            |(index, failed)| Fitted { grip: state.grips[index], failed, quality: fit.quality(index, &state, &shaped) };
        let fitted = failed.into_par_iter().enumerate().map(fitted).collect();
        Ok((state.wearer, fitted))
    }

    /// A first grip, at the range that stereo gives. The landmarks' disparities share one error, which is far larger
    /// than stereo's, so their rays are turned to that range too.
    fn begin(
        &self,
        knot: &Knot,
        node: &mut Node,
        surface: &Surface,
        shaped: &[Shaped; 2],
    ) -> Result<(Grip, Study), Finding> {
        let (shaped, lifted) = (&shaped[knot.side as usize], knot.lifted());
        let mut grip = grip_on(shaped, &lifted, LIFTED_SIGMA_M, &self.pixels.settings.terms);
        let study = self.pixels.study(knot, &Posed::new(shaped, &grip), surface)?;
        let (middle, eye) = (sighting::centre(&lifted), knot.world_from_head * self.pixels.rig.centre());
        let shift = (middle - eye).normalize() * study.range_shift_m.unwrap_or(0.0);
        grip.world_from_wrist.translation.vector += shift;
        node.views.iter_mut().for_each(|view| view.turn(&middle, &(middle + shift)));
        knot.weigh(node, &[], &self.pixels.settings.terms);
        Ok((grip, study))
    }
}

/// The knots that the wearer's shape is learned on. To one camera, a small hand near it and a large one far away look
/// the same, so knots with one view count only while enough others fix the size.
fn for_shape(knots: &[Knot]) -> impl Iterator<Item = usize> {
    let is_ranged = |knot: &usize| knots[*knot].admitted.sightings.len() > 1;
    let size_is_fixed = 3 * (0..knots.len()).filter(is_ranged).count() >= knots.len();
    let usable: Vec<usize> = (0..knots.len()).filter(|knot| size_is_fixed || is_ranged(knot)).collect();
    let stride = usable.len().div_ceil(SHAPE_KNOTS).max(1);
    usable.into_iter().step_by(stride)
}

/// For each piece, the knots that it gives and those that it solves.
fn pieces(count: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    (0..count).step_by(PIECE_KNOTS).map(move |start| {
        let end = (start + PIECE_KNOTS).min(count);
        (start..end, start.saturating_sub(OVERLAP_KNOTS)..(end + OVERLAP_KNOTS).min(count))
    })
}
