//! A reference's table, by the titles of its columns. The recording's reader takes care of how it was saved.

use std::path::Path;

use recording::{Mark, Row, Table, keyword};
use shared::finding::{Finding, OfReference, Unreadable};
use vision::statistics::median;

use crate::settings::READING;
use crate::track::Track;

pub struct Rows {
    table: Table,
    origin_s: f64,
}

pub struct Cells<'a> {
    file: &'a str,
    mark: Mark,
    row: &'a Row<'a>,
}

impl Rows {
    pub fn open(path: &Path, origin_s: f64) -> Result<Self, Finding> {
        Ok(Self { table: Table::at(path)?, origin_s })
    }

    pub fn name(&self) -> &str {
        &self.table.name
    }

    /// Each of `wanted` lists the titles that a column may have, the usual one first.
    pub fn columns(&self, wanted: &[&str]) -> Result<Vec<usize>, Finding> {
        let header: Vec<Vec<String>> = self.table.titles().collect();
        // With or without a unit after it.
        let has = |title: &str, titles: &str| {
            is_one_of(title, titles)
                || title.split_once([' ', '(', '[']).is_some_and(|(name, _)| is_one_of(name, titles))
        };
        let find = |titles: &&str| {
            let found = header.iter().find_map(|row| row.iter().position(|title| has(title, titles)));
            found.ok_or_else(|| invalid(self.name(), Unreadable::NoColumn { title: usual(titles) }))
        };
        wanted.iter().map(find).collect()
    }

    /// For a form that needs no header.
    pub fn in_order(&self, wanted: &[&str]) -> Result<Vec<usize>, Finding> {
        let columns = self.table.number_columns();
        if columns.len() == wanted.len() {
            return Ok(columns);
        }
        let wanted: Vec<&str> = wanted.iter().map(|titles| usual(titles)).collect();
        Err(invalid(self.name(), Unreadable::Columns { found: columns.len(), wanted }))
    }

    pub fn each(self, mut each: impl FnMut(&Cells) -> Result<(), Finding>) -> Result<(), Finding> {
        let file = self.table.name.clone();
        let mark = self.table.mark;
        self.table.read(|row| each(&Cells { file: &file, mark, row }))
    }

    /// `read` says which track a row belongs to, and gives its value. Rows may come in any order.
    pub fn tracks<T, const N: usize>(
        self,
        time_column: usize,
        mut read: impl FnMut(&Cells) -> Result<(usize, Option<T>), Finding>,
    ) -> Result<[Track<T>; N], Finding> {
        let file = self.name().to_owned();
        let origin_s = self.origin_s;
        let mut tracks = std::array::from_fn(|_| Vec::new());
        self.each(|cells| {
            let [time_s] = cells.numbers(&[time_column])?.ok_or_else(|| cells.fault(Unreadable::NoTime))?;
            read(cells).map(|(track, value)| tracks[track].push((time_s - origin_s, value)))
        })?;
        for rows in &mut tracks {
            rows.sort_by(|a, b| a.0.total_cmp(&b.0));
            let count = rows.len();
            rows.dedup_by_key(|(time_s, _)| *time_s);
            if rows.len() < count - count / READING.rows_per_repeat {
                return Err(invalid(&file, Unreadable::RoundedTimes));
            }
            if median(rows.windows(2).map(|pair| pair[1].0 - pair[0].0)).is_some_and(|step| step >= 1.0) {
                return Err(invalid(&file, Unreadable::NotSeconds));
            }
        }
        Ok(tracks.map(Track::new))
    }
}

impl Cells<'_> {
    /// `None` if any of the cells says that it has no value.
    pub fn numbers<const N: usize>(&self, columns: &[usize]) -> Result<Option<[f64; N]>, Finding> {
        let mut numbers = [0.0; N];
        for (number, &column) in numbers.iter_mut().zip(columns) {
            match self.mark.number(self.row.cell(column)) {
                Some(value) => *number = value,
                None if ["", "nan", "na", "null"].contains(&keyword(self.row.cell(column)).as_str()) => {
                    return Ok(None);
                }
                None => return Err(invalid(self.file, self.row.fault(column))),
            }
        }
        Ok(Some(numbers))
    }

    /// Each of `choices` lists its spellings, the usual one first.
    pub fn choice(&self, column: usize, choices: &[&str]) -> Result<usize, Finding> {
        let cell = self.row.cell(column);
        choices.iter().position(|spellings| is_one_of(cell, spellings)).ok_or_else(|| {
            let choices: Vec<&str> = choices.iter().map(|spellings| usual(spellings)).collect();
            self.fault(Unreadable::Choice { cell, choices })
        })
    }

    pub fn ensure(&self, holds: bool, cause: Unreadable) -> Result<(), Finding> {
        if holds { Ok(()) } else { Err(self.fault(cause)) }
    }

    fn fault(&self, cause: Unreadable) -> Finding {
        invalid(self.file, Unreadable::InLine { line: self.row.line, cause: &cause })
    }
}

fn is_one_of(text: &str, spellings: &str) -> bool {
    let text = keyword(text);
    spellings.split(' ').any(|spelling| keyword(spelling) == text)
}

fn usual(spellings: &str) -> &str {
    spellings.split(' ').next().unwrap_or_default()
}

fn invalid(file: &str, cause: impl std::fmt::Display) -> Finding {
    OfReference::Invalid { file, cause: &cause }.into()
}
