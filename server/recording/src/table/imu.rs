//! The IMU's table: a time, three rates of turn and three accelerations, in any order.

use nalgebra::Vector3;
use shared::finding::{Bad, Counted, Finding, OfTables, Unclear};

use super::Table;
use super::clock::{Rates, TimeColumn};
use crate::files::Entry;
use crate::inertial::{ImuSample, Inertial, Stated, TurnUnit, gravity_unit};
use crate::limits::{LIMITS, within};
use crate::settings::TABLES;
use crate::words::{has_any, words};

const RATES: Rates = Rates { usual_from_hz: 9.0, possible_hz: [1.0, 50_000.0] };

/// The gyroscope's x, y and z, then the accelerometer's.
struct Columns {
    at: [usize; 6],
    stated: Stated,
}

pub fn has_header(file: &Entry) -> bool {
    Table::open(file).is_ok_and(|table| by_header(&table).is_some())
}

pub fn read(table: Table, findings: &mut Vec<Finding>) -> Result<Inertial, Finding> {
    let name = table.name.clone();
    let mark = table.mark;
    let time = TimeColumn::find(&table, &[])?;
    let columns = by_header(&table).map_or_else(|| by_physics(&table, time.column, findings), Ok)?;
    let mut times = Vec::new();
    let mut samples = Vec::new();
    let mut faults = 0;
    let mut first_fault = None;
    table.read(|row| {
        let stamp = time.read(row);
        let numbers = columns.at.map(|column| mark.number(row.cell(column)));
        if let (Some(stamp), [Some(p), Some(q), Some(r), Some(x), Some(y), Some(z)]) = (stamp, numbers) {
            times.push(stamp);
            samples.push(ImuSample {
                stamp_ns: 0,
                gyro_rad_s: Vector3::new(p, q, r),
                accel_m_s2: Vector3::new(x, y, z),
            });
        } else {
            let column = numbers.iter().position(Option::is_none).map_or(time.column, |index| columns.at[index]);
            first_fault.get_or_insert_with(|| row.fault(column));
            faults += 1;
        }
        within(&name, samples.len() + faults, LIMITS.imu_samples, Counted::Rows)
    })?;
    if let Some(first) = first_fault {
        let rows = Bad::Rows { file: &name, bad: faults, rows: samples.len() + faults, first: first.into() };
        if faults * TABLES.rows_per_fault > samples.len() {
            return Err(OfTables::ImuRowsUnreadable { rows }.into());
        }
        findings.push(OfTables::ImuRowsSkipped { rows }.into());
    }
    let stamps_ns = time.nanoseconds(&name, &times, &RATES, findings)?;
    samples.iter_mut().zip(stamps_ns).for_each(|(sample, stamp_ns)| sample.stamp_ns = stamp_ns);
    Inertial::new(name, "table", samples, columns.stated, findings)
}

/// 0 to 5, as in [`Columns`].
fn role(title: &[String]) -> Option<usize> {
    // `gx` and `accy` are a sensor and an axis too.
    let split = |word: &String| match word.strip_suffix(['x', 'y', 'z']) {
        Some(sensor @ ("a" | "g" | "w" | "ω" | "acc" | "accel" | "gyr" | "gyro")) => {
            vec![sensor.into(), word[sensor.len()..].into()]
        }
        _ => vec![word.clone()],
    };
    let title: Vec<String> = title.iter().flat_map(split).collect();
    let axis = ["x", "y", "z"].iter().position(|axis| has_any(&title, axis))?;
    let is_accelerometer = has_any(&title, "a acc accl accel acceleration accelerometer");
    if has_any(&title, "b bias cov covariance mag magnetic gravity orientation")
        || (is_accelerometer && has_any(&title, "angular"))
    {
        return None;
    }
    if is_accelerometer {
        Some(3 + axis)
    } else {
        has_any(&title, "g w ω gyr gyro gyroscope omega angular ang rate").then_some(axis)
    }
}

fn by_header(table: &Table) -> Option<Columns> {
    table.titles().find_map(|titles| {
        let roles: Vec<Option<usize>> = titles.iter().map(|title| role(&words(title))).collect();
        let only = |role| match (0..roles.len()).filter(|&column| roles[column] == Some(role)).collect::<Vec<_>>()[..] {
            [column] => Some(column),
            _ => None,
        };
        let at: [usize; 6] = (0..6).map(only).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let gyro = words(&titles[at[0]].replace('°', " deg "));
        let turn = [("deg dps degree degrees", TurnUnit::Degrees), ("rad rads radian radians", TurnUnit::Radians)];
        let turn = turn.into_iter().find(|(signs, _)| has_any(&gyro, signs)).map(|(_, unit)| unit);
        Some(Columns { at, stated: Stated { turn, in_g: has_any(&words(&titles[at[3]]), "g mg") } })
    })
}

/// The time, then two threes, of which the accelerometer's stays as long as gravity.
fn by_physics(table: &Table, time_column: usize, findings: &mut Vec<Finding>) -> Result<Columns, Finding> {
    let unclear = |cause| OfTables::ImuColumnsUnclear { file: &table.name, cause }.finding();
    let columns: Vec<usize> = table.number_columns().into_iter().filter(|&column| column > time_column).collect();
    let &[a, b, c, d, e, f] = &columns[..] else {
        return Err(unclear(Unclear::NotSix { columns: columns.len() }));
    };
    let is_gravity = |three: [usize; 3]| {
        let number = |row: &Vec<String>, column: usize| table.mark.number(row.get(column)?);
        let length =
            |row| Some(Vector3::new(number(row, three[0])?, number(row, three[1])?, number(row, three[2])?).norm());
        let units: Vec<_> = table.sample.iter().filter_map(length).map(gravity_unit).collect();
        units.iter().flatten().any(|unit| {
            10 * units.iter().filter(|other| **other == Some(*unit)).count() >= TABLES.min_agreeing_tenths * units.len()
        })
    };
    let gyro_first = is_gravity([d, e, f]);
    if gyro_first == is_gravity([a, b, c]) {
        return Err(unclear(Unclear::NoGravity));
    }
    let at = if gyro_first { [a, b, c, d, e, f] } else { [d, e, f, a, b, c] };
    findings.push(OfTables::ImuColumnsInferred { file: &table.name, gyro_first }.into());
    Ok(Columns { at, stated: Stated::default() })
}
