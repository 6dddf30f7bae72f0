//! EuRoC's `sensor.yaml`: one file for each sensor, with its pose in a common body frame.

use shared::finding::Flaw;
use shared::pose::Pose;

use super::{Mounted, Parts, imu_at_origin, kalibr};
use crate::tree::Node;

pub fn read(root: &Node, _: &str) -> Option<Result<Parts, Flaw>> {
    let camera = || {
        let pose = root.field("T_BS")?.matrix_pose()?;
        let camera = Mounted::new("cam0", root.field("resolution")?.array()?, kalibr::read_lens(root)?, pose);
        Ok((vec![camera], imu_at_origin()))
    };
    (root.text_at("sensor_type") == "camera" || root.get("T_BS").and(root.get("intrinsics")).is_some()).then(camera)
}

/// The pose in the file of an IMU.
pub fn imu(root: &Node) -> Option<Result<Pose, Flaw>> {
    root.get("T_BS").filter(|_| root.text_at("sensor_type") == "imu").map(|pose| pose.matrix_pose())
}
