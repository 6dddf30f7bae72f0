//! Kalibr's camera chain, and OpenVINS's, which may give the inverse transform.

use shared::finding::Flaw;
use shared::lens::Lens;
use shared::pose::Pose;

use super::{Mounted, Parts, imu_at_origin, lens, nanoseconds};
use crate::limits::LIMITS;
use crate::settings::CALIBRATION;
use crate::tree::Node;
use crate::words::{keyword, numbers_in};

pub fn read(root: &Node, text: &str) -> Option<Result<Parts, Flaw>> {
    let is_camera = |node: &Node| node.get("camera_model distortion_coeffs T_cam_imu T_imu_cam T_cn_cnm1").is_some();
    let mut chain: Vec<(&str, Node)> =
        root.fields().filter(|(_, node)| is_camera(node)).take(LIMITS.streams + 1).collect();
    // Each camera's transform is from the one before it: by number, or else by place in the file.
    chain.sort_by_cached_key(|(name, _)| (numbers_in(name), text.find(&format!("{name}:"))));
    (!chain.is_empty()).then(|| parts(&chain))
}

fn parts(chain: &[(&str, Node)]) -> Result<Parts, Flaw> {
    let places_imu = chain[0].1.get("T_cam_imu T_imu_cam").is_some();
    let mut cameras: Vec<Mounted> = Vec::new();
    for (name, node) in chain {
        let pose = match (node.get("T_cam_imu"), node.get("T_imu_cam"), cameras.last()) {
            (Some(camera_from_imu), ..) if places_imu => camera_from_imu.matrix_pose()?.inverse(),
            (_, Some(imu_from_camera), _) if places_imu => imu_from_camera.matrix_pose()?,
            (.., Some(before)) => before.camera.head_from_camera * node.field("T_cn_cnm1")?.matrix_pose()?.inverse(),
            (.., None) => Pose::identity(),
        };
        cameras.push(Mounted {
            stream: node.get("rostopic").and_then(|topic| topic.value.as_str()).map(Into::into),
            shift_ns: nanoseconds(node.number_or("timeshift_cam_imu", 0.0)?),
            ..Mounted::new(*name, node.field("resolution")?.array()?, read_lens(node)?, pose)
        });
    }
    if places_imu && fits_chain_inverted(&cameras, chain) {
        for mounted in &mut cameras {
            mounted.camera.head_from_camera = mounted.camera.head_from_camera.inverse();
            mounted.is_inverted = true;
        }
    }
    Ok((cameras, if places_imu { imu_at_origin() } else { Vec::new() }))
}

/// Kalibr gives each camera's pose twice, and people who paste in the IMU's transforms from elsewhere invert them.
fn fits_chain_inverted(cameras: &[Mounted], chain: &[(&str, Node)]) -> bool {
    let fits_any = |read: fn(&Pose) -> Pose| {
        let mut misfits = cameras.windows(2).zip(&chain[1..]).filter_map(|(pair, (_, node))| {
            let [before, own] = [0, 1].map(|index| read(&pair[index].camera.head_from_camera));
            let residual = before.inv_mul(&own) * node.get("T_cn_cnm1")?.matrix_pose().ok()?;
            Some(residual.rotation.angle() + residual.translation.vector.norm())
        });
        misfits.any(|misfit| misfit < CALIBRATION.max_chain_misfit)
    };
    !fits_any(|pose| *pose) && fits_any(Pose::inverse)
}

/// A projection and a distortion, as EuRoC's files have them too. The projection's own terms lead `intrinsics`.
pub fn read_lens(node: &Node) -> Result<Lens, Flaw> {
    let projection = node.field("camera_model")?.text()?;
    let distortion = node.field("distortion_model")?.text()?;
    let intrinsics = node.field("intrinsics")?;
    let undistorted = keyword(distortion) == "none";
    let numbers = intrinsics.numbers()?;
    let (model, own_count) = match keyword(projection).as_str() {
        "pinhole" => (distortion.into(), 0),
        own => (
            if undistorted { projection.into() } else { format!("{projection}-{distortion}") },
            if own == "omni" { 1 } else { 2 },
        ),
    };
    let Some((own, pinhole)) = numbers.split_last_chunk().filter(|(own, _)| own.len() == own_count) else {
        return Err(intrinsics.problem(Flaw::Intrinsics { count: numbers.len(), model: projection.into() }));
    };
    let terms =
        if undistorted { Vec::new() } else { node.field("distortion_coeffs distortion_coefficients")?.numbers()? };
    lens::named(node, &model, *pinhole, &[own, &terms].concat())
}
