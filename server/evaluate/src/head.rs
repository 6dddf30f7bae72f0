//! The head's errors: absolute trajectory error (ATE) and relative pose error (RPE).
//!
//! ATE is taken after Umeyama's rigid alignment, whose unknowns are the rotation and translation between the two
//! worlds, and whose cost is the sum of squared distances between positions.

use nalgebra::{Matrix4, Point3, Quaternion};
use shared::pose::{self, Pose, Rotation};
use vision::align::Alignment;
use vision::statistics::root_mean_square;

use crate::figures::{Figures, figures};
use crate::settings::SCORING;
use crate::track::{Track, angle_rad};

const RPE_STEP_S: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct FrameError {
    /// Ours, laid over the reference's, and the reference's.
    pub positions: [Point3<f64>; 2],
    pub position_mm: f64,
    pub rotation_deg: f64,
}

/// Both tracks have a row for every frame. Only those from `from_s` on count, in the alignment too.
pub fn score(own: &Track<Pose>, truth: &Track<Pose>, from_s: f64) -> (Figures, Vec<Option<FrameError>>) {
    let frames = own.times_s.partition_point(|&time_s| time_s < from_s)..own.times_s.len();
    let pair = |frame: usize| own.values[frame].zip(truth.values[frame]);
    let pairs: Vec<(Pose, Pose)> = frames.clone().filter_map(pair).collect();
    let position = |pose: &Pose| Point3::from(pose.translation.vector);
    let (ours, theirs): (Vec<_>, Vec<_>) = pairs.iter().map(|(own, truth)| (position(own), position(truth))).unzip();
    let Some(alignment) = Alignment::rigid(&ours, &theirs) else { return Default::default() };
    // The positions of a head that hardly moves cannot say how the two worlds are turned; its rotations can.
    let world_turn = mean_rotation(pairs.iter().map(|(own, truth)| truth.rotation * own.rotation.inverse()));
    let error = |(own, truth): (Pose, Pose)| {
        let positions = [alignment.apply(&position(&own)), position(&truth)];
        let rotation_deg = pose::log(&(truth.rotation.inverse() * world_turn * own.rotation)).norm().to_degrees();
        FrameError { positions, position_mm: 1e3 * (positions[0] - positions[1]).norm(), rotation_deg }
    };
    let errors: Vec<Option<FrameError>> = frames.clone().map(|frame| pair(frame).map(error)).collect();
    let step_error = |&time_s: &f64| {
        Some(truth.motion(time_s, time_s + RPE_STEP_S)?.inv_mul(&own.motion(time_s, time_s + RPE_STEP_S)?))
    };
    let steps: Vec<Pose> = own.times_s[frames.clone()].iter().filter_map(step_error).collect();
    let (min, max) = theirs.iter().fold((theirs[0], theirs[0]), |(min, max), at| (min.inf(at), max.sup(at)));
    let scaled = Alignment::similar(&ours, &theirs).filter(|_| (max - min).max() > SCORING.min_extent_m);
    let share =
        |track: &Track<Pose>| track.values[frames.clone()].iter().flatten().count() as f64 / frames.len() as f64;
    let figures = figures([
        ("posed", Some(share(own))),
        ("covered", Some(share(truth))),
        ("ate_mm", root_mean_square(errors.iter().flatten().map(|error| error.position_mm))),
        ("rotation_deg", root_mean_square(errors.iter().flatten().map(|error| error.rotation_deg))),
        ("rpe_1s_mm", root_mean_square(steps.iter().map(|step| 1e3 * step.translation.vector.norm()))),
        ("rpe_1s_deg", root_mean_square(steps.iter().map(|step| angle_rad(step).to_degrees()))),
        ("fitted_scale", scaled.map(|alignment| alignment.scale)),
    ]);
    (figures, errors)
}

/// Markley's: the chief axis of the quaternions.
fn mean_rotation(rotations: impl Iterator<Item = Rotation>) -> Rotation {
    let scatter: Matrix4<f64> = rotations.map(|rotation| rotation.coords * rotation.coords.transpose()).sum();
    let eigen = scatter.symmetric_eigen();
    Rotation::new_normalize(Quaternion::from(eigen.eigenvectors.column(eigen.eigenvalues.imax()).into_owned()))
}
