//! Basalt's JSON: a list each of poses, intrinsics and resolutions.

use shared::finding::Flaw;

use super::{Mounted, Parts, imu_at_origin, lens};
use crate::tree::Node;

/// In the order that [`lens::named`] wants them, for radial-tangential lenses and for all the others.
const OPENCV_TERMS: &str = "k1 k2 p1 p2 k3 k4 k5 k6";
const TERMS: &str = "xi alpha beta k1 k2 k3 k4 k5 k6 p1 p2 s1 s2 s3 s4";

pub fn read(root: &Node, _: &str) -> Option<Result<Parts, Flaw>> {
    root.get("value0").filter(|rig| rig.get("T_imu_cam intrinsics").is_some()).map(|rig| parts(&rig))
}

fn parts(rig: &Node) -> Result<Parts, Flaw> {
    let list = |key| rig.field(key).map(|list| list.items().collect::<Vec<_>>());
    let poses = list("T_imu_cam")?;
    let lenses = list("intrinsics")?;
    let sizes = list("resolution")?;
    if poses.len() != lenses.len() || sizes.len() != lenses.len() {
        return Err(Flaw::BasaltLists);
    }
    let shift_ns = rig.number_or("cam_time_offset_ns", 0.0)? as i64;
    let camera = |index: usize| {
        let model = lenses[index].field("camera_type")?.text()?;
        let numbers = lenses[index].field("intrinsics")?;
        let keys = if model.to_lowercase().contains("radtan") { OPENCV_TERMS } else { TERMS };
        let terms: Result<Vec<f64>, _> = keys.split(' ').filter_map(|key| Some(numbers.get(key)?.number())).collect();
        let lens = lens::named(&lenses[index], model, numbers.numbers_at(["fx", "fy", "cx", "cy"])?, &terms?)?;
        let pose = poses[index].pose(poses[index].numbers_at(["px", "py", "pz", "qx", "qy", "qz", "qw"])?)?;
        Ok(Mounted { shift_ns, ..Mounted::new(format!("cam{index}"), sizes[index].array()?, lens, pose) })
    };
    Ok(((0..lenses.len()).map(camera).collect::<Result<_, Flaw>>()?, imu_at_origin()))
}
