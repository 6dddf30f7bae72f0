//! Tables of numbers, however they were saved: any separator, decimal mark and lines above the header.

pub mod clock;
pub mod imu;
mod number;
pub mod stamps;
#[cfg(test)]
mod tests;

use std::io::{Cursor, Read};

use csv::{ByteRecord, ReaderBuilder};
use shared::finding::Finding;

pub use self::number::Mark;
use crate::fault;
use crate::files::Entry;
use crate::limits::LIMITS;

/// The form of a table is worked out from this much of its start.
const SAMPLE_BYTES: u64 = 1 << 15;
/// A header may have a row of groups above it and a row of units below.
const HEADER_ROWS: usize = 3;

pub struct Table {
    pub name: String,
    pub mark: Mark,
    /// The first rows with numbers.
    pub sample: Vec<Vec<String>>,
    /// The rows just above them that are as wide, the nearest first.
    header: Vec<Vec<String>>,
    /// Rows above the numbers.
    skipped: usize,
    separator: u8,
    text: Box<dyn Read>,
}

pub struct Row<'a> {
    pub line: u64,
    record: &'a ByteRecord,
    separator: u8,
}

impl Row<'_> {
    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        let cells = self.record.iter().map(<[u8]>::trim_ascii);
        cells.filter(|cell| self.separator != b' ' || !matches!(*cell, [] | b"#" | b"%"))
    }

    pub fn cell(&self, column: usize) -> &str {
        self.cells().nth(column).map_or("", |cell| str::from_utf8(cell).unwrap_or("\u{fffd}"))
    }

    pub fn fault(&self, column: usize) -> String {
        format!("line {} has \"{:.40}\" in column {}, where a number belongs", self.line, self.cell(column), column + 1)
    }
}

impl Table {
    /// A table that is no part of a recording, named by its whole path.
    pub fn at(path: &std::path::Path) -> Result<Self, Finding> {
        Self::open(&Entry { name: path.display().to_string(), ..Entry::named(path)? })
    }

    pub(crate) fn open(file: &Entry) -> Result<Self, Finding> {
        Self::new(&file.name, file.text(LIMITS.table_bytes)?)
    }

    pub fn new(name: &str, mut text: impl Read + 'static) -> Result<Self, Finding> {
        let mut start = Vec::new();
        text.by_ref().take(SAMPLE_BYTES).read_to_end(&mut start).map_err(|error| fault::unreadable(name, error))?;
        let (separator, mut rows) = split(&start);
        if start.len() as u64 == SAMPLE_BYTES {
            rows.pop();
        }
        let usual = if separator == b';' { Mark::Comma } else { Mark::Point };
        let mark = Mark::of(rows.iter().flatten().map(String::as_str), usual);
        let numbers = |row: &Vec<String>| row.iter().filter(|cell| mark.number(cell).is_some()).count();
        let counts = rows.iter().map(numbers).filter(|&count| count > 0);
        let Some(usual_count) = vision::statistics::median(counts.map(|count| count as f64)) else {
            let message = format!("{name} has no rows of numbers.");
            return Err(Finding::error(
                "table-invalid",
                message,
                "Export it from the rig again, as plain CSV with numbers for times.",
            ));
        };
        let is_data = |row: &Vec<String>| 2 * numbers(row) > usual_count as usize && !row[0].starts_with('#');
        let skipped = rows.iter().position(is_data).unwrap_or(0);
        let mut sample = rows.split_off(skipped);
        sample.retain(is_data);
        let width =
            sample.first().map_or(0, |row| row.iter().rposition(|cell| mark.number(cell).is_some()).unwrap_or(0) + 1);
        let is_aligned = |row: &Vec<String>| {
            if separator == b' ' { row.len() == sample.first().map_or(0, Vec::len) } else { row.len() >= width }
        };
        let named = rows.into_iter().rev().filter(|row| row.iter().any(|cell| !cell.is_empty()));
        let header = named.take(HEADER_ROWS).filter(is_aligned).collect();
        Ok(Self {
            name: name.into(),
            mark,
            sample,
            header,
            skipped,
            separator,
            text: Box::new(Cursor::new(start).chain(text)),
        })
    }

