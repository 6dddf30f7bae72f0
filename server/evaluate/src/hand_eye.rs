//! Where the head's frame lies among the markers on the rig: AX = XB, with scale fixed at 1 (Park and Martin, 1994).
//!
//! A is a motion of the markers, B the same motion of the head, and X the unknown `marker_from_head`. Its rotation
//! minimises Σ |log Ra − R log Rb|² (orthogonal Procrustes), and then its translation Σ |(Ra − I) t − (R tb − ta)|²
//! (linear least squares). Motions with large residuals are trimmed, twice.

use std::path::Path;

use nalgebra::{Matrix3, Point3, Vector3};
use serde::{Deserialize, Serialize};
use shared::finding::{Finding, OfReference, Unreadable};
use shared::pose::{self, Pose};
use shared::rig::Camera;
use vision::align::nearest_rotation;
use vision::statistics::{mean, median};

use crate::settings::{HAND_EYE, READING};
use crate::track::angle_rad;

/// What `--save-hand-eye` writes and `--hand-eye` reads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandEye {
    pub marker_from_head: Pose,
}

impl HandEye {
    pub fn read(path: &Path) -> Result<Self, Finding> {
        let read = || -> Result<Self, Box<dyn std::error::Error>> {
            let mut own: Self = serde_json::from_str(std::fs::read_to_string(path)?.trim_start_matches('\u{feff}'))?;
            let length = own.marker_from_head.rotation.renormalize();
            if (length - 1.0).abs() < READING.quaternion_tolerance {
                Ok(own)
            } else {
                Err(Unreadable::Quaternion.to_string().into())
            }
        };
        read().map_err(|cause| OfReference::HandEyeInvalid { path, cause: &cause }.into())
    }
}

/// The markers and the head at one instant, each in its own world.
#[derive(Clone, Copy)]
pub struct Instant {
    pub time_s: f64,
    pub marker: Pose,
    pub head: Pose,
}

/// Marker from head; `None` if the head did not turn about two axes.
pub fn solve(instants: &[Instant]) -> Option<Pose> {
    let mut motions = motions(instants);
    for _ in 0..2 {
        let marker_from_head = fit(&motions)?;
        let residual = |motion: &[Pose; 2]| residual_m(motion, &marker_from_head);
        let max_m = HAND_EYE.outlier_ratio * median(motions.iter().map(residual))?;
        motions.retain(|motion| residual(motion) <= max_m);
    }
    fit(&motions)
}

/// How badly a transform explains the motions, as a median.
pub fn misfit_m(instants: &[Instant], marker_from_head: &Pose) -> Option<f64> {
    median(motions(instants).iter().map(|motion| residual_m(motion, marker_from_head)))
}

/// Solves on the even seconds alone. Then, over the odd seconds, carries points at arm's length from one instant
/// to another by the markers' motion and by the head's, and gives the mean distance between their pixels.
pub fn held_out_px(instants: &[Instant], camera: &Camera) -> Option<f64> {
    let (even, odd): (Vec<Instant>, Vec<Instant>) =
        instants.iter().partition(|at| (at.time_s as u64).is_multiple_of(2));
    let marker_from_head = solve(&even)?;
    let corners = [[-0.2, -0.2], [-0.2, 0.2], [0.2, -0.2], [0.2, 0.2]];
    let points = corners.map(|[x, y]| camera.head_from_camera * Point3::new(x, y, 0.5));
    mean(motions(&odd).iter().flat_map(|[marker, head]| {
        let by_markers = marker_from_head.inv_mul(&(marker * marker_from_head));
        points.iter().filter_map(move |at| Some((camera.sees(&(by_markers * at))? - camera.sees(&(head * at))?).norm()))
    }))
}

/// A and B.
fn motions(instants: &[Instant]) -> Vec<[Pose; 2]> {
    let chosen: Vec<&Instant> = instants.iter().step_by(instants.len() / HAND_EYE.max_instants + 1).collect();
    let pairs = chosen.iter().enumerate().flat_map(|(index, to)| chosen[..index].iter().map(move |from| (from, to)));
    let motions = pairs.map(|(from, to)| [from.marker.inv_mul(&to.marker), from.head.inv_mul(&to.head)]);
    motions.filter(|[_, head]| angle_rad(head).to_degrees() < HAND_EYE.max_turn_deg).collect()
}

fn fit(motions: &[[Pose; 2]]) -> Option<Pose> {
    let axes = motions.iter().map(|[marker, head]| pose::log(&marker.rotation) * pose::log(&head.rotation).transpose());
    let rotation = nearest_rotation(&axes.sum())?;
    let mut normal = Matrix3::zeros();
    let mut target = Vector3::zeros();
    for [marker, head] in motions {
        let lever = marker.rotation.to_rotation_matrix().matrix() - Matrix3::identity();
        normal += lever.transpose() * lever;
        target += lever.transpose() * (rotation * head.translation.vector - marker.translation.vector);
    }
    let weakest_rad = (normal.symmetric_eigenvalues().min() / motions.len() as f64).sqrt();
    let shift = normal.cholesky().filter(|_| weakest_rad.to_degrees() >= HAND_EYE.min_turn_deg)?.solve(&target);
    Some(Pose::from_parts(shift.into(), rotation))
}

/// How far AX is from XB.
fn residual_m([marker, head]: &[Pose; 2], marker_from_head: &Pose) -> f64 {
    let error = (marker * marker_from_head).inv_mul(&(marker_from_head * head));
    error.translation.vector.norm().hypot(HAND_EYE.arm_m * angle_rad(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With noise in every pose of the markers, and every twentieth far off.
    fn instants(marker_from_head: Pose, turns: Vector3<f64>, noise: f64) -> Vec<Instant> {
        let world = Pose::new(Vector3::new(3.0, -1.0, 0.2), Vector3::new(0.0, 0.1, 2.0));
        let waves = |time: f64, rates: [f64; 3]| Vector3::from(rates.map(|rate| (rate * time).sin()));
        let instant = |step: u32| {
            let time_s = 0.1 * f64::from(step);
            let head =
                Pose::new(waves(time_s, [0.5, 0.8, 1.3]) * 0.3, waves(time_s, [1.1, 1.7, 0.6]).component_mul(&turns));
            let noise = noise * if step.is_multiple_of(20) { 100.0 } else { 1.0 };
            let shake =
                Pose::new(waves(time_s, [911.0, 577.0, 353.0]) * noise, waves(time_s, [733.0, 199.0, 431.0]) * noise);
            Instant { time_s, marker: world * head * marker_from_head.inverse() * shake, head }
        };
        (0..140).map(instant).collect()
    }

    #[test]
    fn a_planted_transform_comes_back_exactly_and_then_through_noise_and_outliers() {
        let planted = Pose::new(Vector3::new(0.05, -0.12, 0.08), Vector3::new(1.0, -2.0, 0.7));
        for (noise, within) in [(0.0, 1e-9), (5e-4, 5e-4)] {
            let error = solve(&instants(planted, Vector3::new(0.3, 0.3, 0.8), noise)).unwrap().inv_mul(&planted);
            assert!(error.translation.vector.norm() < within && angle_rad(&error) < within, "{error}");
        }
        assert_eq!(solve(&instants(planted, Vector3::z(), 5e-4)), None);
    }
}
