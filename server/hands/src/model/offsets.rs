//! Where the landmark network marks a hand. Its landmarks are not joint centres.

use shared::hand::JOINTS;

/// From each joint to its landmark, along the axes of a right hand at rest. These are what
/// [`crate::studio::measure_landmark_offsets`] finds on pictures of the built-in hand; `./run bench hands` checks that.
#[rustfmt::skip]
pub const LANDMARK_OFFSETS_MM: [[f64; 3]; JOINTS] = [
    [-8.5, -1.4, -0.2],
    [0.6, -4.1, 2.5], [-6.1, -6.6, 3.3], [-1.2, 2.3, 0.6], [-0.6, 2.2, 0.7],
    [-8.2, 0.8, -0.0], [-1.4, 2.4, -0.2], [0.4, 0.9, -0.5], [3.1, 1.8, -0.3],
    [-5.7, -0.9, 2.0], [-0.4, 1.6, 0.2], [2.2, 0.1, 0.6], [1.1, 0.6, 1.0],
    [-5.9, -2.1, 2.3], [-1.1, 1.1, -0.7], [0.8, -0.2, 0.4], [2.8, -0.0, 0.9],
    [-5.9, -3.2, 2.6], [-0.4, 0.3, -0.7], [-1.4, -0.7, 0.1], [-1.3, 1.9, 1.4],
];
