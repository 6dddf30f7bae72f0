//! Project Aria's device calibration. It states no picture sizes: they follow from each camera's label.

use shared::finding::Flaw;
use shared::lens::Lens;
use shared::pose::Pose;
use shared::rig::Camera;

use super::{Mounted, Need, Parts, lens};
use crate::tree::Node;

/// The first generation's colour sensor leaves out this margin before it bins to 1408 or 704 pixels.
const COLOUR_MARGIN_PX: u32 = 32;

pub fn read(root: &Node, _: &str) -> Option<Result<Parts, Flaw>> {
    root.get("CameraCalibrations").map(|list| {
        let is_second_generation = list.items().any(|camera| camera.text_at("Label").starts_with("slam-"));
        let mut cameras =
            list.items().map(|node| camera(&node, is_second_generation)).collect::<Result<Vec<_>, _>>()?;
        cameras.sort_by_key(|mounted| mounted.need as u8);
        let imu = |node: Node| Ok((node.text_at("Label").to_owned(), pose(&node.field("T_Device_Imu")?)?));
        let mut imus =
            root.get("ImuCalibrations").iter().flat_map(Node::items).map(imu).collect::<Result<Vec<_>, Flaw>>()?;
        imus.sort_by(|a, b| a.0.cmp(&b.0));
        Ok((cameras, imus))
    })
}

fn camera(node: &Node, is_second_generation: bool) -> Result<Mounted, Flaw> {
    let label = node.field("Label")?.text()?;
    let (sizes, need) = match label {
        "camera-rgb" => ([[2880.0, 2880.0], [4032.0, 3024.0]], Need::IfThere),
        "camera-et-left" | "camera-et-right" => ([[640.0, 480.0], [400.0, 400.0]], Need::Never),
        _ if label.contains("slam") => ([[640.0, 480.0], [512.0, 512.0]], Need::Always),
        _ => return Err(node.problem(Flaw::AriaLabel { label: label.into() })),
    };
    let size = sizes[usize::from(is_second_generation)];
    let lens = read_lens(&node.field("Projection")?)?;
    let mut mounted = Mounted { need, ..Mounted::new(label, size, lens, pose(&node.field("T_Device_Camera")?)?) };
    if label == "camera-rgb" && !is_second_generation {
        let mut inner = *mounted.camera.lens.intrinsics();
        inner.centre_px = inner.centre_px.map(|centre| centre - f64::from(COLOUR_MARGIN_PX));
        let size_px = mounted.camera.size_px.map(|side| side - 2 * COLOUR_MARGIN_PX);
        mounted.cropped = Some(Camera { size_px, lens: inner.into(), ..mounted.camera.clone() });
    }
    Ok(mounted)
}

fn read_lens(projection: &Node) -> Result<Lens, Flaw> {
    let model = projection.field("Name")?.text()?;
    let numbers = projection.field("Params")?.numbers()?;
    match numbers[..] {
        [focal, cx, cy, ref terms @ ..] if terms.len() == 12 => {
            lens::named(projection, model, [focal, focal, cx, cy], terms)
        }
        [fx, fy, cx, cy, ref terms @ ..] => lens::named(projection, model, [fx, fy, cx, cy], terms),
        _ => Err(projection.problem(Flaw::AriaParams)),
    }
}

fn pose(node: &Node) -> Result<Pose, Flaw> {
    let [x, y, z] = node.field("Translation")?.array()?;
    let [w, i, j, k] = node.field("UnitQuaternion")?.array()?;
    node.pose([x, y, z, i, j, k, w])
}
