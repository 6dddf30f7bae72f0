//! What every export says about itself.

use serde_json::{Value, json};
use shared::hand::{BONE_JOINTS, JOINT_NAMES, JOINT_PARENTS, Side};

use crate::take::Take;

pub const MADE_BY: &str = concat!("MEgoVista ", env!("CARGO_PKG_VERSION"));

/// sRGB of 0 to 1.
pub fn hand_rgb(side: Side) -> [f32; 3] {
    shared::palette::HANDS[side as usize].map(|code| f32::from(code) / 255.0)
}

impl Take<'_> {
    /// Each a line of plain ASCII with no double quote.
    pub fn conventions(&self) -> [String; 7] {
        let up =
            if self.episode.manifest.gravity_aligned { "against gravity" } else { "only roughly: there was no IMU" };
        let seen = if self.episode.manifest.has_seen_joints() {
            "Seen: a camera saw the joint. A hidden one comes from the hand's model and from other frames."
        } else {
            "Seen: an episode of format 1 does not say which joints a camera saw."
        };
        [
            "Units: metres and seconds, unless a name says otherwise. Quaternions: x y z w.".into(),
            format!("World: right-handed, z up ({up}). Each episode and segment has its own."),
            "Head: the IMU's frame or, without one, the first camera's. Camera: x right, y down, z forward.".into(),
            "Wrist: y out of the back of the hand, z toward the thumb; fingers along -x (right) or +x (left).".into(),
            format!("Joints: {}.", JOINT_NAMES.join(" ")),
            "States: measured; bridged (a guess across a short gap); missing (no value).".into(),
            seen.into(),
        ]
    }

    pub fn about(&self) -> Value {
        let part = self.part;
        let manifest = &self.episode.manifest;
        json!({
            "made_by": MADE_BY,
            "episode": part.name,
            "task": part.task,
            "frames": part.frames,
            "segment": part.segment,
            "frame_rate_hz": manifest.frame_rate_hz,
            "gravity_aligned": manifest.gravity_aligned,
            "conventions": self.conventions(),
            "joint_names": JOINT_NAMES,
            "joint_parents": JOINT_PARENTS,
            "bone_joints": BONE_JOINTS,
            "hand": manifest.hand,
            "cameras": manifest.rig.cameras,
            "pixel_centres": "at whole numbers",
        })
    }
}
