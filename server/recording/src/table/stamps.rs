//! A camera's stamp file: one time for each picture, and in EuRoC's form the picture's file.

use shared::finding::{Counted, Finding, OfTables};

use super::Table;
use super::clock::{Rates, TimeColumn};
use crate::limits::{LIMITS, within};
use crate::settings::TABLES;

const RATES: Rates = Rates { usual_from_hz: 0.4, possible_hz: [0.01, 1100.0] };

pub struct Stamped {
    pub stamp_ns: i64,
    /// Empty unless the row names a picture.
    pub picture: String,
}

/// In the file's order. `camera` has the words that mark this camera's column in a file for several.
pub fn read(table: Table, camera: &[String], findings: &mut Vec<Finding>) -> Result<Vec<Stamped>, Finding> {
    let name = table.name.clone();
    let time = TimeColumn::find(&table, camera)?;
    let is_picture = |cell: &String| [".png", ".jpg", ".jpeg"].iter().any(|end| cell.to_lowercase().ends_with(end));
    let picture_column = table.sample.first().and_then(|row| row.iter().position(is_picture));
    let mut times = Vec::new();
    let mut pictures = Vec::new();
    table.read(|row| {
        times.push(time.read(row).ok_or_else(|| OfTables::BadStamp { file: &name, cell: row.fault(time.column) })?);
        pictures.push(picture_column.map_or("", |column| row.cell(column)).to_owned());
        within(&name, times.len(), LIMITS.frames, Counted::Rows)
    })?;
    let stamps_ns = time.nanoseconds(&name, &times, &RATES, findings)?;
    Ok(stamps_ns.into_iter().zip(pictures).map(|(stamp_ns, picture)| Stamped { stamp_ns, picture }).collect())
}

/// The stamps of a video's `frames` pictures, in order.
pub fn of_video(table: Table, video: &str, frames: usize, findings: &mut Vec<Finding>) -> Result<Vec<i64>, Finding> {
    let name = table.name.clone();
    let camera = crate::words::telling_words(
        video.rsplit_once('.').map_or(video, |(stem, _)| stem.rsplit('/').next().unwrap_or(stem)),
    );
    let mut stamps_ns: Vec<i64> = read(table, &camera, findings)?.iter().map(|row| row.stamp_ns).collect();
    let rows = stamps_ns.len();
    let in_order = stamps_ns.is_sorted();
    stamps_ns.sort_unstable();
    if rows > frames {
        stamps_ns.dedup();
    }
    if stamps_ns.len() != frames {
        return Err(OfTables::StampsMismatch { file: &name, rows, video, frames }.into());
    }
    if !in_order && has_stray_end(&stamps_ns) {
        return Err(OfTables::StrayStamp { file: &name }.into());
    }
    if !in_order || rows > frames {
        findings.push(OfTables::StampsSorted { file: &name }.into());
    }
    Ok(stamps_ns)
}

/// Sorting moves a garbled time to one end, and every picture in between would get its neighbour's.
fn has_stray_end(sorted_ns: &[i64]) -> bool {
    let steps: Vec<f64> = sorted_ns.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect();
    let usual = vision::statistics::median(steps.iter().copied()).unwrap_or(0.0);
    steps.first().into_iter().chain(steps.last()).any(|&step| step > TABLES.stray_steps * usual)
}
