//! A calibrated camera, fitted to the pictures as they are stored.

use std::f64::consts::FRAC_PI_2;

use nalgebra::Vector3;
use shared::finding::Finding;
use shared::pose::exp;
use shared::rig::Camera;

use crate::calibration::Mounted;
use crate::video::Track;

/// Whether `size` is `calibrated` scaled, with a side rounded to an even number.
pub fn same_shape(size: [u32; 2], calibrated: [u32; 2]) -> bool {
    let [across, down] = [0, 1].map(|axis| f64::from(size[axis]) / f64::from(calibrated[axis]));
    (across - down).abs() * f64::from(calibrated[0].min(calibrated[1])) < 1.5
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
    let (size @ [width, height], [own_width, own_height]) = (track.codec.size_px, camera.size_px);
    if size == camera.size_px {
        Ok(camera.clone())
    } else if same_shape(size, camera.size_px) {
        Ok(camera.resized(size))
    } else {
        let message = format!(
            "{} is {width}×{height}, but {} was calibrated at {own_width}×{own_height}, which is another shape.",
            track.source, camera.name
        );
        Err(Finding::error(
            "size-mismatch",
            message,
            "Give the video as the camera recorded it, not cropped or turned, or the calibration for this size.",
        ))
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
        findings.push(turned(&track.source));
    }
    let fitted = scaled(&camera, track)?;
    if size != camera.size_px {
        let [own_width, own_height] = camera.size_px;
        let message = format!(
            "{} is {width}×{height}; the calibration, made at {own_width}×{own_height}, was scaled to it.",
            track.source
        );
        findings.push(Finding::note(
            "size-scaled",
            message,
            "For the most accurate result, give the video at its full size.",
        ));
    }
    Ok(fitted)
}

pub fn turned(source: &str) -> Finding {
    let message =
        format!("The calibration fits {source} as its rotation tag turns it, and was turned to the stored pictures.");
    Finding::note("rotation-tag", message, "Nothing needs doing.")
}
