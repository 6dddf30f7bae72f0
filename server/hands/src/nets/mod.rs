//! The networks, each behind a function from a window to what it shows.

mod landmarks;
mod palm;
mod regressor;
mod tensor;

pub use landmarks::{Framing, Landmarker};
pub use palm::PalmDetector;
pub use regressor::Regressor;
use shared::finding::Finding;

fn failed(error: networks::Error) -> Finding {
    Finding::error(
        "network-failed",
        format!("ONNX Runtime could not run a hand network: {error}."),
        "With --device cuda, start it through `./run cuda`; otherwise install MEgoVista again.",
    )
}