    /// The columns with a number in most rows.
    pub fn number_columns(&self) -> Vec<usize> {
        let width = self.sample.iter().map(Vec::len).max().unwrap_or(0);
        (0..width).filter(|&column| 2 * self.sampled(column).len() > self.sample.len()).collect()
    }

    /// The first numbers of a column, in billionths.
    pub fn sampled(&self, column: usize) -> Vec<i128> {
        self.sample.iter().filter_map(|row| self.mark.billionths(row.get(column)?)).collect()
    }

    /// The columns' titles by the nearest header row, then by the nearest two, and so on.
    pub fn titles(&self) -> impl Iterator<Item = Vec<String>> {
        let mut titles: Vec<String> = Vec::new();
        self.header.iter().enumerate().map(move |(above, row)| {
            titles.resize(titles.len().max(row.len()), String::new());
            let mut group = "";
            for (title, cell) in titles.iter_mut().zip(row) {
                // A group's name stands over its first column only.
                group = if cell.is_empty() && above > 0 { group } else { cell };
                *title = format!("{group} {title}").trim().into();
            }
            titles.clone()
        })
    }

    /// Calls `each` on the rows below the header that have a digit in them and are no comments.
    pub fn read(self, mut each: impl FnMut(&Row) -> Result<(), Finding>) -> Result<(), Finding> {
        let (mut reader, mut record, mut count) = (reader(self.separator, self.text), ByteRecord::new(), 0);
        while reader.read_byte_record(&mut record).map_err(|error| fault::unreadable(&self.name, error))? {
            count += 1;
            let bytes = record.as_slice();
            if count > self.skipped && !bytes.starts_with(b"#") && bytes.iter().any(u8::is_ascii_digit) {
                each(&Row { line: reader_line(&record, count), record: &record, separator: self.separator })?;
            }
        }
        Ok(())
    }
}

/// The reader counts line feeds, which a file from an old Mac does not have.
fn reader_line(record: &ByteRecord, count: usize) -> u64 {
    record.position().map_or(0, csv::Position::line).max(count as u64)
}

fn reader<Text: Read>(separator: u8, text: Text) -> csv::Reader<Text> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

/// The separator that puts a number and something more in the most rows, and the rows.
fn split(start: &[u8]) -> (u8, Vec<Vec<String>>) {
    let rows_by = |separator| {
        let records = reader(separator, start).into_byte_records().flatten();
        let cells = |record: ByteRecord| {
            let row = Row { line: 0, record: &record, separator };
            let cells: Vec<String> = row.cells().map(|cell| String::from_utf8_lossy(cell).into()).collect();
            if cells.is_empty() { vec![String::new()] } else { cells }
        };
        (separator, records.map(cells).collect::<Vec<_>>())
    };
    let is_number = |cell: &String| Mark::Point.number(cell).or(Mark::Comma.number(cell)).is_some();
    let splits = |(separator, rows): &(u8, Vec<Vec<String>>)| {
        let (numbered, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.iter().any(is_number));
        let split_rows = numbered.iter().filter(|row| row.len() > 1).count();
        // Under a single title, a comma between digits is a decimal mark.
        let is_one_column = *separator == b','
            && others.first().is_some_and(|_| others.iter().all(|row| row.len() == 1))
            && numbered.iter().all(|row| Mark::Comma.number(&row.join(",")).is_some());
        2 * split_rows > numbered.len() && 8 * split_rows > rows.len().saturating_sub(40) && !is_one_column
    };
    b"\t;|, ".iter().map(|&separator| rows_by(separator)).find(splits).unwrap_or_else(|| rows_by(b'\t'))
}
