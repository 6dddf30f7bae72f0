//! The stable name of each kind of finding.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($variant:ident $name:literal,)*) => {
        /// All that a finding keeps of its kind once it is stored or sent, and so what programs go by.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(from = "String", into = "String")]
        pub enum Code {
            $($variant,)*
            /// From another version of the program.
            Other(String),
        }

        impl Code {
            const KNOWN: &[Self] = &[$(Self::$variant),*];

            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Other(name) => name,
                }
            }
        }
    };
}

codes! {
    FileMissing "file-missing", FileEmpty "file-empty", FileTruncated "file-truncated",
    FileUnreadable "file-unreadable", CannotWrite "cannot-write", OverLimit "over-limit", PathOutside "path-outside",
    SeveralRecordings "several-recordings", NoRecording "no-recording", CameraAbsent "camera-absent",
    FileCutShort "file-cut-short", VideoUnsupported "video-unsupported", PicturesDamaged "pictures-damaged",
    PicturesDark "pictures-dark", NoGpu "no-gpu",

    CalibrationMissing "calibration-missing", CalibrationAmbiguous "calibration-ambiguous",
    CalibrationSyntax "calibration-syntax", CalibrationUnknown "calibration-unknown",
    CalibrationInvalid "calibration-invalid", ExtrinsicsInverted "extrinsics-inverted",
    ExtrinsicsLarge "extrinsics-large", TooFewCameras "too-few-cameras", PicturesUnused "pictures-unused",
    CamerasUnmatched "cameras-unmatched", CamerasMatched "cameras-matched", SizeMismatch "size-mismatch",
    SizeScaled "size-scaled", RotationTag "rotation-tag", ImuAbsent "imu-absent", ImuUnplaced "imu-unplaced",
    ImuSeveral "imu-several",

    TableInvalid "table-invalid", ColumnsUnclear "columns-unclear", TimeUnitUnknown "time-unit-unknown",
    TimeUnitInferred "time-unit-inferred", TimesRounded "times-rounded", StampsAbsent "stamps-absent",
    StampsMismatch "stamps-mismatch", StampsUnit "stamps-unit", StampsRate "stamps-rate", RowsSorted "rows-sorted",
    CamerasApart "cameras-apart", CamerasUnsynchronised "cameras-unsynchronised", FramesMissing "frames-missing",
    ImuGaps "imu-gaps", ImuClockApart "imu-clock-apart", ImuColumnsInferred "imu-columns-inferred",
    ImuUnitsUnknown "imu-units-unknown", ImuRowsSkipped "imu-rows-skipped", ImuUnitsInferred "imu-units-inferred",

    VideosSwapped "videos-swapped", ExtrinsicsUnit "extrinsics-unit",
    ExtrinsicsInMillimetres "extrinsics-in-millimetres", CalibrationMismatch "calibration-mismatch",
    CalibrationPoor "calibration-poor", CameraTurned "camera-turned", CameraMisfit "camera-misfit",
    RollingShutter "rolling-shutter", CamerasNotSynchronised "cameras-not-synchronised",
    HeadNotTracked "head-not-tracked", NoStereo "no-stereo", HeadMissing "head-missing", HeadSegments "head-segments",
    HeadUncertain "head-uncertain", SegmentNotLevel "segment-not-level", ImuClockOffset "imu-clock-offset",
    ImuDisagrees "imu-disagrees", ImuApart "imu-apart",

    NoStereoPair "no-stereo-pair", NoDepth "no-depth", StereoModel "stereo-model", ManoUnreadable "mano-unreadable",
    ManoNeeded "mano-needed", HandNetworkUnusable "hand-network-unusable", NetworkFailed "network-failed",

    BeingWritten "being-written", PlaceTaken "place-taken", SameName "same-name", Stopped "stopped",
    NotAnEpisode "not-an-episode", EpisodeTooNew "episode-too-new", EpisodeDamaged "episode-damaged",
    NoSuchCamera "no-such-camera", NoSuchFrame "no-such-frame", FrameDropped "frame-dropped", Interrupted "interrupted",
    SeveralClips "several-clips", MixedRigs "mixed-rigs", LeftOut "left-out", Split "split",
    NothingToExport "nothing-to-export",

    TruthCount "truth-count", TruthMissing "truth-missing", TruthInvalid "truth-invalid",
    TruthNotMetres "truth-not-metres", TruthClock "truth-clock", TruthUnlike "truth-unlike",
    HandEyeInvalid "hand-eye-invalid", HandEyeUnobservable "hand-eye-unobservable", HandEyeStale "hand-eye-stale",
    HandEyeFitted "hand-eye-fitted",

    Unauthorised "unauthorised", DeadLink "dead-link", WrongPassword "wrong-password",
    TooManyAttempts "too-many-attempts", Invalid "invalid", Forbidden "forbidden", UnknownHost "unknown-host",
    ForeignOrigin "foreign-origin", NotFound "not-found", TooLarge "too-large", NoPage "no-page",
    ServerFault "server-fault", DiskFull "disk-full", NameTaken "name-taken", Owner "owner", NotEmpty "not-empty",
    RigInUse "rig-in-use", NoSource "no-source", NoResult "no-result", NotReady "not-ready", Accepted "accepted",
    TusVersion "tus-version", TusType "tus-type", WrongOffset "wrong-offset", BrokenOff "broken-off",
    NoVideos "no-videos", Cancelled "cancelled", Failed "failed", Crashed "crashed", TimeCap "time-cap",
    MemoryCap "memory-cap",

    Unreachable "unreachable", UnreadableAnswer "unreadable-answer", HttpStatus "http-status",
    UnreadableFile "unreadable-file",
}

impl Code {
    /// Whether it says nothing of the pictures.
    pub fn is_of_imu(&self) -> bool {
        use Code::*;
        matches!(self, ImuAbsent | ImuUnplaced | ImuSeveral | ImuGaps | ImuRowsSkipped | ImuDisagrees | ImuApart)
            || matches!(self, ImuClockApart | ImuClockOffset | ImuColumnsInferred | ImuUnitsInferred | ImuUnitsUnknown)
    }
}

impl From<String> for Code {
    fn from(name: String) -> Self {
        Self::KNOWN.iter().find(|code| code.as_str() == name).cloned().unwrap_or(Self::Other(name))
    }
}

impl From<Code> for String {
    fn from(code: Code) -> Self {
        code.as_str().into()
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_docs_tables_list_every_code_and_no_other() {
        let pages = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs")).unwrap();
        let text: String = pages.filter_map(|page| std::fs::read_to_string(page.unwrap().path()).ok()).collect();
        let tables = text.split("\n| Code |").skip(1);
        let rows = tables.flat_map(|table| table.lines().skip(2).map_while(|row| row.split('|').nth(1)));
        let documented: BTreeSet<&str> = rows.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
        let known: BTreeSet<&str> = Code::KNOWN.iter().map(Code::as_str).collect();
        let unmatched: Vec<_> = documented.symmetric_difference(&known).collect();
        assert!(unmatched.is_empty(), "{unmatched:?}");
    }

    #[test]
    fn a_code_of_another_version_is_kept_as_it_came() {
        let read = |name: &str| crate::binary::decode::<Code>(&crate::binary::encode(name)).unwrap();
        assert_eq!(read("crashed"), Code::Crashed);
        assert_eq!(crate::binary::encode(&read("gone-since")), crate::binary::encode("gone-since"));
    }
}
