//! A hand model as the fit moves it: by anatomical angles and shape coefficients.

mod angles;
mod articulated;
mod mano;
mod offsets;
mod posed;

pub use angles::{ANGLES, Angles, HABITS, RANGES_DEG};
pub use articulated::{Articulated, Grip, Shaped};
pub use mano::read_mano;
pub use offsets::LANDMARK_OFFSETS_MM;
pub use posed::{FREEDOMS, Posed};
use shared::hand::HandModel;

pub fn built_in() -> HandModel {
    serde_json::from_slice(include_bytes!("../../../../models/converted/hand.json")).expect("set-up wrote a hand model")
}
