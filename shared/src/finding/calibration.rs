//! A calibration, and how it goes with the videos and the IMU.

use super::list::{List, joined};
use super::{NOTHING_TO_DO, Sought};

const ADD_IT: &str = "Add the rig's calibration to the recording, or name it with --calibration.";
const UNALIGNED: &str = "so the result will not be aligned with gravity";

findings! { OfCalibration:
    Missing { whole: &'a str } => Error CalibrationMissing,
        "{whole} has no calibration.yaml or other calibration file.", "{ADD_IT}";
    MissingFromMcap { whole: &'a str } => Error CalibrationMissing,
        "{whole} has no camera-info messages for its pictures.", "{ADD_IT}";
    Ambiguous { files: List } => Error CalibrationAmbiguous,
        "There are several calibrations, and they differ: {files}.",
        "Keep only the one for this rig, or name it with --calibration.";
    Syntax { file: &'a str, cause: &'a str } => Error CalibrationSyntax,
        "{file} is not well-formed YAML or JSON: {cause:.300}.",
        "Correct that line, or get the file again from whoever calibrated the rig.";
    Unknown { file: &'a str } => Error CalibrationUnknown,
        "{file} is not a calibration in any format that is known here.",
        "Give the file that Kalibr, OpenVINS, Basalt, ORB-SLAM3, OKVIS2, EuRoC or Project Aria has for the rig.";
    Invalid { file: &'a str, format: &'a str, problem: Flaw } => Error CalibrationInvalid,
        "{file} is a calibration in the {format} format, but {problem}.",
        "Correct that, or get the file again from whoever calibrated the rig.";
    ChainInverted { file: &'a str } => Note ExtrinsicsInverted,
        "In {file}, the transforms between IMU and cameras agree with those between the cameras only if inverted, \
        and were read so.", "Invert them in the file, for other tools' sake.";
    Wide { file: &'a str, width_m: f64 } => Warning ExtrinsicsLarge,
        "By {file} the cameras are {width_m:.1} m apart, so its transforms are probably not in metres.",
        "Give them in metres.";
    OneCamera { file: &'a str } => Error TooFewCameras,
        "{file} describes one camera, and distances can only be measured with two or more.",
        "Give the videos and the calibration of the whole rig.";
    PicturesUnused { file: &'a str, sources: List } => Warning PicturesUnused,
        "{file} has no camera for {sources}, so those pictures are not used.",
        "If they are from the head rig, give a calibration that includes them.";
    CountsDiffer { counts: Sought<'a>, cameras: List } => Error CamerasUnmatched,
        "{counts}.", "Give one recording at a time, with a video for each camera, named {cameras}.";
    Unmatched { sources: List, cameras: List } => Error CamerasUnmatched,
        "Neither the names nor the pictures of {sources} show which camera each one is.",
        "Name them after their cameras: {cameras}.";
    /// Each pair is a source and its camera.
    Matched { pairs: &'a [(&'a str, &'a String)] } => Note CamerasMatched,
        "By their pictures, {}." [super::listed(pairs.iter().map(|(source, camera)| format!("{source} is {camera}")))],
        "{NOTHING_TO_DO}";
    OtherShape { source: &'a str, camera: &'a str, size_px: [u32; 2], calibrated_px: [u32; 2] } => Error SizeMismatch,
        "{source} is {}, but {camera} was calibrated at {}, which is another shape."
        [joined(&size_px, "×"), joined(&calibrated_px, "×")],
        "Give the video as the camera recorded it, not cropped or turned, or the calibration for this size.";
    Scaled { source: &'a str, size_px: [u32; 2], calibrated_px: [u32; 2] } => Note SizeScaled,
        "{source} is {}; the calibration, made at {}, was scaled to it."
        [joined(&size_px, "×"), joined(&calibrated_px, "×")],
        "For the most accurate result, give the video at its full size.";
    Turned { sources: List } => Note RotationTag,
        "The calibration fits {sources} as its rotation tag turns it, and was turned to the stored pictures.",
        "{NOTHING_TO_DO}";
    ImuAbsent => Warning ImuAbsent, "No samples of an IMU were found, {UNALIGNED}.",
        "If the rig has an IMU, add its samples, for instance as imu.csv.";
    ImuUnplaced { file: &'a str, source: &'a str } => Warning ImuUnplaced,
        "{file} does not say how the IMU of {source} is mounted, {UNALIGNED}.",
        "Give a calibration of cameras and IMU together, such as Kalibr's camchain-imucam.yaml.";
    SeveralImus { file: &'a str, source: &'a str, imu: &'a str } => Note ImuSeveral,
        "{file} has several IMUs, and {source} is taken to be {imu}.",
        "If it is another, name the file after that one.";
}

phrases! {
    /// What is wrong in a calibration or a message. `At` gives the path of a value or a camera's name, and its flaw.
    Flaw:
    At { path: String, flaw: Box<Flaw> } => "{} {flaw}" [if path.is_empty() { "it" } else { path }];
    In { topic: String, flaw: Box<Flaw> } => "in {topic}, {flaw}";
    Absent { keys: String } => "{keys} is missing";
    NoName => "has no name in it";
    NoNumber { value: String } => "is {value:.40}, not a number";
    Count { found: usize, wanted: usize } => "has {found} numbers, not {wanted}";
    TransformCount { found: usize } => "has {found} numbers, not the 16 of a transform";
    LastRow => "does not end with the row 0, 0, 0, 1";
    NoRotation => "does not hold a rotation";
    Quaternion => "has a quaternion whose length is not 1";
    LensModel { model: String } => "has the lens model {model:?}, which is not supported";
    Terms { count: usize, model: String } => "has {count} distortion terms, which do not fit the model {model:?}";
    Intrinsics { count: usize, model: String } => "has {count} numbers, which do not fit camera_model {model:?}";
    CameraMatrix => "is not a camera matrix by rows, without skew";
    NoFocalLengths => "has no focal lengths";
    AriaLabel { label: String } => "is {label:?}, a camera whose picture size is not known";
    AriaParams => "has too few Params";
    BasaltLists => "T_imu_cam, intrinsics and resolution are not equally long";
    Json { cause: String } => "it has this fault: {cause}";
    NoCameras => "it has no cameras";
    Size { size_px: [u32; 2], max_px: u32 } =>
        "has a size of {}, where sides of 16 to {max_px} pixels are possible" [joined(size_px, "×")];
    FocalLengths { fx: f64, fy: f64 } => "has focal lengths of {fx} and {fy}, which cannot be in pixels";
    Centre { cx: f64, cy: f64, size_px: [u32; 2] } =>
        "has its centre at {cx}, {cy}, outside its picture of {}" [joined(size_px, "×")];
    Folds => "has distortion that folds the picture over next to its centre";
    Pose => "has no possible pose";
    TimeShift => "has no possible time shift";
    Unjoined { topics: List } => "no fixed transforms join {topics}";
    Schema { cause: String } => "{cause}";
    SchemaLacks { name: String } => "its schema lacks {name}";
    SchemaMisfit => "its messages do not fit their schema";
    MessageEncoding { encoding: String } => "its messages are encoded as {encoding:?}";
    PictureEncoding { encoding: String } => "its pictures are {encoding:?}";
}
