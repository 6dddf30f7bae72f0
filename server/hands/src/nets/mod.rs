//! The networks, each behind a function from a window to what it shows.

mod landmarks;
mod palm;
mod tensor;

pub use landmarks::{Framing, Landmarker};
pub use palm::PalmDetector;
use shared::finding::Finding;

fn failed(error: networks::Error) -> Finding {
    Finding::error(
        "network-failed",
        format!("ONNX Runtime could not run a hand network: {error}."),
        "Run on the CPU, which is the default, or install MEgoVista again.",
    )
}
