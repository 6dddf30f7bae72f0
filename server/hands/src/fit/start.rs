//! A first pose for one knot, from its lifted joints alone.

use nalgebra::{DMatrix, SVector, Vector3};
use shared::hand::{JOINTS, Joints};
use shared::pose::Pose;
use vision::align::Alignment;
use vision::solve::{LevenbergMarquardt, Loss, Problem};

use super::knot::Knot;
use super::rows::Rows;
use super::terms;
use crate::model::{Angles, FREEDOMS, PoseParameters, Posed, Shaped};
use crate::observation::Observation;
use crate::settings::Terms;

/// How far lifted joints lie from the model's.
const LIFTED_SIGMA_M: f64 = 0.008;
/// Behind a thing, the network cannot tell a finger that bends forwards from one that bends back.
const COVERED_WEIGHT: f64 = 0.02;

/// A knot's lifted joints, each drawn toward its place in those neighbours that are surer of it. So a frame that the
/// network misread does not begin in a minimum of its own.
pub fn steadied(knots: &[Knot], index: usize, terms: &Terms) -> Joints {
    const NEIGHBOURS: usize = 6;
    let own = &knots[index];
    let near = knots[index.saturating_sub(NEIGHBOURS)..]
        .iter()
        .take(2 * NEIGHBOURS + 1)
        .filter(|knot| knot.track == own.track);
    let near: Vec<_> = near
        .map(|knot| {
            (
                knot.observation,
                knot.observation.centre(),
                (-((knot.time_s - own.time_s) / terms.steadying_s).powi(2)).exp(),
            )
        })
        .collect();
    std::array::from_fn(|joint| {
        let weighted = near.iter().map(|(seen, middle, nearness)| {
            let information: f64 = seen.views.iter().map(|view| f64::from(view.landmarks[joint].sigma).powi(-2)).sum();
            (seen.joints[joint] - middle).push(1.0) * *nearness * information.powi(2)
        });
        let sum: nalgebra::Vector4<f64> = weighted.sum();
        own.observation.centre() + sum.xyz() / sum.w
    })
}

/// Inverse kinematics: the pose that puts the hand's joints nearest to `targets`.
pub fn pose_on(shaped: &Shaped, targets: &Joints, observation: &Observation, terms: &Terms) -> PoseParameters {
    let reach = Reach { shaped, targets, observation, terms };
    // Seen edge on, the palm's joints lie on a line and say nothing of its roll; the fingers' curl does.
    let laid_on = |curl_rad: f64| {
        let angles = Angles::from_fn(|angle, _| if angle < 16 && angle % 4 != 1 { curl_rad } else { 0.0 });
        let posed = Posed::new(shaped, &PoseParameters { angles, ..Default::default() });
        let world_from_wrist =
            Alignment::rigid(&posed.joints, targets).map_or_else(Pose::identity, |laid| laid.fixed_from_moving);
        let pose = PoseParameters { world_from_wrist, angles };
        (reach.cost(&pose), pose)
    };
    let (_, start) =
        [0.15, 0.5, 0.85, 1.2].map(laid_on).into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("four starts");
    LevenbergMarquardt { iterations: 6, min_gain: 0.05 }.minimise(&reach, start).0
}

struct Reach<'a> {
    shaped: &'a Shaped<'a>,
    targets: &'a Joints,
    observation: &'a Observation,
    terms: &'a Terms,
}

impl Reach<'_> {
    fn rows(&self, pose: &PoseParameters, width: usize) -> Rows {
        let posed = Posed::new(self.shaped, pose);
        let mut rows = Rows::new(width);
        for joint in 0..JOINTS {
            let residual = (posed.joints[joint] - self.targets[joint]) / LIFTED_SIGMA_M;
            let weight = 1.0 - (1.0 - COVERED_WEIGHT) * self.observation.covered(joint);
            rows.add(residual.into(), weight, Loss::Huber(2.0), |axis, row| {
                posed.joint_jacobian(joint, &Vector3::ith(axis, 1.0 / LIFTED_SIGMA_M), row)
            });
        }
        terms::pose_prior(&mut rows, &pose.angles, self.terms);
        terms::grasp_prior(&mut rows, &pose.angles, self.observation, self.terms);
        terms::joint_limits(&mut rows, &pose.angles, self.terms);
        rows
    }
}

impl Problem for Reach<'_> {
    type State = PoseParameters;
    type System = DMatrix<f64>;

    fn cost(&self, pose: &PoseParameters) -> f64 {
        self.rows(pose, 0).cost
    }

    fn linearise(&self, pose: &PoseParameters) -> (DMatrix<f64>, f64) {
        let rows = self.rows(pose, FREEDOMS);
        (rows.gram(), rows.cost)
    }

    fn step(&self, pose: &PoseParameters, gram: &DMatrix<f64>, damping: f64) -> Option<PoseParameters> {
        let mut normal = gram.view((0, 0), (FREEDOMS, FREEDOMS)).into_owned();
        normal.set_diagonal(&(normal.diagonal() * (1.0 + damping)));
        let step = normal.cholesky()?.solve(&-gram.view((0, FREEDOMS), (FREEDOMS, 1)));
        Some(pose.stepped(&SVector::from_column_slice(step.as_slice())))
    }
}
