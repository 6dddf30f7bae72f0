//! Which column holds the time, and in what unit.

use shared::finding::{Finding, OfTables, Unclear, Unit, listed};

use super::{Row, Table};
use crate::settings::TABLES;
use crate::table::number::Mark;
use crate::words::{TIME_WORDS, has_any, words};

/// Each with its length in nanoseconds and the words by which a header says it.
const UNITS: [(Unit, i128, &str); 4] = [
    (Unit::Nanoseconds, 1, "ns nsec nanos nanosec nanoseconds"),
    (Unit::Microseconds, 1_000, "us µs μs usec micros microsec microseconds"),
    (Unit::Milliseconds, 1_000_000, "ms msec millis millisec milliseconds"),
    (Unit::Seconds, 1_000_000_000, "s sec secs seconds"),
];

/// What rates a kind of sensor has.
pub struct Rates {
    /// From this to a thousand times this, so that one unit only can fit.
    pub usual_from_hz: f64,
    /// A unit that the header states is believed within these.
    pub possible_hz: [f64; 2],
}

pub struct TimeColumn {
    pub column: usize,
    /// ROS splits a stamp in two.
    nanoseconds_column: Option<usize>,
    title: Vec<String>,
    mark: Mark,
}

impl TimeColumn {
    /// By the header or else as the one column that rises without merely counting. `wanted` are words that mark the
    /// right column of several.
    pub fn find(table: &Table, wanted: &[String]) -> Result<Self, Finding> {
        let unclear = |cause| OfTables::TimeColumnUnclear { file: &table.name, cause }.finding();
        let numeric = table.number_columns();
        let is_time =
            |title: &[String]| has_any(title, TIME_WORDS) || has_any(title, "t sec secs seconds ns nsec usec");
        let new = |column, title| Self { column, nanoseconds_column: None, title, mark: table.mark };
        for titles in table.titles() {
            let title = |column: usize| words(titles.get(column).map_or("", String::as_str));
            let ending = |list| {
                numeric.iter().copied().find(|&column| {
                    title(column).split_last().is_some_and(|(last, _)| has_any(std::slice::from_ref(last), list))
                })
            };
            if let (Some(whole), Some(part)) = (ending("sec secs"), ending("nsec nsecs nanosec"))
                && table.sampled(part).iter().all(|&billionths| billionths < 10i128.pow(18))
            {
                return Ok(Self { nanoseconds_column: Some(part), ..new(whole, title(whole)) });
            }
            let rank = |column: usize| {
                let title = title(column);
                let is_wanted = !wanted.is_empty() && wanted.iter().all(|word| title.contains(word));
                let of_capture = has_any(&title, "sensor device capture hardware hw header");
                let of_arrival = has_any(&title, "host system arrival receive received log wall exposure duration");
                let fineness = UNITS.iter().rev().position(|(.., signs)| has_any(&title, signs));
                (is_wanted, of_capture, !of_arrival, has_any(&title, "timestamp timestamps stamp"), fineness)
            };
            let mut timed: Vec<usize> =
                numeric.iter().copied().filter(|&column| is_time(&title(column)) && rises(table, column)).collect();
            let best = timed.iter().map(|&column| rank(column)).max();
            timed.retain(|&column| Some(rank(column)) == best);
            timed.dedup_by_key(|column| table.sampled(*column));
            match timed[..] {
                [] => continue,
                [column] => return Ok(new(column, title(column))),
                _ => {
                    let titles = listed(timed.iter().map(|&column| &titles[column]));
                    return Err(unclear(Unclear::SeveralTitles { titles }));
                }
            }
        }
        let steps = |column| table.sampled(column).windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>();
        let is_clock = |column: &usize| {
            let steps = steps(*column);
            let counts = steps.iter().filter(|&&step| step == 1_000_000_000).count();
            let rising = steps.iter().filter(|&&step| step > 0).count();
            (numeric.len() == 1 || 10 * rising >= TABLES.min_agreeing_tenths * steps.len()) && 2 * counts <= steps.len()
        };
        match numeric.iter().copied().filter(is_clock).collect::<Vec<_>>()[..] {
            [column] => Ok(new(column, Vec::new())),
            [] => Err(unclear(Unclear::NoneRises)),
            _ => Err(unclear(Unclear::SeveralRise)),
        }
    }

    /// In billionths of the column's unit.
    pub fn read(&self, row: &Row) -> Option<i128> {
        let part = self.nanoseconds_column.map_or(Some(0), |column| self.mark.billionths(row.cell(column)))?;
        Some(self.mark.billionths(row.cell(self.column))? + part / 1_000_000_000)
    }

    /// Stamps in nanoseconds. The header's unit is believed if it gives a possible rate.
    pub fn nanoseconds(
        &self,
        file: &str,
        read: &[i128],
        rates: &Rates,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<i64>, Finding> {
        let mut sorted = read.to_vec();
        sorted.sort_unstable();
        let steps = sorted.windows(2).map(|pair| (pair[1] - pair[0]) as f64).filter(|&step| step > 0.0);
        let stated = UNITS.iter().find(|(.., signs)| has_any(&self.title, signs));
        let unit = match vision::statistics::median(steps) {
            None => stated.or(UNITS.first()),
            Some(step) => {
                let rate_hz = |length_ns: i128| 1e18 / (step * length_ns as f64);
                let possible =
                    stated.filter(|unit| (rates.possible_hz[0]..=rates.possible_hz[1]).contains(&rate_hz(unit.1)));
                possible
                    .or_else(|| UNITS.iter().find(|unit| (1.0..1e3).contains(&(rate_hz(unit.1) / rates.usual_from_hz))))
            }
        };
        // To the year 2100 or so, and far from overflow in sums.
        let scaled = |length_ns: i128| {
            let stamps = read.iter().map(|stamp| i64::try_from(stamp.checked_mul(length_ns)? / 1_000_000_000).ok());
            stamps.map(|stamp| stamp.filter(|stamp| stamp.unsigned_abs() < 1 << 62)).collect::<Option<Vec<i64>>>()
        };
        let Some((unit, stamps)) = unit.and_then(|unit| Some((unit, scaled(unit.1)?))) else {
            return Err(OfTables::TimeUnitUnknown { file }.into());
        };
        if stated.is_some_and(|stated| stated != unit) || (stated.is_none() && unit.1 > 1) {
            findings.push(OfTables::TimeUnitInferred { file, unit: unit.0 }.into());
        }
        Ok(stamps)
    }
}

/// Refuses times of which too many are alike though their rows are not.
pub fn distinct_enough(file: &str, repeats: usize, rows: usize) -> Result<(), Finding> {
    if repeats <= rows / TABLES.rows_per_repeat {
        Ok(())
    } else {
        Err(OfTables::TimesRounded { file, repeats, rows }.into())
    }
}

/// A constant such as an exposure time is no clock, unless there is nothing else.
fn rises(table: &Table, column: usize) -> bool {
    let sampled = table.sampled(column);
    sampled.windows(2).any(|pair| pair[0] != pair[1]) || sampled.iter().all(|&stamp| stamp > 10i128.pow(18))
}
