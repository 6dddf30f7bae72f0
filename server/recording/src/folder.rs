//! The clean folder form: `camN.mp4`, `camN.csv`, `imu.csv` and a Kalibr `calibration.yaml`.

use std::collections::BTreeMap;
use std::path::Path;

use nalgebra::{Matrix4, Vector3};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use shared::finding::Finding;
use shared::lens::{Lens, LensModel};
use shared::pose::Pose;
use shared::rig::{Camera, Rig};

use crate::{ImuSample, OpenOptions, Recording, unreadable};

#[derive(Deserialize)]
struct KalibrCamera {
    #[serde(rename = "T_cam_imu")]
    camera_from_imu: Option<[[f64; 4]; 4]>,
    #[serde(rename = "T_cn_cnm1")]
    camera_from_previous: Option<[[f64; 4]; 4]>,
    distortion_model: String,
    distortion_coeffs: [f64; 4],
    intrinsics: [f64; 4],
    resolution: [u32; 2],
}

pub fn open(folder: &Path, options: &OpenOptions) -> Result<Recording, Finding> {
    let rig = read_rig(options.calibration.as_deref().unwrap_or(&folder.join("calibration.yaml")))?;
    let imu_path = folder.join("imu.csv");
    let imu_rows: Vec<(i64, [f64; 3], [f64; 3])> = if imu_path.exists() { read_rows(&imu_path)? } else { Vec::new() };
    let imu = imu_rows.into_iter().map(|(stamp_ns, gyro, accel)| ImuSample {
        stamp_ns,
        gyro_rad_s: Vector3::from(gyro),
        accel_m_s2: Vector3::from(accel),
    });
    Ok(Recording {
        name: folder.file_name().unwrap_or_default().to_string_lossy().into(),
        stamps_ns: read_rows(&folder.join("cam0.csv"))?,
        imu: imu.collect(),
        findings: Vec::new(),
        videos: rig.cameras.iter().map(|camera| folder.join(format!("{}.mp4", camera.name))).collect(),
        rig,
    })
}

fn read_rows<Row: DeserializeOwned>(path: &Path) -> Result<Vec<Row>, Finding> {
    let reader = csv::ReaderBuilder::new().has_headers(false).comment(Some(b'#')).from_path(path);
    reader.and_then(|reader| reader.into_deserialize().collect()).map_err(|error| unreadable(path, error))
}

fn read_rig(path: &Path) -> Result<Rig, Finding> {
    let text = std::fs::read_to_string(path).map_err(|error| unreadable(path, error))?;
    let chain: BTreeMap<String, KalibrCamera> =
        serde_saphyr::from_str(&text).map_err(|error| unreadable(path, error))?;
    let pose = |rows: [[f64; 4]; 4]| nalgebra::convert_unchecked::<_, Pose>(Matrix4::from(rows).transpose());
    let mut camera_from_head = Pose::identity();
    let cameras = chain.into_iter().map(|(name, entry)| {
        let chained = entry.camera_from_previous.map_or(Pose::identity(), pose) * camera_from_head;
        camera_from_head = entry.camera_from_imu.map_or(chained, pose);
        let ([fx, fy, cx, cy], k) = (entry.intrinsics, entry.distortion_coeffs);
        let model = match entry.distortion_model.as_str() {
            "equidistant" => LensModel::KannalaBrandt { k },
            _ => LensModel::RadialTangential { k: [k[0], k[1], 0.0, 0.0, 0.0, 0.0], p: [k[2], k[3]] },
        };
        let lens = Lens::new([fx, fy], [cx, cy], model);
        Camera { name, size_px: entry.resolution, lens, head_from_camera: camera_from_head.inverse() }
    });
    Ok(Rig { cameras: cameras.collect() })
}
