//! A first grip for one knot, from its landmarks alone.

use nalgebra::{DMatrix, Point3, SVector, Vector3};
use shared::hand::{JOINTS, Joints, joint};
use vision::align::Alignment;
use vision::solve::{Descent, Loss, Problem};

use super::rows::Rows;
use super::terms;
use crate::model::{Angles, FREEDOMS, Grip, Posed, Shaped};
use crate::settings::Terms;

/// The grip that puts the hand's landmarks nearest to `targets`, each to within about `sigma_m`. A target that is
/// not finite is left out.
pub fn grip_on(shaped: &Shaped, targets: &Joints, sigma_m: f64, terms: &Terms) -> Grip {
    const PALM: [usize; 5] =
        [joint::WRIST, joint::INDEX_KNUCKLE, joint::MIDDLE_KNUCKLE, joint::RING_KNUCKLE, joint::LITTLE_KNUCKLE];
    let palm = |points: &Joints| -> [Point3<f64>; 5] { PALM.map(|joint| points[joint]) };
    let world_from_wrist =
        Alignment::rigid(&palm(&shaped.landmarks), &palm(targets)).map(|laid| laid.fixed_from_moving);
    // From half curled, a finger reaches both flat and fisted without crossing a fold.
    let angles = Angles::from_fn(|angle, _| if angle < 16 && angle % 4 != 1 { 0.6 } else { 0.0 });
    let start = Grip { world_from_wrist: world_from_wrist.unwrap_or_default(), angles };
    Descent { iterations: 12, least_gain: 0.01 }.minimise(&Reach { shaped, targets, sigma_m, terms }, start).0
}

struct Reach<'a> {
    shaped: &'a Shaped<'a>,
    targets: &'a Joints,
    sigma_m: f64,
    terms: &'a Terms,
}

impl Reach<'_> {
    fn rows(&self, grip: &Grip, width: usize) -> Rows {
        let (posed, mut rows) = (Posed::new(self.shaped, grip), Rows::new(width));
        for joint in (0..JOINTS).filter(|&joint| self.targets[joint].x.is_finite()) {
            let miss = (posed.landmark(joint) - self.targets[joint]) / self.sigma_m;
            rows.add(miss.into(), 1.0, Loss::Huber(2.0), |axis, row| {
                posed.landmark_slopes(joint, &Vector3::ith(axis, 1.0 / self.sigma_m), row)
            });
        }
        terms::habits(&mut rows, &grip.angles, self.terms);
        terms::ranges(&mut rows, &grip.angles, self.terms);
        rows
    }
}

impl Problem for Reach<'_> {
    type State = Grip;
    type System = DMatrix<f64>;

    fn cost(&self, grip: &Grip) -> f64 {
        self.rows(grip, 0).cost
    }

    fn linearise(&self, grip: &Grip) -> (DMatrix<f64>, f64) {
        let rows = self.rows(grip, FREEDOMS);
        (rows.gram(), rows.cost)
    }

    fn step(&self, grip: &Grip, gram: &DMatrix<f64>, damping: f64) -> Option<Grip> {
        let mut normal = gram.view((0, 0), (FREEDOMS, FREEDOMS)).into_owned();
        normal.set_diagonal(&(normal.diagonal() * (1.0 + damping)));
        let step = normal.cholesky()?.solve(&-gram.view((0, FREEDOMS), (FREEDOMS, 1)));
        Some(grip.stepped(&SVector::from_column_slice(step.as_slice())))
    }
}
