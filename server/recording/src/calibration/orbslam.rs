//! ORB-SLAM3's settings, with the keys of version 1.0 or those from before it.

use shared::finding::Flaw;
use shared::lens::Lens;
use shared::pose::Pose;

use super::{Mounted, Parts, lens};
use crate::tree::Node;
use crate::words::keyword;

pub fn read(root: &Node, _: &str) -> Option<Result<Parts, Flaw>> {
    root.get("Camera.type Camera.fx Camera1.fx").map(|_| {
        let cameras = if root.get("LEFT.K").is_some() { unrectified_pair(root)? } else { cameras(root)? };
        let first_from_imu =
            root.get("IMU.T_b_c1 Tbc").map(|pose| pose.matrix_pose()).transpose()?.map(|pose| pose.inverse());
        let imu =
            first_from_imu.map(|first_from_imu| ("imu".into(), cameras[0].camera.head_from_camera * first_from_imu));
        Ok((cameras, imu.into_iter().collect()))
    })
}

fn cameras(root: &Node) -> Result<Vec<Mounted>, Flaw> {
    let size = root.numbers_at(["Camera.width", "Camera.height"])?;
    let first = read_lens(root, if root.get("Camera1.fx").is_some() { "Camera1" } else { "Camera" })?;
    // With a depth sensor, the baseline is that of a camera that is only imagined.
    let is_stereo = root.get("RGBD.DepthMapFactor DepthMapFactor").is_none();
    let baseline_m = root.number_or("Stereo.b", root.number_or("Camera.bf", 0.0)? / first.intrinsics().focal_px[0])?;
    let second = if root.get("Camera2.fx Stereo.T_c1_c2 Tlr").is_some() {
        let lens = if keyword(root.text_at("Camera.type")) == "rectified" {
            first.clone()
        } else {
            read_lens(root, "Camera2")?
        };
        Some((lens, root.field("Stereo.T_c1_c2 Tlr")?.matrix_pose()?))
    } else {
        (is_stereo && baseline_m > 0.0).then(|| (first.clone(), Pose::translation(baseline_m, 0.0, 0.0)))
    };
    let second = second.map(|(lens, pose)| Mounted::new("cam1", size, lens, pose));
    Ok([Mounted::new("cam0", size, first, Pose::identity())].into_iter().chain(second).collect())
}

fn read_lens(root: &Node, camera: &str) -> Result<Lens, Flaw> {
    let key = |name| format!("{camera}.{name}");
    let (model, names) = match keyword(root.text_at("Camera.type")).as_str() {
        "" | "pinhole" => ("radtan", ["k1", "k2", "p1", "p2", "k3"].as_slice()),
        "rectified" => ("pinhole", [].as_slice()),
        _ => (root.text_at("Camera.type"), ["k1", "k2", "k3", "k4"].as_slice()),
    };
    let terms: Result<Vec<f64>, _> = names.iter().filter_map(|name| Some(root.get(&key(*name))?.number())).collect();
    lens::named(root, model, root.numbers_at([&key("fx"), &key("fy"), &key("cx"), &key("cy")])?, &terms?)
}

/// Where `Camera` describes pictures that ORB-SLAM3 rectifies itself, `LEFT` and `RIGHT` describe the recorded ones.
fn unrectified_pair(root: &Node) -> Result<Vec<Mounted>, Flaw> {
    let camera = |(side, name)| {
        let field = |key| root.field(&format!("{side}.{key}"));
        let lens =
            lens::named(&field("D")?, "radtan", lens::from_camera_matrix(&field("K")?)?, &field("D")?.numbers()?)?;
        let pose = lens::rectified_from_camera(&field("R")?, &field("P")?)?;
        Ok(Mounted::new(name, [field("width")?.number()?, field("height")?.number()?], lens, pose))
    };
    [("LEFT", "cam0"), ("RIGHT", "cam1")].into_iter().map(camera).collect()
}
