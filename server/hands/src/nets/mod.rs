//! The networks, each behind a function from a window's picture to what it shows.

mod landmarks;
mod mask;
mod palm;
mod regressor;
mod stock;
mod tensor;

pub use landmarks::{Landmarker, Prediction};
pub use mask::{Class, MASK_SIDE, Mask};
pub use palm::PalmDetector;
pub use regressor::Regressor;
use shared::finding::{Finding, OfModels};
pub use stock::{STOCK_OFFSETS_MM, StockLandmarker};
pub use tensor::rgb_planes;

fn failed(error: networks::Error) -> Finding {
    OfModels::NetworkFailed { cause: &error }.into()
}

fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
