//! A hand model as the fit moves it: by anatomical angles and shape coefficients.

mod angles;
mod articulated;
mod mano;
mod posed;

pub use angles::{ANGLES, Angles, GRASP_DEG, POSE_PRIOR, RANGES_DEG, TIPS};
pub(crate) use articulated::on_side;
pub use articulated::{Articulated, PoseParameters, Shaped};
pub use mano::read_mano;
pub use posed::{FREEDOMS, Posed};
use shared::hand::HandModel;

pub fn built_in() -> HandModel {
    serde_json::from_slice(include_bytes!("../../../../models/converted/hand.json")).expect("set-up wrote a hand model")
}
