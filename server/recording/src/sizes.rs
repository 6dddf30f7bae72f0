//! A calibrated camera, fitted to the pictures as they are stored.

use std::f64::consts::FRAC_PI_2;

use nalgebra::Vector3;
use shared::finding::{Finding, OfCalibration, listed};
use shared::pose::exp;
use shared::rig::Camera;

use crate::calibration::Mounted;
use crate::settings::CALIBRATION;
use crate::video::Track;

/// Whether `size` is `calibrated` scaled, with a side rounded to an even number.
pub fn same_shape(size: [u32; 2], calibrated: [u32; 2]) -> bool {
    let [across, down] = [0, 1].map(|axis| f64::from(size[axis]) / f64::from(calibrated[axis]));
    (across - down).abs() * f64::from(calibrated[0].min(calibrated[1])) < CALIBRATION.shape_tolerance_px
}

/// The camera of the stored pictures, for one that was calibrated on pictures as a player turns them.
pub fn unturned(camera: &Camera, quarter_turns: u8) -> Camera {
    (0..quarter_turns).fold(camera.clone(), |mut camera, _| {
        camera.lens = camera.lens.turned(camera.size_px[0]);
        camera.size_px.reverse();
        camera.head_from_camera.rotation *= exp(&(Vector3::z() * FRAC_PI_2));
        camera
    })
}

/// `camera` at the size of the track's pictures, if they have its shape.
pub fn scaled(camera: &Camera, track: &Track) -> Result<Camera, Finding> {
    let size = track.codec.size_px;
    if size == camera.size_px {
        Ok(camera.clone())
    } else if same_shape(size, camera.size_px) {
        Ok(camera.resized(size))
    } else {
        let source = &track.source;
        Err(OfCalibration::OtherShape { source, camera: &camera.name, size_px: size, calibrated_px: camera.size_px }
            .into())
    }
}

/// `camera` is `mounted`'s, in the head's frame.
pub fn fit(camera: &Camera, mounted: &Mounted, track: &Track, findings: &mut Vec<Finding>) -> Result<Camera, Finding> {
    let size @ [width, height] = track.codec.size_px;
    let mut camera = match &mounted.cropped {
        Some(cropped) if size != camera.size_px => {
            Camera { head_from_camera: camera.head_from_camera, ..cropped.clone() }
        }
        _ => camera.clone(),
    };
    if !same_shape(size, camera.size_px) && track.quarter_turns % 2 == 1 && same_shape([height, width], camera.size_px)
    {
        camera = unturned(&camera, track.quarter_turns);
        findings.push(OfCalibration::Turned { sources: listed([&track.source]) }.into());
    }
    let fitted = scaled(&camera, track)?;
    if size != camera.size_px {
        findings
            .push(OfCalibration::Scaled { source: &track.source, size_px: size, calibrated_px: camera.size_px }.into());
    }
    Ok(fitted)
}
