//! The accelerometer as a second opinion on the pictures' scale. It is far less exact than a baseline, but it does not
//! depend on the calibration.

use nalgebra::Vector3;

use super::Measured;
use super::turning::Turning;
use crate::settings::{COMPARING, INERTIAL};

pub enum Opinion {
    /// The head accelerates too little to tell.
    None,
    /// The path as sensed is this many times the path as seen.
    Scale(f64),
    /// What was sensed is not what was seen, at any scale.
    Unrelated,
}

/// Compares accelerations over spans that are long enough for the poses' noise not to matter.
pub fn compare(turning: &Turning, times_s: &[f64], measured: &[Option<Measured>], bias: &Vector3<f64>) -> Opinion {
    let mut posed: Vec<(usize, Vector3<f64>)> = (0..)
        .zip(measured)
        .filter_map(|(frame, measured)| Some((frame, measured.as_ref()?.world_from_head.translation.vector)))
        .collect();
    posed.dedup_by(|later, earlier| times_s[later.0] - times_s[earlier.0] < COMPARING.min_span_s);
    // For each span: its length, the mean velocity seen, and the sensed gain in velocity up to that mean and after it.
    let spans = posed.windows(2).map(|pair| {
        let [(from, start), (to, end)] = [pair[0], pair[1]];
        let preintegrated = turning.between(from, to)?;
        let length_s = times_s[to] - times_s[from];
        let whole = preintegrated.velocity - preintegrated.velocity_bias_jacobian * bias;
        let up_to_mean = (preintegrated.position - preintegrated.position_bias_jacobian * bias) / length_s;
        Some((
            length_s,
            (end - start) / length_s,
            turning.rotations[from] * up_to_mean,
            turning.rotations[from] * (whole - up_to_mean),
        ))
    });
    let spans: Vec<_> = spans.collect();
    let accelerations = spans.windows(2).filter_map(|pair| {
        let (earlier, later) = (pair[0]?, pair[1]?);
        Some([later.1 - earlier.1, earlier.3 + later.2].map(|gain| gain * 2.0 / (earlier.0 + later.0)))
    });
    let accelerations: Vec<[Vector3<f64>; 2]> = accelerations.collect();
    let count = accelerations.len() as f64;
    let means = [0, 1].map(|side| accelerations.iter().map(|pair| pair[side]).sum::<Vector3<f64>>() / count);
    let moment = |a: usize, b: usize| {
        accelerations.iter().map(|pair| (pair[a] - means[a]).dot(&(pair[b] - means[b]))).sum::<f64>() / count
    };
    let seen = moment(0, 0);
    let shared = moment(0, 1);
    let sensed = moment(1, 1);
    if accelerations.len() < COMPARING.min_spans || seen.max(sensed).sqrt() < INERTIAL.min_acceleration {
        return Opinion::None;
    }
    let [related, scaled] = COMPARING.scale_correlation;
    match shared / (seen * sensed).sqrt() {
        correlation if correlation >= scaled => Opinion::Scale(shared / seen),
        correlation if correlation >= related => Opinion::None,
        _ => Opinion::Unrelated,
    }
}
