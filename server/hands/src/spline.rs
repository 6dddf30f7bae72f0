//! A pose at every frame, from those at a track's knots: a natural cubic spline, which is the smoothest path
//! through them.

use nalgebra::{DMatrix, DVector, Quaternion, Vector4};
use shared::pose::{Pose, Rotation};
use vision::solve::BandMatrix;

use crate::model::{ANGLES, Angles, PoseParameters};

pub struct Spline {
    times_s: Vec<f64>,
    /// A row for each knot: position, quaternion, angles.
    values: DMatrix<f64>,
    curvatures: DMatrix<f64>,
}

impl Spline {
    /// `times_s` rise, and there is at least one.
    pub fn through(times_s: Vec<f64>, poses: &[PoseParameters]) -> Self {
        let count = times_s.len();
        let mut values = DMatrix::zeros(count, 7 + ANGLES);
        let mut previous = Vector4::zeros();
        for (mut row, parameters) in values.row_iter_mut().zip(poses) {
            let Pose { translation, rotation } = parameters.world_from_wrist;
            // A quaternion and its negative are one rotation; the path takes the nearer.
            previous = rotation.coords * 1f64.copysign(rotation.coords.dot(&previous));
            row.iter_mut()
                .zip(translation.vector.iter().chain(&previous).chain(&parameters.angles))
                .for_each(|(to, from)| *to = *from);
        }
        let mut band = BandMatrix::zeros(count, 1);
        let mut curvatures = DMatrix::zeros(count, values.ncols());
        for knot in 0..count {
            if knot == 0 || knot + 1 == count {
                band.add(knot, knot, 1.0);
                continue;
            }
            let [before, after] = [knot, knot + 1].map(|end| times_s[end] - times_s[end - 1]);
            band.add(knot, knot, (before + after) / 3.0);
            band.add(knot, knot - 1, if knot > 1 { before / 6.0 } else { 0.0 });
            let bend =
                (values.row(knot + 1) - values.row(knot)) / after - (values.row(knot) - values.row(knot - 1)) / before;
            curvatures.set_row(knot, &bend);
        }
        let factor = band.cholesky(0.0).expect("rising times make it diagonally dominant");
        curvatures.as_mut_slice().chunks_exact_mut(count).for_each(|column| factor.solve(column));
        Self { times_s, values, curvatures }
    }

    /// Just outside the knots, the nearest stretch carries on.
    pub fn at(&self, time_s: f64) -> PoseParameters {
        let last = self.times_s.len() - 1;
        let to = self.times_s.partition_point(|&knot_s| knot_s <= time_s).max(1).min(last);
        let from = to.saturating_sub(1);
        let span_s = self.times_s[to] - self.times_s[from];
        let share = if span_s > 0.0 { (time_s - self.times_s[from]) / span_s } else { 0.0 };
        let part = |knot: usize, share: f64| {
            self.values.row(knot) * share
                + self.curvatures.row(knot) * ((share.powi(3) - share) * span_s * span_s / 6.0)
        };
        let value: DVector<f64> = (part(from, 1.0 - share) + part(to, share)).transpose();
        let rotation = Rotation::new_normalize(Quaternion::from_vector(value.fixed_rows::<4>(3).into()));
        let world_from_wrist = Pose::from_parts(value.fixed_rows::<3>(0).into_owned().into(), rotation);
        PoseParameters { world_from_wrist, angles: Angles::from(value.fixed_rows::<ANGLES>(7)) }
    }
}
