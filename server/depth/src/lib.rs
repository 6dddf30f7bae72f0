//! TriVP: dense metric depth from the pairs of a rig.
//!
//! Each pair of a reference camera and a partner is rectified (`rectify`) and matched (`matcher`), and the pairs are
//! fused along the reference camera's rays (`fuse`). [`WholeFrame`] and [`around`] differ only in the rays that they
//! ask for.

mod aligned;
mod field;
mod frame;
mod fuse;
mod matcher;
mod rectify;
mod settings;
#[cfg(test)]
mod tests;
mod window;

pub use frame::WholeFrame;
pub use fuse::RangeMap;
pub use matcher::Matcher;
pub use window::{SurfacePoint, around};
