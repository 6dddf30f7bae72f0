//! The head's position at every frame, the accelerometer's bias and gravity, once the rotations are known.

use nalgebra::{Matrix3, SMatrix, SVector, Vector3};
use shared::pose::Rotation;

use super::chain::{Belief, Chain, Smoother, Solved, Step};
use super::stream::GRAVITY_M_S2;
use super::{Measured, Preintegrated};
use crate::settings::INERTIAL;

/// A frame's unknowns are its position, velocity and bias; all share gravity's reaction.
pub struct Travel<'a> {
    times_s: &'a [f64],
    rotations: &'a [Rotation],
    preintegrated: &'a [Option<Preintegrated>],
    /// The pictures' positions at those rotations, and their information.
    seen: Vec<Option<(Vector3<f64>, Matrix3<f64>)>>,
    pub states: Vec<SVector<f64, 9>>,
    /// Points up.
    pub reaction_m_s2: Vector3<f64>,
    first_up: Vector3<f64>,
}

impl<'a> Travel<'a> {
    pub fn new(
        times_s: &'a [f64],
        rotations: &'a [Rotation],
        preintegrated: &'a [Option<Preintegrated>],
        measured: &[Option<Measured>],
        up: Vector3<f64>,
    ) -> Self {
        let seen: Vec<_> = measured
            .iter()
            .zip(rotations)
            .map(|(measured, rotation)| measured.as_ref()?.position_at(rotation))
            .collect();
        let positions = seen.iter().scan(Vector3::zeros(), |last, seen| {
            *last = seen.map_or(*last, |(position, _)| position);
            Some(last.fixed_resize(0.0))
        });
        Self {
            times_s,
            rotations,
            preintegrated,
            states: positions.collect(),
            seen,
            reaction_m_s2: up * GRAVITY_M_S2,
            first_up: up,
        }
    }

    /// The accelerometer's, in the middle of the clip.
    pub fn bias(&self) -> Vector3<f64> {
        self.states[self.states.len() / 2].fixed_rows::<3>(6).into()
    }

    /// The rows say that the velocity changes as sensed, and the position as the mean velocity and what was sensed.
    /// Put so, their errors are independent.
    fn step(&self, frame: usize, interval_s: f64) -> Option<Step<6, 9, 3>> {
        let preintegrated = self.preintegrated[frame].as_ref()?;
        let rotation = self.rotations[frame].to_rotation_matrix().into_inner();
        let identity = Matrix3::<f64>::identity();
        let half = interval_s / 2.0;
        let mut earlier_jacobian = SMatrix::<f64, 6, 9>::zeros();
        let mut later_jacobian = SMatrix::<f64, 6, 9>::zeros();
        for (row, column, earlier, later) in [
            (0, 3, -identity, identity),
            (0, 6, rotation * preintegrated.velocity_bias_jacobian, Matrix3::zeros()),
            (3, 0, -identity, identity),
            (3, 3, identity * -half, identity * -half),
            (
                3,
                6,
                rotation * (preintegrated.position_bias_jacobian - preintegrated.velocity_bias_jacobian * half),
                Matrix3::zeros(),
            ),
        ] {
            earlier_jacobian.fixed_view_mut::<3, 3>(row, column).copy_from(&earlier);
            later_jacobian.fixed_view_mut::<3, 3>(row, column).copy_from(&later);
        }
        let shared_jacobian = SMatrix::<f64, 6, 3>::identity() * interval_s;
        let wanted =
            [rotation * preintegrated.velocity, rotation * (preintegrated.position - preintegrated.velocity * half)];
        let residual = earlier_jacobian * self.states[frame]
            + later_jacobian * self.states[frame + 1]
            + shared_jacobian * self.reaction_m_s2
            - SVector::<f64, 6>::from_iterator(wanted.iter().flatten().copied());
        let sigmas = [interval_s, interval_s.powi(3) / 12.0].map(|spread| INERTIAL.accel_noise * spread.sqrt());
        let whitening = SMatrix::<f64, 6, 6>::from_diagonal(&SVector::from_fn(|row, _| sigmas[row / 3].recip()));
        Some(Step {
            earlier_jacobian: whitening * earlier_jacobian,
            later_jacobian: whitening * later_jacobian,
            shared_jacobian: whitening * shared_jacobian,
            residual: whitening * residual,
        })
    }
}

impl Smoother<9, 3> for Travel<'_> {
    fn chain(&self, belief: Belief) -> Chain<9, 3> {
        let mut chain = Chain::new(self.times_s.len());
        let up = self.reaction_m_s2.normalize();
        chain.add_shared_prior(
            &(up * up.transpose() / INERTIAL.gravity_size_sigma_m_s2.powi(2)),
            &(self.reaction_m_s2 - up * GRAVITY_M_S2),
        );
        chain.add_shared_prior(
            &(Matrix3::identity() / INERTIAL.gravity_direction_sigma_m_s2.powi(2)),
            &(self.reaction_m_s2 - self.first_up * GRAVITY_M_S2),
        );
        chain.add_prior(
            0,
            6,
            &(Matrix3::identity() / INERTIAL.accel_bias.powi(2)),
            &self.states[0].fixed_rows::<3>(6).into(),
        );
        for (frame, (seen, state)) in self.seen.iter().zip(&self.states).enumerate() {
            // Whatever nothing else holds is kept where it is, to within a metre and a metre a second.
            let (seen, information) = seen.unwrap_or((state.xyz(), Matrix3::identity()));
            chain.add_prior(frame, 0, &information, &(state.xyz() - seen));
            chain.add_prior(frame, 3, &Matrix3::identity(), &Vector3::zeros());
        }
        for (frame, interval_s) in super::intervals_s(self.times_s) {
            let change = (self.states[frame + 1] - self.states[frame]).fixed_rows::<3>(6).into();
            chain.add_random_walk(frame, INERTIAL.accel_walk * interval_s.sqrt(), &change);
            self.step(frame, interval_s).inspect(|step| chain.add_imu_step(frame, step, belief));
        }
        chain
    }

    fn correct(&mut self, solved: &Solved<9, 3>) {
        self.states.iter_mut().zip(&solved.own).for_each(|(state, own)| *state += own);
        self.reaction_m_s2 += solved.shared;
    }
}
