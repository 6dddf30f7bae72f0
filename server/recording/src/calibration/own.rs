//! Our own form, which loses nothing of any lens: a [`Rig`] as JSON, with what else a calibration may say.

use serde::{Deserialize, Serialize};
use shared::finding::Flaw;
use shared::rig::Rig;

use super::{Mounted, Need, Parts, imu_at_origin};
use crate::tree::Node;

#[derive(Serialize, Deserialize)]
pub struct Kept {
    #[serde(flatten)]
    pub rig: Rig,
    /// For each camera, the IMU's clock less its own.
    #[serde(default)]
    pub time_shifts_ns: Vec<i64>,
    /// The head's frame is the first camera's, and nothing is known of where an IMU sits.
    #[serde(default)]
    pub imu_unplaced: bool,
}

/// What a camera's files are called in an episode's source.
pub fn stream_name(camera: usize) -> String {
    format!("cam{camera}")
}

pub fn read(root: &Node, _: &str) -> Option<Result<Parts, Flaw>> {
    root.get("cameras").filter(|list| list.items().any(|camera| camera.get("head_from_camera").is_some()))?;
    Some(Kept::deserialize(root.value).map_err(|error| Flaw::Json { cause: error.to_string() }).map(|kept| {
        let cameras = kept.rig.cameras.into_iter().enumerate().map(|(index, camera)| {
            let shift_ns = kept.time_shifts_ns.get(index).copied().unwrap_or(0);
            Mounted {
                camera,
                stream: Some(stream_name(index)),
                shift_ns,
                need: Need::Always,
                cropped: None,
                is_inverted: false,
            }
        });
        (cameras.collect(), if kept.imu_unplaced { Vec::new() } else { imu_at_origin() })
    }))
}
