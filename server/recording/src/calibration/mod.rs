//! A rig's calibration, from whichever tool made it.

mod aria;
mod basalt;
mod document;
mod euroc;
mod kalibr;
pub mod lens;
mod okvis;
mod orbslam;
pub mod own;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use shared::check::CalibrationSummary;
use shared::finding::{Counted, Finding, Flaw, OfCalibration};
use shared::lens::Lens;
use shared::pose::Pose;
use shared::rig::{Camera, Rig};

pub use self::search::search;
use crate::files::Entry;
use crate::limits::{LIMITS, within};
use crate::settings::CALIBRATION;
use crate::tree::Node;
use crate::words::{differences, words};

#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    pub file: String,
    pub format: &'static str,
    /// Their `head_from_camera` is into any one frame, which `imus` share.
    pub cameras: Vec<Mounted>,
    /// The name and pose of each IMU, the usual one first. Empty if the calibration does not place one.
    pub imus: Vec<(String, Pose)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mounted {
    pub camera: Camera,
    /// The topic or file that the calibration says its pictures are in.
    pub stream: Option<String>,
    /// The IMU's clock less this camera's.
    pub shift_ns: i64,
    pub need: Need,
    /// Takes the camera's place when the pictures are smaller, for a sensor that crops before it scales.
    pub cropped: Option<Camera>,
    /// The file's transform was read the other way round, since the rest of the file shows that to be meant.
    pub is_inverted: bool,
}

/// Whether a recording may come without a camera's pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Always,
    IfThere,
    /// It looks at the wearer's eye.
    Never,
}

impl Mounted {
    pub fn new(name: impl Into<String>, size_px: [f64; 2], lens: Lens, pose: Pose) -> Self {
        let camera =
            Camera { name: name.into(), size_px: size_px.map(|side| side as u32), lens, head_from_camera: pose };
        Self { camera, stream: None, shift_ns: 0, need: Need::Always, cropped: None, is_inverted: false }
    }

    fn validate(&self) -> Result<(), Flaw> {
        let Camera { name, size_px, lens, head_from_camera } = &self.camera;
        let [fx, fy] = lens.intrinsics().focal_px;
        let [cx, cy] = lens.intrinsics().centre_px;
        let flaw = if size_px.iter().any(|side| !(16..=LIMITS.side_px).contains(side)) {
            Flaw::Size { size_px: *size_px, max_px: LIMITS.side_px }
        } else if fx.min(fy) < CALIBRATION.min_focal_px {
            Flaw::FocalLengths { fx, fy }
        } else if !self.camera.contains(&[cx, cy].into(), 0.0) {
            Flaw::Centre { cx, cy, size_px: *size_px }
        } else if lens.half_field_rad() < CALIBRATION.min_half_field_rad {
            Flaw::Folds
        } else if (head_from_camera.rotation.norm() - 1.0).abs() > 1e-6 || self.camera.centre().coords.amax() > 1e9 {
            Flaw::Pose
        } else if self.shift_ns.unsigned_abs() > 1 << 61 {
            Flaw::TimeShift
        } else {
            return Ok(());
        };
        Err(Flaw::At { path: name.clone(), flaw: flaw.into() })
    }
}

/// The cameras and IMUs in a document, or `None` if it is in another format.
type Reader = fn(&Node, &str) -> Option<Result<Parts, Flaw>>;
pub type Parts = (Vec<Mounted>, Vec<(String, Pose)>);

/// An IMU at the origin of the cameras' frame.
fn imu_at_origin() -> Vec<(String, Pose)> {
    vec![("imu".into(), Pose::identity())]
}

impl Calibration {
    /// A file that must be a calibration.
    pub fn read(file: &Entry) -> Result<Self, Finding> {
        Self::parse(&file.name, &document::text(file)?)?
            .ok_or_else(|| OfCalibration::Unknown { file: &file.name }.into())
    }

    /// `None` if the text is well formed, but no calibration.
    pub fn parse(file: &str, text: &str) -> Result<Option<Self>, Finding> {
        const READERS: [(&str, Reader); 7] = [
            ("Project Aria", aria::read),
            ("Basalt", basalt::read),
            ("ORB-SLAM3", orbslam::read),
            ("MEgoVista", own::read),
            ("OKVIS2", okvis::read),
            ("EuRoC", euroc::read),
            ("Kalibr or OpenVINS", kalibr::read),
        ];
        let value = document::parse(file, text)?;
        let mut read = READERS.iter().filter_map(|(format, read)| Some((format, read(&Node::root(&value), text)?)));
        read.next().map(|(format, parts)| Self::new(file, format, parts)).transpose()
    }

    pub fn new(file: &str, format: &'static str, parts: Result<Parts, Flaw>) -> Result<Self, Finding> {
        let invalid = |problem| OfCalibration::Invalid { file, format, problem }.finding();
        let (mut cameras, imus) = parts.map_err(invalid)?;
        within(file, cameras.len(), LIMITS.streams, Counted::Cameras)?;
        if cameras.is_empty() {
            return Err(invalid(Flaw::NoCameras));
        }
        // Names end up in paths, topics and columns.
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        let names = cameras.iter().map(|mounted| &mounted.camera.name);
        let plain: BTreeSet<&String> =
            names.filter(|name| (1..=40).contains(&name.len()) && name.chars().all(is_plain)).collect();
        if plain.len() < cameras.len() {
            cameras.iter_mut().enumerate().for_each(|(index, mounted)| mounted.camera.name = format!("cam{index}"));
        }
        cameras.iter().try_for_each(Mounted::validate).map_err(invalid)?;
        Ok(Self { file: file.into(), format, cameras, imus })
    }

    /// The IMU whose name fits the file or topic of the samples, or else the usual one.
    pub fn imu(&self, source: &str) -> Option<&(String, Pose)> {
        let source = words(source);
        let names = differences(self.imus.iter().map(|(name, _)| name.as_str()));
        self.imus.get(names.iter().position(|name| name.iter().all(|word| source.contains(word))).unwrap_or(0))
    }

    /// The cameras in the frame of the IMU or, if the calibration places none, of the first camera.
    pub fn rig(&self, imu_source: &str) -> Rig {
        let mut cameras: Vec<Camera> = self.cameras.iter().map(|mounted| mounted.camera.clone()).collect();
        let head = self.imu(imu_source).map(|(_, pose)| *pose).unwrap_or_else(|| cameras[0].head_from_camera);
        cameras.iter_mut().for_each(|camera| camera.head_from_camera = head.inv_mul(&camera.head_from_camera));
        Rig { cameras }
    }

    pub fn findings(&self) -> Option<Finding> {
        self.cameras[0].is_inverted.then(|| OfCalibration::ChainInverted { file: &self.file }.into())
    }

    pub fn summary(&self, rig: Rig) -> CalibrationSummary {
        CalibrationSummary { file: self.file.clone(), format: self.format.into(), rig }
    }
}

fn nanoseconds(seconds: f64) -> i64 {
    (seconds * 1e9).round() as i64
}
