//! The head's rotation at every frame, the gyro's bias and the IMU's clock.

use nalgebra::{Matrix1, Matrix3, Matrix3x6, Vector1, Vector3};
use shared::pose::{Rotation, exp, log};

use super::chain::{Belief, Chain, Smoother, Solved, Step};
use super::clock::Comparison;
use super::{Imu, Measured, Preintegrated};
use crate::settings::INERTIAL;

/// A frame's unknowns are a turn about the world's axes and the bias; all share the clock's offset.
pub struct Turning<'a> {
    imu: &'a Imu,
    times_s: &'a [f64],
    /// The pictures' rotations, and their information whatever the position.
    seen: Vec<Option<(Rotation, Matrix3<f64>)>>,
    first_offset_s: f64,
    pub rotations: Vec<Rotation>,
    biases: Vec<Vector3<f64>>,
    pub offset_s: f64,
}

impl<'a> Turning<'a> {
    pub fn new(imu: &'a Imu, times_s: &'a [f64], measured: &[Option<Measured>], start: &Comparison) -> Self {
        let seen = measured.iter().map(|measured| measured.as_ref().and_then(Measured::rotation)).collect();
        let biases = vec![start.gyro_bias; times_s.len()];
        let offset_s = start.offset_s;
        let mut turning =
            Self { imu, times_s, seen, first_offset_s: offset_s, rotations: Vec::new(), biases, offset_s };
        for frame in 0..times_s.len() {
            let carried = || {
                turning
                    .rotations
                    .last()
                    .map(|last| last * turning.between(frame - 1, frame).unwrap_or_default().rotation)
            };
            turning.rotations.push(turning.seen[frame].map(|(seen, _)| seen).or_else(carried).unwrap_or_default());
        }
        turning
    }

    /// From one frame to a later one.
    pub fn between(&self, from: usize, to: usize) -> Option<Preintegrated> {
        self.imu.between(self.times_s[from] - self.offset_s, self.times_s[to] - self.offset_s, &self.biases[from])
    }

    /// The mean rate of turn around a frame, about the world's axes.
    fn rate(&self, frame: usize) -> Vector3<f64> {
        let time_s = self.times_s[frame] - self.offset_s;
        let spans =
            [[-1.0, 1.0], [0.0, 1.0], [-1.0, 0.0]].map(|span| span.map(|side| time_s + side * INERTIAL.rate_span_s));
        let rate = |[from_s, to_s]: [f64; 2]| {
            Some(log(&self.imu.between(from_s, to_s, &self.biases[frame])?.rotation) / (to_s - from_s))
        };
        self.rotations[frame] * spans.into_iter().find_map(rate).unwrap_or_default()
    }

    fn step(&self, frame: usize, interval_s: f64, rates: &[Vector3<f64>]) -> Option<Step<3, 6, 1>> {
        let preintegrated = self.between(frame, frame + 1)?;
        let sigma = INERTIAL.gyro_noise * interval_s.sqrt();
        let later_jacobian = Matrix3x6::identity() / -sigma;
        let mut earlier_jacobian = -later_jacobian;
        earlier_jacobian
            .fixed_columns_mut::<3>(3)
            .copy_from(&(self.rotations[frame].to_rotation_matrix() * preintegrated.velocity_bias_jacobian / -sigma));
        let residual =
            log(&(self.rotations[frame] * preintegrated.rotation * self.rotations[frame + 1].inverse())) / sigma;
        Some(Step {
            earlier_jacobian,
            later_jacobian,
            shared_jacobian: (rates[frame] - rates[frame + 1]) / sigma,
            residual,
        })
    }
}

impl Smoother<6, 1> for Turning<'_> {
    fn chain(&self, belief: Belief) -> Chain<6, 1> {
        let mut chain = Chain::new(self.times_s.len());
        chain.add_shared_prior(
            &Matrix1::new(INERTIAL.offset_sigma_s.powi(-2)),
            &Vector1::new(self.offset_s - self.first_offset_s),
        );
        chain.add_prior(0, 3, &(Matrix3::identity() / INERTIAL.gyro_bias.powi(2)), &self.biases[0]);
        for (frame, (seen, rotation)) in self.seen.iter().zip(&self.rotations).enumerate() {
            let (seen, information) = seen.unwrap_or((*rotation, Matrix3::identity()));
            chain.add_prior(frame, 0, &information, &log(&(rotation * seen.inverse())));
        }
        let rates: Vec<Vector3<f64>> = (0..self.times_s.len()).map(|frame| self.rate(frame)).collect();
        for (frame, interval_s) in super::intervals_s(self.times_s) {
            chain.add_random_walk(
                frame,
                INERTIAL.gyro_walk * interval_s.sqrt(),
                &(self.biases[frame + 1] - self.biases[frame]),
            );
            self.step(frame, interval_s, &rates).inspect(|step| chain.add_imu_step(frame, step, belief));
        }
        chain
    }

    fn correct(&mut self, solved: &Solved<6, 1>) {
        for ((rotation, bias), own) in self.rotations.iter_mut().zip(&mut self.biases).zip(&solved.own) {
            *rotation = exp(&own.xyz()) * *rotation;
            *bias += own.fixed_rows::<3>(3);
        }
        self.offset_s += solved.shared.x;
    }
}
