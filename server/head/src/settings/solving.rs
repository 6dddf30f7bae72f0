//! When the solvers stop.

use vision::solve::LevenbergMarquardt;

/// Every fit starts close to its minimum, so few iterations are needed.
pub struct Solving {
    pub pose: LevenbergMarquardt,
    /// A pose is fitted again with a narrower loss, up to so many times, while the noise falls below this share.
    pub pose_rounds: usize,
    pub noise_fall: f64,
    /// Newton's method converges in a few steps or not at all.
    pub p3p_iterations: usize,
    pub p3p_tolerance_m: f64,
    /// Of bundle adjustment: of the latest keyframes, after a loop is closed, with free extrinsics, and at the end.
    pub window_iterations: usize,
    pub loop_iterations: usize,
    pub extrinsics_iterations: usize,
    pub final_iterations: usize,
    /// Then tracks are reweighted this many times, with one more iteration each.
    pub reweightings: usize,
    pub bundle_min_gain: f64,
    /// So many of a landmark's observations before the window are enough to hold it.
    pub window_fixed_observations: usize,
    /// In 1/rad²: a mounting that no landmark holds stays within about half a degree.
    pub mount_information: f64,
    /// Conjugate gradients stop at this share of the first residual: for a step, and for a resampled error.
    pub step_tolerance: f64,
    pub resampling_tolerance: f64,
    pub max_cg_iterations: usize,
}

pub const SOLVING: Solving = Solving {
    pose: LevenbergMarquardt { iterations: 4, min_gain: 1e-3 },
    pose_rounds: 4,
    noise_fall: 0.7,
    p3p_iterations: 12,
    p3p_tolerance_m: 1e-7,
    window_iterations: 2,
    loop_iterations: 3,
    extrinsics_iterations: 6,
    final_iterations: 2,
    reweightings: 2,
    bundle_min_gain: 1e-4,
    window_fixed_observations: 8,
    mount_information: 1e4,
    step_tolerance: 1e-3,
    resampling_tolerance: 1e-2,
    max_cg_iterations: 150,
};
