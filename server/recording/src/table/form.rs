//! How a table was saved, worked out from its start.

use std::io::Read;

use csv::{ByteRecord, ReaderBuilder};
use shared::finding::NoTable;

use super::number::Mark;
use crate::settings::TABLES;

type Cells = Vec<String>;

/// See [`super::Table`] for the fields.
pub struct Form {
    pub separator: u8,
    pub mark: Mark,
    pub header: Vec<Cells>,
    pub skipped: usize,
    pub sample: Vec<Cells>,
}

impl Form {
    /// The error says what the file is instead of a table.
    pub fn of(start: &[u8], ends_midway: bool) -> Result<Self, NoTable> {
        if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(NoTable::Spreadsheet);
        }
        let split = b"\t;|, ".iter().map(|&separator| (separator, rows(separator, start))).find(is_split);
        let (separator, mut rows) = split.unwrap_or_else(|| (b'\t', rows(b'\t', start)));
        rows.truncate(rows.len().saturating_sub(ends_midway.into()));
        let usual = if separator == b';' { Mark::Comma } else { Mark::Point };
        let mark = Mark::of(rows.iter().flatten().map(String::as_str), usual);

        let is_number = |cell: &String| mark.number(cell).is_some();
        let numbers = |row: &Cells| row.iter().filter(|cell| is_number(cell)).count() as f64;
        let usual_count = vision::statistics::median(rows.iter().map(numbers).filter(|&count| count > 0.0));
        let is_data = |row: &Cells| 2.0 * numbers(row) > usual_count.unwrap_or(0.0) && !row[0].starts_with('#');
        let skipped = rows.iter().position(is_data).ok_or(NoTable::NoNumbers)?;
        let mut sample = rows.split_off(skipped);
        sample.retain(is_data);

        // Between spaces, a title of two words would shift all the others.
        let is_aligned = |row: &Cells| match separator {
            b' ' => row.len() == sample[0].len(),
            _ => Some(row.len()) > sample[0].iter().rposition(is_number),
        };
        let named = rows.into_iter().rev().filter(|row| row.iter().any(|cell| !cell.is_empty()));
        Ok(Self {
            separator,
            mark,
            header: named.take(TABLES.header_rows).filter(is_aligned).collect(),
            skipped,
            sample,
        })
    }
}

pub fn reader<Text: Read>(separator: u8, text: Text) -> csv::Reader<Text> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

/// A run of spaces is one separator, and the sign of a comment in front of them is no cell.
pub fn cells(record: &ByteRecord, separator: u8) -> impl Iterator<Item = &[u8]> {
    let cells = record.iter().map(<[u8]>::trim_ascii);
    cells.filter(move |cell| separator != b' ' || !matches!(*cell, [] | b"#" | b"%"))
}

fn rows(separator: u8, text: &[u8]) -> Vec<Cells> {
    let row = |record: ByteRecord| cells(&record, separator).map(|cell| String::from_utf8_lossy(cell).into()).collect();
    reader(separator, text).into_byte_records().flatten().map(row).collect()
}

/// Whether the separator puts a number and something more in most rows.
fn is_split((separator, rows): &(u8, Vec<Cells>)) -> bool {
    let is_number = |cell: &String| Mark::Point.number(cell).or(Mark::Comma.number(cell)).is_some();
    let (numbered, others): (Vec<&Cells>, Vec<&Cells>) = rows.iter().partition(|row| row.iter().any(is_number));
    let split_rows = numbered.iter().filter(|row| row.len() > 1).count();
    2 * split_rows > numbered.len()
        && 8 * split_rows + TABLES.preamble_rows > rows.len()
        && !(*separator == b',' && is_one_column(&numbered, &others))
}

/// Under a single title, a comma between digits is a decimal mark; unless what stands before it counts the rows.
fn is_one_column(numbered: &[&Cells], others: &[&Cells]) -> bool {
    let first = |row: &Cells| Mark::Point.number(&row[0]);
    let counts = numbered.windows(2).all(|pair| first(pair[0]).map(|number| number + 1.0) == first(pair[1]));
    !others.is_empty()
        && others.iter().all(|row| row.len() == 1)
        && numbered.iter().all(|row| Mark::Comma.number(&row.join(",")).is_some())
        && !counts
}
