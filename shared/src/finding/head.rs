//! What the pictures show of the rig, and how well the head was tracked.

use super::NOTHING_TO_DO;
use super::list::joined;

const ALLOWED_FOR: &str = "The head's path allows for that, but it and the hands are less certain in fast motion.";
const RECALIBRATE: &str = "Check that the calibration is this rig's own, and calibrate the rig again.";

findings! { OfHead:
    ExtrinsicsInverted => Note ExtrinsicsInverted, "The pictures show that {}; that was put right." [Mistake::Inverted],
        "Invert the transforms in the calibration file, for other tools' sake.";
    VideosSwapped { swap: Mistake } => Note VideosSwapped,
        "The pictures show that {swap}; that was put right.", "Check the videos' names and the cameras' cables.";
    ExtrinsicsUnit { width_m: f64 } => Error ExtrinsicsUnit,
        "The calibration puts the cameras {width_m:.4} m apart, which no head-worn rig does.",
        "Give the translations of the extrinsics in metres.";
    ExtrinsicsInMillimetres { width_mm: f64 } => Note ExtrinsicsInMillimetres,
        "The calibration puts the cameras {width_mm:.0} apart, so its extrinsics were read as millimetres.",
        "Give them in metres, for other tools' sake.";
    /// Either list may be empty.
    PicturesMismatch { cameras: &'a [&'a str], suspects: &'a [Mistake] } => Error CalibrationMismatch,
        "The calibration does not fit the pictures of {}: most likely {}." [
            if cameras.is_empty() { "the cameras".into() } else { cameras.join(", ") },
            joined(if suspects.is_empty() { &[Mistake::OtherRig] } else { suspects }, ", or ")
        ], "Use this rig's own calibration, and check that each video has its camera's name.";
    CalibrationMismatch { misfits: &'a [Misfit] } => Error CalibrationMismatch,
        "The calibration does not fit, and probably belongs to another unit: {}." [joined(misfits, ", and ")],
        "{RECALIBRATE}";
    CalibrationPoor { misfits: &'a [Misfit] } => Warning CalibrationPoor,
        "The calibration fits poorly, and may belong to another unit: {}. The result is less certain."
        [joined(misfits, ", and ")], "{RECALIBRATE}";
    CameraTurned { camera: &'a str, angle_deg: f32 } => Note CameraTurned,
        "Camera {camera} is turned by {angle_deg:.2}° from its calibration, which was corrected from the pictures.",
        "Calibrate the rig again when you can: it may have been bumped.";
    CameraMisfit { camera: &'a str } => Warning CameraMisfit,
        "What camera {camera} shows does not move as the rest of the rig does, so it did not help to place the head.",
        "Check that its lens is clear, its video is its own, and the calibration is this rig's.";
    RollingShutter { readout_ms: f64 } => Warning RollingShutter,
        "The cameras have a rolling shutter, which takes about {readout_ms:.0} ms over a picture. {ALLOWED_FOR}",
        "Move slowly, or use cameras with a global shutter.";
    NotSynchronised { apart_ms: f64 } => Warning CamerasNotSynchronised,
        "The cameras take their pictures up to {apart_ms:.0} ms apart. {ALLOWED_FOR}", "Trigger the cameras together.";
    NotTracked => Error HeadNotTracked,
        "The head could not be followed: the pictures are too dark, blank or blurred, or too far apart in time.",
        "Record again with the lenses uncovered, in good light and with some furniture in view.";
    NoStereo => Error NoStereo, "No two cameras could be matched with each other, so the head's motion has no scale.",
        "Check that at least two cameras see the same things, in enough light, and that the calibration is this \
        rig's own.";
    Missing { missing: usize, frames: usize, first_s: f64 } => Warning HeadMissing,
        "The head could not be placed in {missing} of {frames} frames, first at {first_s:.1} s.",
        "Keep the lenses uncovered, and avoid facing a blank wall from close by.";
    Segments { count: u16 } => Warning HeadSegments,
        "The recording falls into {count} stretches that show no place in common, so each has a world of its own.",
        "Use each segment alone, or record again without covering the cameras while you walk.";
    Uncertain { sigma_mm: f32 } => Warning HeadUncertain,
        "The head's position is only known to about {sigma_mm:.0} mm.",
        "More light, slower turns, more to see in the room and a fresh calibration all help.";
    SegmentNotLevel { segment: usize } => Warning SegmentNotLevel,
        "The IMU does not cover or does not fit segment {segment}, so that segment is not gravity-aligned.",
        "Use segment 0 wherever up matters.";
    ImuClockOffset { offset_ms: f64 } => Note ImuClockOffset,
        "The IMU's clock is {:.1} ms {} the cameras', which was measured from the pictures and allowed for."
        [offset_ms.abs(), if offset_ms < 0.0 { "ahead of" } else { "behind" }], "{NOTHING_TO_DO}";
    ImuDisagrees { sensor: Sensor } => Warning ImuDisagrees,
        "The IMU's {sensor} does not agree with the motion in the pictures, so the IMU was left out and the episode is \
        not gravity-aligned.",
        "Check that the IMU table belongs to this recording, and that the calibration has the IMU's axes right.";
    ImuApart => Warning ImuApart,
        "The IMU has no samples from the time in which the head was tracked, so the episode is not gravity-aligned.",
        "Check that the IMU and the cameras are stamped by one clock.";
}

phrases! {
    /// Each of a swap's `moves` is the camera that a video was given as, and the one that it is.
    Mistake:
    None => "the calibration is right";
    Inverted => "the calibration's extrinsics are inverted";
    Swapped { moves: Vec<[String; 2]> } => "the videos are swapped between cameras ({})"
        [moves.iter().map(|[given, real]| format!("{given}'s is really {real}'s")).collect::<Vec<_>>().join(", ")];
    OtherRig => "it belongs to another rig, or a camera has moved";
}

phrases! {
    /// `stretch` is the accelerometer's scale less one.
    Misfit:
    Lenses { residual_px: f64 } => "points miss by {residual_px:.1} px, in a pattern that other lenses would explain";
    Scale { stretch: f64 } => "by the accelerometer the head's path is {:.0} % {} than by the pictures"
        [stretch.abs() * 100.0, if *stretch > 0.0 { "longer" } else { "shorter" }];
}

phrases! { Sensor:
    Gyro => "gyro";
    Accelerometer => "accelerometer";
}
