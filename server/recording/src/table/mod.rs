//! Tables of numbers, however they were saved: any separator, decimal mark and lines above the header.

pub mod clock;
mod form;
pub mod imu;
mod number;
pub mod stamps;
#[cfg(test)]
mod tests;

use std::io::{Cursor, Read};

use csv::ByteRecord;
use shared::finding::{Bad, Finding, OfTables};

use self::form::{Form, cells, reader};
pub use self::number::Mark;
use crate::fault;
use crate::files::Entry;
use crate::limits::LIMITS;
use crate::settings::TABLES;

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
    has_returns: bool,
    text: Box<dyn Read>,
}

pub struct Row<'a> {
    pub line: u64,
    record: &'a ByteRecord,
    separator: u8,
}

impl Row<'_> {
    pub fn cell(&self, column: usize) -> &str {
        cells(self.record, self.separator).nth(column).map_or("", |cell| str::from_utf8(cell).unwrap_or("\u{fffd}"))
    }

    pub fn fault(&self, column: usize) -> Bad<'static> {
        Bad::Cell { line: self.line, column, text: self.cell(column).into() }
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
        text.by_ref()
            .take(TABLES.sample_bytes)
            .read_to_end(&mut start)
            .map_err(|error| fault::unreadable(name, error))?;
        let form = Form::of(&start, start.len() as u64 == TABLES.sample_bytes)
            .map_err(|instead| OfTables::NoTable { file: name, instead })?;
        let Form { separator, mark, header, skipped, sample } = form;
        let has_returns = start.contains(&b'\r');
        let text = Box::new(Cursor::new(start).chain(text).chain(if has_returns { &b"\r"[..] } else { b"\n" }));
        Ok(Self { name: name.into(), mark, sample, header, skipped, separator, has_returns, text })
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
        /// What a spreadsheet writes in place of a value.
        const ERROR_CELLS: [&str; 6] = ["#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?"];
        let mut reader = reader(self.separator, self.text);
        let mut record = ByteRecord::new();
        let mut count = 0;
        while reader.read_byte_record(&mut record).map_err(|error| fault::unreadable(&self.name, error))? {
            count += 1;
            let bytes = record.as_slice();
            let is_comment =
                bytes.starts_with(b"#") && !ERROR_CELLS.iter().any(|cell| bytes.starts_with(cell.as_bytes()));
            if count > self.skipped && !is_comment && bytes.iter().any(u8::is_ascii_digit) {
                // The reader counts line feeds: it has passed this row's unless a return came first, and an old Mac
                // writes none.
                let line = (reader.position().line() - u64::from(!self.has_returns)).max(count as u64);
                each(&Row { line, record: &record, separator: self.separator })?;
            }
        }
        Ok(())
    }
}
