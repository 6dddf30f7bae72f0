//! Which way up each camera was worn.

use super::Manifest;
use crate::settings::SETTINGS;

impl Manifest {
    /// How many clockwise quarter turns, 0 to 3, bring a camera's picture nearest to upright.
    pub fn quarter_turns(&self, camera: usize) -> usize {
        let up = self.rig.cameras[camera].head_from_camera.inverse_transform_vector(&self.up_in_head);
        let turns = (-up.x).atan2(-up.y) / std::f64::consts::FRAC_PI_2;
        if up.xy().norm() < SETTINGS.min_lean { 0 } else { turns.round().rem_euclid(4.0) as usize }
    }
}
