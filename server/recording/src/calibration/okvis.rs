//! The configuration of OKVIS2, and of OKVIS before it.

use shared::finding::Flaw;

use super::{Mounted, Need, Parts, imu_at_origin, lens, nanoseconds};
use crate::tree::Node;

pub fn read(root: &Node, _: &str) -> Option<Result<Parts, Flaw>> {
    let list = root.get("cameras").filter(|list| list.items().any(|camera| camera.get("T_SC").is_some()))?;
    let cameras = list.items().enumerate().map(|(index, node)| camera(root, index, &node));
    Some(cameras.collect::<Result<_, _>>().map(|cameras| (cameras, imu_at_origin())))
}

fn camera(root: &Node, index: usize, node: &Node) -> Result<Mounted, Flaw> {
    let [fx, fy] = node.field("focal_length")?.array()?;
    let [cx, cy] = node.field("principal_point")?.array()?;
    let (model, terms) = match node.get("eucm_parameters") {
        Some(terms) => ("eucm", terms),
        None => (node.field("distortion_type")?.text()?, node.field("distortion_coefficients")?),
    };
    let lens = lens::named(node, model, [fx, fy, cx, cy], &terms.numbers()?)?;
    let size = node.field("image_dimension")?.array()?;
    let pose = node.field("T_SC")?.matrix_pose()?;
    let timing = root.get("camera_parameters").unwrap_or_else(|| root.clone());
    Ok(Mounted {
        // The delay is taken from a picture's stamp to put it on the IMU's clock.
        shift_ns: nanoseconds(-timing.number_or("image_delay imageDelay", 0.0)?),
        need: if node.text_at("slam_use") == "none" { Need::IfThere } else { Need::Always },
        ..Mounted::new(format!("cam{index}"), size, lens, pose)
    })
}
