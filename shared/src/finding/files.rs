//! A recording's files and videos.

use std::fmt::Display;

use super::List;

const COPY_AGAIN: &str = "Copy it from the rig again, and wait for the copy to finish.";
const RECORD_SO: &str = "Record every camera as H.264, HEVC, JPEG, PNG or uncompressed, in protobuf or ROS 2 messages.";

findings! { OfFiles:
    Missing { files: List, need: Sought<'a> } => Error FileMissing,
        "{files} {} missing: {need}." [if files.0.len() == 1 { "is" } else { "are" }],
        "Add {}." [if files.0.len() == 1 { "it, or correct its name" } else { "them, or correct their names" }];
    Empty { file: &'a str } => Error FileEmpty, "{file} is empty.", "{COPY_AGAIN}";
    Truncated { file: &'a str, sign: Cut } => Error FileTruncated, "{file} is cut short: {sign}.", "{COPY_AGAIN}";
    /// The cause is a [`Damage`], or a library's error.
    Unreadable { file: &'a str, cause: &'a dyn Display } => Error FileUnreadable,
        "{file} cannot be read: {cause}.", "{COPY_AGAIN}";
    Unwritable { place: Target<'a>, cause: &'a dyn Display } => Error CannotWrite,
        "{place} cannot be written: {cause}.",
        "Free some room on that disk, check that it may be written to, and try again.";
    OverLimit { file: &'a str, what: Counted, amount: &'a dyn Display, limit: &'a dyn Display } => Error OverLimit,
        "{file} has more {what} than the limit of {limit}: at least {amount}.",
        "Check that it is the right file. If it is, split the recording or make it smaller.";
    NestedZip { whole: &'a str, inner: &'a str } => Error OverLimit,
        "{whole} holds another zip, {inner}, and zips are unpacked one level deep.",
        "Unpack it, and give the zip that is inside.";
    OutsideZip { zip: &'a str, path: &'a str } => Error PathOutside,
        "{zip} holds {path:?}, which points outside the zip.", "Zip the recording's own folder again.";
    OutsideFolder { list: &'a str, path: &'a str, folder: &'a str } => Error PathOutside,
        "{list} lists {path:?}, which points outside {folder}.", "List each picture by its file's name alone.";
    SeveralRecordings { whole: &'a str, names: List } => Error SeveralRecordings,
        "{whole} holds {} recordings: {names}." [names.0.len()], "Give them one at a time.";
    NoRecording { whole: &'a str } => Error NoRecording,
        "{whole} holds no videos, no MCAP file and no EuRoC camera folders.",
        "Give the folder or zip that has a video for each camera (MP4, MOV, MKV, WebM or AVI), or an MCAP file.";
    LoneFile { file: &'a str } => Error NoRecording, "{file} is one file of a recording, not the whole.",
        "Give the folder or zip with all the cameras' videos and the calibration, or an MCAP file.";
    NoPictureTopics { file: &'a str, topics: List } => Error NoRecording,
        "{file} has no pictures that can be read. It has {}."
        [if topics.0.is_empty() { "no topics".into() } else { topics.to_string() }], "{RECORD_SO}";
    CameraAbsent { file: &'a str, topics: List } => Warning CameraAbsent,
        "{file} has no pictures that can be read for the camera of {topics}.", "{RECORD_SO}";
    CutShort { file: &'a str } => Warning FileCutShort,
        "{file} is cut short, as when a recorder is not stopped in good order. Only the part that can be read is used.",
        "If the rig has a longer copy, use that.";
    VideoUnsupported { file: &'a str, cause: Unsupported<'a> } => Error VideoUnsupported,
        "{file} {cause}.", "Give the video as H.264 or HEVC in an MP4 file.";
    PicturesDamaged { source: &'a str, count: usize, first_s: f64 } => Warning PicturesDamaged,
        "{source} is damaged: {count} of its pictures, the first at {first_s:.2} s, do not decode and were left out.",
        "If the rig has a sound copy, use that.";
    PicturesDark { sources: List } => Warning PicturesDark,
        "The pictures of {sources} are dark, so the result will be less certain.",
        "Record in more light, and check that no lens is covered.";
    NoGpu => Error NoGpu, "FFmpeg found no NVIDIA card with a working driver.",
        "See that nvidia-smi lists one, or leave out --device cuda.";
}

phrases! {
    /// Why a file is looked for.
    Sought<'a>:
    Named => "there is no such file or folder";
    Listed { list: &'a str } => "{list} lists it";
    Times { video: &'a str } => "{video} has no times of its own";
    Stamps { video: &'a str, other: &'a str } => "{video} has no stamps, though {other} has those of another video";
    Cameras { calibration: &'a str, cameras: usize, sources: List } =>
        "{calibration} describes {cameras} cameras, but there are pictures in {sources}";
}

phrases! {
    /// How a file shows that it is cut short.
    Cut:
    NoZipList => "the list of files that ends a zip is not there";
    NoVideoIndex => "the index of its pictures is not there, as when a recorder is not stopped in good order";
    BeforePictures => "it ends before its first pictures";
    Early { end_s: f64, stated_s: f64 } => "it ends after {end_s:.1} of its {stated_s:.1} seconds";
    InPicture { pictures: usize } => "it ends after {pictures} pictures, in the middle of the next";
    Demuxer { end_s: f64, said: String } => "after {end_s:.1} seconds FFmpeg says \"{said}\"";
}

phrases! { Damage:
    NotOrdinary => "it is not an ordinary file";
    FalseSize => "its size is not what the zip says";
    NotMcap => "it does not start as an MCAP file does";
    NoKeyFrame => "it has no picture from which decoding can start";
    FirstPicture => "its first picture does not decode";
    PictureFormat => "its first picture is neither PNG nor JPEG";
}

phrases! { Unsupported<'a>:
    Container => "is not an MP4, MOV, Matroska, AVI, H.264 or HEVC file";
    Codec { name: &'a str } => "is encoded as {name}, which is not supported";
    NoPictures => "has no pictures";
    NoOrder => "does not say in what order its pictures are shown";
    Pieces => "stores its pictures in pieces";
}

phrases! { Target<'a>:
    Path { path: &'a std::path::Path } => "{}" [path.display()];
    TemporaryFolder => "The temporary folder";
    TemporaryCopy { file: &'a str } => "The temporary copy of {file}";
    Copy { source: &'a str, folder: &'a std::path::Path } => "The copy of {source} in {}" [folder.display()];
}

phrases! {
    /// What a limit counts.
    Counted:
    Bytes => "bytes";
    BytesInOnePicture => "bytes in one picture";
    Cameras => "cameras";
    Files => "files";
    Hours => "hours";
    LevelsOfFolders => "levels of folders";
    MessagesOnOneTopic => "messages on one topic";
    Pictures => "pictures";
    PixelsAlongASide => "pixels along a side";
    Rows => "rows";
    Topics => "topics";
    TopicsWithPictures => "topics with pictures";
    UnpackedBytes => "unpacked bytes";
    Videos => "videos";
}
