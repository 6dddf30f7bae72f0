//! Stamp files, the IMU's samples, and the clocks that they are on.

use super::{List, NOTHING_TO_DO};
use crate::check::Gap;

const CORRECT_LINE: &str = "Correct that line, or export the file from the rig again.";
const LEFT_OUT: &str = "They were left out; check the IMU if this recurs.";
const NAME_UNIT: &str = "See that the header of the stamp file names the right unit, as in \"timestamp [us]\".";
const REST_IS_USED: &str = "The rest is used. If this recurs, check the rig's storage and cables, and start and \
    stop all its sensors together.";
const ROUNDED: &str = "If a spreadsheet saved it, it may have rounded the times: use the file as the rig wrote it.";

findings! { OfTables:
    NoTable { file: &'a str, instead: NoTable } => Error TableInvalid,
        "{file} {instead}.", "Export it from the rig again, as plain CSV with numbers for times.";
    BadStamp { file: &'a str, cell: Bad<'a> } => Error TableInvalid, "In {file}, {cell}.", "{CORRECT_LINE}";
    StrayStamp { file: &'a str } => Error TableInvalid,
        "{file} has a time that is out of order and far from all the others.", "{CORRECT_LINE}";
    TimeColumnUnclear { file: &'a str, cause: Unclear } => Error ColumnsUnclear,
        "It is not clear which column of {file} holds the time: {cause}.",
        "Name that one column \"timestamp\" in the first row.";
    TimeUnitUnknown { file: &'a str } => Error TimeUnitUnknown,
        "The times in {file} give no possible rate or date in seconds, milliseconds, microseconds or nanoseconds.",
        "{ROUNDED}";
    TimeUnitInferred { file: &'a str, unit: Unit } => Note TimeUnitInferred,
        "The times in {file} were read as {unit}, the only unit that gives a usual rate.",
        "If that is wrong, put the unit in the header, as in \"timestamp [ms]\".";
    TimesRounded { file: &'a str, repeats: usize, rows: usize } => Error TimesRounded,
        "In {file}, {repeats} of {rows} rows have the same time as another, so the times have lost digits.",
        "{ROUNDED}";
    StampsAbsent => Note StampsAbsent,
        "There are no stamp files, so the times are the videos' own, and the cameras are taken to have started \
        together.",
        "If the rig writes a stamp file for each video, add those, named like the videos.";
    StampsMismatch { file: &'a str, rows: usize, video: &'a str, frames: usize } => Error StampsMismatch,
        "{file} has {rows} times, but {video} has {frames} pictures, so one of them is cut short or they do not belong \
        together.", "Copy both from the rig again.";
    StampsUnit { rates: Mismatch<'a> } => Error StampsUnit, "{rates}.", "{NAME_UNIT}";
    StampsRate { rates: Mismatch<'a> } => Warning StampsRate, "{rates}.", "{NAME_UNIT}";
    StampsSorted { file: &'a str } => Note RowsSorted,
        "{file} has rows that are repeated or out of order; its times were sorted.", "{NOTHING_TO_DO}";
    CamerasApart { source: &'a str, first: &'a str, apart_s: f64 } => Error CamerasApart,
        "{source} and {first} have no moment in common: one starts {apart_s:.3} s after the other.",
        "Give the videos of one take, with stamps from one clock.";
    Unsynchronised { source: &'a str, first: &'a str, apart_s: f64 } => Warning CamerasUnsynchronised,
        "{source} takes its pictures about {:.1} ms apart from {first}, so quick motion is measured less well."
        [apart_s * 1e3], "Trigger the cameras together if the rig can.";
    FramesMissing { source: &'a str, gaps: &'a [Gap] } => Warning FramesMissing,
        "{source} has no pictures for {}." [lengths(gaps)], "{REST_IS_USED}";
    ImuGaps { source: &'a str, gaps: &'a [Gap] } => Warning ImuGaps,
        "{source} has no samples for {}." [lengths(gaps)], "{REST_IS_USED}";
    ImuClockApart { source: &'a str } => Note ImuClockApart,
        "The pictures' times may not be on the clock of {source}, so the two will be aligned by their motion.",
        "If the rig writes a stamp file for each video, add those.";
    SeveralImus { used: &'a str, others: List } => Warning ImuSeveral, "{used} is used as the IMU, and not {others}.",
        "If that is not the IMU of the calibration, leave only the one that is.";
    ImuColumnsUnclear { file: &'a str, cause: Unclear } => Error ColumnsUnclear,
        "It is not clear which columns of {file} are the gyroscope's and the accelerometer's: {cause}.",
        "Give it the header timestamp, gx, gy, gz, ax, ay, az, in the order of its columns.";
    ImuColumnsInferred { file: &'a str, gyro_first: bool } => Note ImuColumnsInferred,
        "The columns of {file} were read as time, {}, by where gravity shows."
        [if gyro_first { "gyroscope, accelerometer" } else { "accelerometer, gyroscope" }],
        "If that is wrong, name the columns in a first row.";
    ImuRowsUnreadable { rows: Bad<'a> } => Error TableInvalid,
        "{rows}.", "Export it from the rig again, with plain numbers.";
    ImuValuesImpossible { rows: Bad<'a> } => Error ImuUnitsUnknown,
        "{rows}.", "Export it in rad/s and m/s², not in the sensor's own counts.";
    ImuRowsSkipped { rows: Bad<'a> } => Warning ImuRowsSkipped, "{rows}.", "{LEFT_OUT}";
    ImuSorted { source: &'a str, left_out: usize } => Note RowsSorted,
        "{source} has samples that are repeated or out of order; they were sorted, and {left_out} left out.",
        "{NOTHING_TO_DO}";
    AccelerometerUnit { source: &'a str, length: f64 } => Error ImuUnitsUnknown,
        "The accelerometer in {source} reads about {length:.3}, which is gravity neither in m/s² nor in g.",
        "Export the accelerations in m/s², with gravity left in.";
    GyroscopeUnit { source: &'a str } => Error ImuUnitsUnknown,
        "It is not clear whether the gyroscope in {source} is in radians or degrees a second.",
        "Put the unit in the header, as in \"gx [rad/s]\" or \"gx [deg/s]\".";
    ImuUnitsInferred { source: &'a str, in_degrees: bool, acceleration: Unit } => Note ImuUnitsInferred,
        "By its values, {source} is in {} a second and {acceleration}, and it was read so."
        [if in_degrees { "degrees" } else { "radians" }], "{NOTHING_TO_DO}";
}

phrases! { NoTable:
    Spreadsheet => "is a spreadsheet's own file, which also rounds long times";
    NoNumbers => "has no rows of numbers";
}

phrases! { Bad<'a>:
    Cell { line: u64, column: usize, text: String } =>
        "line {line} has \"{text:.40}\" in column {}, where a number belongs" [column + 1];
    Rows { file: &'a str, bad: usize, rows: usize, first: Box<Bad<'a>> } =>
        "{bad} of the {rows} rows of {file} cannot be read; {first}";
    Samples { source: &'a str, bad: usize, rows: usize } =>
        "{bad} of the {rows} samples of {source} have values that no IMU measures";
}

phrases! { Unclear:
    SeveralTitles { titles: List } => "{titles} all look like times";
    NoneRises => "no column is named as a time or rises like one";
    SeveralRise => "several columns rise like times, and none is named as one";
    NotSix { columns: usize } =>
        "its header does not name each once, and {columns} columns of numbers follow the time, not 6";
    NoGravity => "its header does not name them, and their values do not show which one measures gravity";
}

phrases! { Mismatch<'a>:
    Rates { file: &'a str, stamps_hz: f64, video: &'a str, video_hz: f64 } =>
        "{file} gives {stamps_hz:.2} pictures a second, and {video} itself {video_hz:.2}";
}

phrases! {
    #[derive(Copy)]
    Unit:
    Nanoseconds => "nanoseconds";
    Microseconds => "microseconds";
    Milliseconds => "milliseconds";
    Seconds => "seconds";
    MetresPerSecondSquared => "m/s²";
    G => "g";
    MilliG => "thousandths of g";
}

fn lengths(gaps: &[Gap]) -> String {
    let longest = gaps.iter().rev().max_by(|a, b| a.length_s.total_cmp(&b.length_s));
    let longest = longest.map(|gap| format!("{:.2} s, from {:.2} s on", gap.length_s, gap.start_s)).unwrap_or_default();
    let all_s: f64 = gaps.iter().map(|gap| gap.length_s).sum();
    if gaps.len() == 1 { longest } else { format!("{all_s:.2} s in {} gaps; the longest is {longest}", gaps.len()) }
}
