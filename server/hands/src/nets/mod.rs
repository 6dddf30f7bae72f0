//! The networks, each behind a function from a window to what it shows.

mod landmarks;
mod palm;
mod regressor;
mod tensor;

pub use landmarks::{Framing, Landmarker};
pub use palm::PalmDetector;
pub use regressor::Regressor;
use shared::finding::{Finding, OfModels};

fn failed(error: networks::Error) -> Finding {
    OfModels::NetworkFailed { cause: &error }.into()
}
