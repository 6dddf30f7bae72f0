//! What freeing each lens's centre and focal length would do. Another unit's calibration shows here.

use nalgebra::{Matrix2x3, Vector2};
use shared::lens::Pixel;

use crate::bundle::{Change, Seen};
use crate::map::Map;
use crate::settings::CALIBRATION;

pub struct Misfit {
    /// Its shifts are the best guess at the error that the calibration leaves in the path.
    pub change: Change,
    /// The share of the map's residuals that the change would explain.
    pub explained: f64,
}

pub fn misfit(map: &Map) -> Misfit {
    let lens_jacobian = |seen: &Seen| {
        let lens = &map.rig.cameras[seen.camera].lens;
        let (pixel, jacobian) = lens.project_with_jacobian(&seen.bearing)?;
        let pixel_jacobian = seen.across * jacobian.transpose() * (jacobian * jacobian.transpose()).try_inverse()?;
        let outward = pixel - Pixel::from(lens.intrinsics().centre_px);
        let moves = [Vector2::x() * lens.px_per_rad(), Vector2::y() * lens.px_per_rad(), outward];
        Some(pixel_jacobian * Matrix2x3::from_columns(&moves) * CALIBRATION.lens_sigma)
    };
    let (change, explained) = super::with_free_extrinsics(map).probe(Some(&lens_jacobian)).best();
    Misfit { change, explained }
}
