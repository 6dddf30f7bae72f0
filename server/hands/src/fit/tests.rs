use nalgebra::{DVector, Point3, Vector3};
use rand::prelude::*;
use shared::hand::{JOINTS, Side};
use vision::solve::Problem;

use super::knot::Contact;
use super::*;
use crate::model::{self, FREEDOMS};
use crate::observation::{Landmark, Observation, View};
use crate::settings::Settings;

fn any_vector(limit: f64, random: &mut StdRng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| random.random_range(-limit..limit))
}

fn any_observation(frame: usize, random: &mut StdRng) -> Observation {
    let mut view = || {
        let landmarks = std::array::from_fn(|_| Landmark {
            offset: (Vector3::z() + any_vector(0.2, random)).cast(),
            sigma: 0.05,
            depth_sigma: 0.03,
            visibility: random.random(),
            covered: 0.5,
        });
        let origin = Point3::new(0.0, 0.0, -0.5) + any_vector(0.05, random);
        View { camera: 0, origin, landmarks, presence: 5.0, forearm: Vector3::x(), outline: Vec::new() }
    };
    let joints = [Point3::origin(); JOINTS];
    Observation {
        frame,
        views: vec![view(), view()],
        second_opinions: vec![view()],
        joints,
        surface: None,
        doubt: None,
    }
}

/// Every term is active: the poses are random, out of range and far apart.
#[test]
fn the_gradient_agrees_with_finite_differences() {
    let model = model::built_in();
    let hands = Side::BOTH.map(|side| Articulated::new(&model, side));
    let mut random = StdRng::seed_from_u64(4);
    let observations: Vec<Observation> = (0..6).map(|frame| any_observation(frame, &mut random)).collect();
    let knot = |frame: usize| {
        let observation = &observations[frame];
        let contact = |vertex| Contact { vertex, normal: any_vector(50.0, &mut random), offset: 0.3, weight: 0.7 };
        Knot {
            side: Side::BOTH[frame / 3],
            track: frame / 3,
            time_s: [0.0, 0.1, 0.25][frame % 3],
            observation,
            agility: Agility::from_fn(|part, _| 2.0 + part as f64),
            contacts: (0..model.template.vertices.len()).step_by(37).map(contact).collect(),
            failed: None,
        }
    };
    let terms = &Settings::default().terms;
    let fit = Fit { hands: &hands, knots: (0..6).map(knot).collect(), terms, shape_prior: Some(2.0) };
    let own = FREEDOMS * fit.knots.len();
    let shared = hands[0].shape_count();
    let at_rest = State { poses: vec![PoseParameters::default(); fit.knots.len()], shape: DVector::zeros(shared) };
    let spread = |index: usize| if index < own && index % FREEDOMS < 3 { 0.05 } else { 1.7 };
    let stepped =
        |state: &State, step: DVector<f64>| state.stepped(&step.rows(0, own).into(), &step.rows(own, shared).into());
    let state =
        stepped(&at_rest, DVector::from_fn(own + shared, |index, _| random.random_range(-1.0..1.0) * spread(index)));

    let (system, cost) = fit.linearise(&state);
    assert!((cost / fit.cost(&state) - 1.0).abs() < 1e-12);
    for (unknown, gradient) in system.poses_gradient.iter().chain(&system.shape_gradient).enumerate() {
        // Angles are rounded to single precision on the way to the bones, so the step cannot be tiny.
        let cost_at = |amount: f64| {
            fit.cost(&stepped(
                &state,
                DVector::from_fn(own + shared, |index, _| if index == unknown { amount } else { 0.0 }),
            ))
        };
        let numeric = (cost_at(2e-4) - cost_at(-2e-4)) / 4e-4;
        assert!(
            (numeric - 2.0 * gradient).abs() < 2e-3 * numeric.abs() + 0.5,
            "unknown {unknown}: {numeric} against {}",
            2.0 * gradient
        );
    }
}
