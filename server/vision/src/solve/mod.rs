//! Robust non-linear least squares.

mod banded;
mod levenberg_marquardt;
mod loss;

pub use banded::{BandMatrix, Cholesky};
pub use levenberg_marquardt::{LevenbergMarquardt, Problem};
pub use loss::Loss;
