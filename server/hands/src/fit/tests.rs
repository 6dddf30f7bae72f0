use nalgebra::{DVector, Vector3};
use rand::prelude::*;
use shared::hand::{HandModel, JOINTS, Side};
use shared::pose::Pose;
use vision::solve::Problem;
use vision::statistics::mean;

use super::*;
use crate::model::{self, FREEDOMS, LANDMARK_OFFSETS_MM};
use crate::settings::Settings;
use crate::studio::{Known, fit_to_joints, likely_angles};

/// Both hands of a wearer whose hands are `size` standard deviations from the mean, turning and slowly closing.
fn moving_hands(model: &HandModel, size: f64, count: usize) -> Vec<Known> {
    let (open, closed) =
        (likely_angles(0.15, &mut StdRng::seed_from_u64(1)), likely_angles(0.7, &mut StdRng::seed_from_u64(2)));
    let of_side = |side: Side| {
        let hand = Articulated::new(model, side, [Vector3::zeros(); JOINTS]);
        (0..count).map(move |index| {
            let time_s = index as f64 / 10.0;
            let world_from_wrist =
                Pose::new(Vector3::new(0.1, 0.0, 0.05) * time_s.sin(), Vector3::new(0.4, 1.0, -0.3) * time_s);
            let grip = Grip { world_from_wrist, angles: open.lerp(&closed, index as f64 / count as f64) };
            Known { side, time_s, joints: model.shaped(&[size, -0.5], side).posed_joints(&hand.pose(&grip)) }
        })
    };
    Side::BOTH.into_iter().flat_map(of_side).collect()
}

fn mean_error_mm(found: &[shared::hand::Joints], known: &[Known]) -> f64 {
    1e3 * mean(found.iter().zip(known).map(|(found, known)| sighting::distance(found, &known.joints))).unwrap()
}

#[test]
fn exact_joints_of_small_and_large_hands_are_reached() {
    let (model, terms) = (model::built_in(), Settings::default().terms);
    for size in [-3.0, 2.5] {
        let known = moving_hands(&model, size, 12);
        assert!(mean_error_mm(&fit_to_joints(&model, &terms, &known, 1e-4), &known) < 0.1);
    }
}

#[test]
fn noise_on_the_joints_is_more_than_halved() {
    let (model, mut random) = (model::built_in(), StdRng::seed_from_u64(3));
    let known = moving_hands(&model, 1.0, 30);
    let shake = |known: &Known| Known {
        joints: known.joints.map(|joint| joint + Vector3::from_fn(|_, _| random.random_range(-0.008..0.008))),
        ..*known
    };
    let noisy: Vec<Known> = known.iter().map(shake).collect();
    let raw: Vec<_> = noisy.iter().map(|known| known.joints).collect();
    let fitted = fit_to_joints(&model, &Settings::default().terms, &noisy, 0.005);
    assert!(mean_error_mm(&fitted, &known) < mean_error_mm(&raw, &known) / 2.0);
}

/// Every term is active: the grips are random, out of range and far apart.
#[test]
fn the_gradient_agrees_with_finite_differences() {
    let (model, terms, mut random) = (model::built_in(), Settings::default().terms, StdRng::seed_from_u64(4));
    let hands = Side::BOTH.map(|side| Articulated::new(&model, side, LANDMARK_OFFSETS_MM.map(Vector3::from)));
    let mut within = |limit: f64| random.random_range(-limit..limit);
    let mut nodes: Vec<Node> = moving_hands(&model, 0.0, 3).iter().map(|known| known.node(0.02, &terms)).collect();
    for node in &mut nodes {
        let contact =
            |vertex| Contact { vertex, normal: Vector3::from_fn(|_, _| within(50.0)), offset: 0.3, weight: 0.7 };
        (node.pose_range_m, node.contacts) =
            (Some(1.0), (0..model.template.vertices.len()).step_by(37).map(contact).collect());
    }
    let fit = Fit { hands: &hands, nodes, terms: &terms, learns_wearer: true };
    let (own, shared) = (FREEDOMS * fit.nodes.len(), hands[0].usual_wearer().len());
    let at_rest = State { grips: vec![Grip::default(); fit.nodes.len()], wearer: hands[0].usual_wearer() };
    let spread = |index: usize| if index % FREEDOMS < 3 { 0.05 } else { 1.7 };
    let state = at_rest.stepped(
        &DVector::from_fn(own, |index, _| within(spread(index))),
        &DVector::from_fn(shared, |_, _| within(1.0)),
    );

    let (system, cost) = fit.linearise(&state);
    assert!((cost / fit.cost(&state) - 1.0).abs() < 1e-12);
    for (unknown, gradient) in system.grips_gradient.iter().chain(&system.wearer_gradient).enumerate() {
        // Angles are rounded to single precision on the way to the bones, so the step cannot be tiny.
        let cost_at = |amount: f64| {
            let step = DVector::from_fn(own + shared, |index, _| if index == unknown { amount } else { 0.0 });
            fit.cost(&state.stepped(&step.rows(0, own).into(), &step.rows(own, shared).into()))
        };
        let slope = (cost_at(2e-4) - cost_at(-2e-4)) / 4e-4;
        assert!(
            (slope - 2.0 * gradient).abs() < 2e-3 * slope.abs() + 0.5,
            "unknown {unknown}: {slope} against {}",
            2.0 * gradient
        );
    }
}

#[test]
fn pieces_give_every_knot_once() {
    for count in [0, 1, PIECE_KNOTS, 2 * PIECE_KNOTS + 3] {
        assert!(pieces(count).flat_map(|(kept, _)| kept).eq(0..count));
        assert!(
            pieces(count)
                .all(|(kept, solved)| solved.start <= kept.start && kept.end <= solved.end && solved.end <= count)
        );
    }
}
