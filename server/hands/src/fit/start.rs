//! A first grip for one knot, from its landmarks alone.

use nalgebra::{DMatrix, SVector, Vector3};
use shared::hand::{JOINTS, Joints};
use shared::pose::Pose;
use vision::align::Alignment;
use vision::solve::{LevenbergMarquardt, Loss, Problem};

use super::rows::Rows;
use super::terms;
use crate::model::{Angles, FREEDOMS, Grip, Posed, Shaped};
use crate::settings::Terms;

/// The grip that puts the hand's landmarks nearest to `targets`, each to within about `sigma_m`. A target that is
/// not finite is left out.
pub fn grip_on(shaped: &Shaped, targets: &Joints, sigma_m: f64, terms: &Terms) -> Grip {
    let reach = Reach { shaped, targets, sigma_m, terms };
    let known = || (0..JOINTS).filter(|&joint| targets[joint].x.is_finite());
    // Seen edge on, the palm's landmarks lie on a line and say nothing of its roll; the fingers' curl does.
    let laid_on = |curl_rad: f64| {
        let angles = Angles::from_fn(|angle, _| if angle < 16 && angle % 4 != 1 { curl_rad } else { 0.0 });
        let posed = Posed::new(shaped, &Grip { angles, ..Grip::default() });
        let (own, wanted): (Vec<_>, Vec<_>) = known().map(|joint| (posed.landmark(joint), targets[joint])).unzip();
        let grip = Grip {
            world_from_wrist: Alignment::rigid(&own, &wanted)
                .map_or_else(Pose::identity, |laid| laid.fixed_from_moving),
            angles,
        };
        (reach.cost(&grip), grip)
    };
    let (_, start) =
        [0.15, 0.5, 0.85, 1.2].map(laid_on).into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("four starts");
    LevenbergMarquardt { iterations: 10, min_gain: 0.02 }.minimise(&reach, start).0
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
