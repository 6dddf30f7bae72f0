//! Robust non-linear least squares.

mod banded;
mod descent;
mod loss;

pub use banded::{BandMatrix, Cholesky};
pub use descent::{Descent, Problem};
pub use loss::Loss;
