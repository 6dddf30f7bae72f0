//! How well the calibration fits the finished map. Turns between cameras and the timing of their rows are corrected;
//! a lens that does not fit is only measured.

pub mod lenses;
pub mod mounts;
pub mod shutter;

use crate::bundle::{Bundle, Scope};
use crate::map::Map;

/// The whole map, with every camera's rotation on its mount free.
fn with_free_extrinsics(map: &Map) -> Bundle {
    let mut bundle = Bundle::new(map, Scope { cameras: (0..map.rig.cameras.len()).collect(), ..Scope::whole(map) });
    bundle.adjust(0);
    bundle
}
