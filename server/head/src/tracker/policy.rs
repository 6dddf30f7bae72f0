//! When a frame becomes a keyframe: motion proposes it, and the tracked patches may turn it down.

use shared::pose::Pose;

use super::follow::Fix;
use crate::settings::KEYFRAMES;

/// As of the last keyframe.
#[derive(Default)]
pub struct Policy {
    stamp_ns: i64,
    followed: usize,
    median_inverse_depth: f64,
    shake: f64,
}

impl Policy {
    pub fn new(stamp_ns: i64, followed: usize, median_inverse_depth: f64) -> Self {
        Self { stamp_ns, followed, median_inverse_depth, shake: 0.0 }
    }

    pub fn wants_keyframe(
        &mut self,
        stamp_ns: i64,
        keyframe_from_head: &Pose,
        shake: f64,
        fix: &Fix,
        followed: usize,
    ) -> bool {
        self.shake += shake;
        let elapsed_s = (stamp_ns - self.stamp_ns) as f64 / 1e9;
        let turn_rad = keyframe_from_head.rotation.angle();
        let parallax = keyframe_from_head.translation.vector.norm() * self.median_inverse_depth;
        let proposed = turn_rad > KEYFRAMES.turn_rad || parallax > KEYFRAMES.parallax || self.shake > KEYFRAMES.shake;
        let accepted = proposed && fix.is_sure() && turn_rad + parallax > KEYFRAMES.min_change_rad;
        let fading = (followed as f64) < KEYFRAMES.min_coverage * self.followed as f64;
        let relocalised = fix.taken == 0;
        relocalised
            || elapsed_s > KEYFRAMES.min_interval_s && (accepted || fading || elapsed_s > KEYFRAMES.longest_interval_s)
    }
}
