//! Scoring episodes against motion capture.

use std::fmt::Display;
use std::path::Path;

use crate::episode::files::HEAD_TUM;

const CHECK_CLOCK: &str = "Check that it is this recording's reference, or give --clock-offset in seconds.";
const CONVERT: &str = "Convert its positions to metres.";

findings! { OfReference:
    Count { episodes: usize, references: usize } => Error TruthCount,
        "There are {episodes} episodes and {references} references.", "Give --truth once, or once for each episode.";
    Missing { folder: &'a Path } => Error TruthMissing,
        "{} is not a folder with a {HEAD_TUM}." [folder.display()], "Name the folder that holds the reference.";
    /// The cause is an [`Unreadable`] or a [`Bad`](super::Bad) cell.
    Invalid { file: &'a str, cause: &'a dyn Display } => Error TruthInvalid,
        "{file} cannot be read: {cause}.", "Write it in the form that `megovista evaluate --help` shows.";
    HandNotMetres { file: &'a str, length: f64 } => Error TruthNotMetres,
        "{file} is not in metres: a hand is {length:.0} long.", "{CONVERT}";
    HeadNotMetres { name: &'a str, reach: f64, episode_m: f64 } => Error TruthNotMetres,
        "{name} is not in metres: its head goes {reach:.0} where the episode's goes {episode_m:.3} m.", "{CONVERT}";
    NoClockFits { name: &'a str } => Error TruthClock,
        "{name} has no time in common with the episode: its turns match the episode's at no offset.", "{CHECK_CLOCK}";
    NoOverlap { name: &'a str } => Error TruthClock,
        "{name} has no time in common with the episode: it has no pose at any frame that has one, and its turns fix no \
        other clock.", "{CHECK_CLOCK}";
    Unlike => Warning TruthUnlike,
        "The reference moves unlike the episode, and the motion shows no transform that mends it.",
        "Check that it is this recording's; give --clock-offset or --hand-eye.";
    HandEyeInvalid { path: &'a Path, cause: &'a dyn Display } => Error HandEyeInvalid,
        "{} is no hand-eye calibration: {cause}." [path.display()], "Name a file that --save-hand-eye wrote.";
    HandEyeUnobservable { name: &'a str } => Error HandEyeUnobservable,
        "The head in {name} does not turn enough, about two axes, to find the hand-eye transform.",
        "Record a calibration clip in which the wearer nods, shakes and tilts the head.";
    HandEyeStale => Warning HandEyeStale,
        "Another hand-eye transform fits this recording far better than the one given.",
        "If the markers were moved, calibrate again.";
    HandEyeFitted => Warning HandEyeFitted,
        "The markers' frame is not the head's; it was fitted to this recording, which flatters it.",
        "Solve it on a clip of its own with --save-hand-eye, and give --hand-eye.";
}

phrases! { Unreadable<'a>:
    NoColumn { title: &'a str } => "it has no column titled {title}";
    Columns { found: usize, wanted: Vec<&'a str> } =>
        "it has {found} columns of numbers, and not {}" [wanted.join(" ")];
    RoundedTimes => "many of its rows have the same time, so a spreadsheet may have rounded them";
    NotSeconds => "its rows are 1 or more apart in time, so its times are not in seconds";
    InLine { line: u64, cause: &'a Unreadable<'a> } => "in line {line}, {cause}";
    NoTime => "it has no time";
    Quaternion => "its quaternion is not of unit length";
    NotCounts => "its frame and camera are not counted from 0";
    Choice { cell: &'a str, choices: Vec<&'a str> } => "\"{cell:.40}\" is none of {}" [choices.join(", ")];
}
