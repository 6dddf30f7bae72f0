//! An IMU's samples put in order and into SI units. Physics outranks a header, which conversions often leave behind.

use nalgebra::Vector3;
use shared::finding::{Bad, Finding, OfTables, Unit};
pub use shared::imu::ImuSample;
use shared::pose::{Rotation, exp};
use vision::statistics::{mean, median, quantile};

use crate::limits::LIMITS;
use crate::settings::{IMU, TABLES};
use crate::table::clock::distinct_enough;

/// On the IMU's own clock.
pub struct Inertial {
    pub source: String,
    pub encoding: &'static str,
    /// In order of time, and never none.
    pub samples: Vec<ImuSample>,
}

/// What a header or a message's specification says of the units.
#[derive(Clone, Copy, Default)]
pub struct Stated {
    pub turn: Option<TurnUnit>,
    pub in_g: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnUnit {
    Radians,
    Degrees,
}

const GRAVITY_M_S2: f64 = 9.80665;

/// The unit in which gravity is about `length`, and its size in m/s².
pub fn gravity_unit(length: f64) -> Option<(Unit, f64)> {
    let units = [(Unit::MetresPerSecondSquared, 1.0), (Unit::G, GRAVITY_M_S2), (Unit::MilliG, GRAVITY_M_S2 / 1e3)];
    units.into_iter().find(|(_, size)| (length * size / GRAVITY_M_S2 - 1.0).abs() < IMU.gravity_tolerance)
}

impl Inertial {
    pub fn new(
        source: String,
        encoding: &'static str,
        mut samples: Vec<ImuSample>,
        stated: Stated,
        findings: &mut Vec<Finding>,
    ) -> Result<Self, Finding> {
        put_in_order(&source, &mut samples, findings)?;
        let length = median(samples.iter().map(|sample| sample.accel_m_s2.norm())).unwrap_or(0.0);
        let (acceleration, accel_scale) =
            gravity_unit(length).ok_or(OfTables::AccelerometerUnit { source: &source, length })?;
        let turn_unit = turn_unit(&samples, stated.turn).ok_or(OfTables::GyroscopeUnit { source: &source })?;
        let in_degrees = turn_unit == TurnUnit::Degrees;
        for sample in &mut samples {
            sample.accel_m_s2 *= accel_scale;
            sample.gyro_rad_s *= if in_degrees { 1f64.to_radians() } else { 1.0 };
        }
        drop_impossible(&source, &mut samples, findings)?;
        if stated.turn.unwrap_or(TurnUnit::Radians) != turn_unit || stated.in_g != (accel_scale != 1.0) {
            findings.push(OfTables::ImuUnitsInferred { source: &source, in_degrees, acceleration }.into());
        }
        Ok(Self { source, encoding, samples })
    }
}

fn put_in_order(source: &str, samples: &mut Vec<ImuSample>, findings: &mut Vec<Finding>) -> Result<(), Finding> {
    let rows = samples.len();
    let in_order = samples.is_sorted_by_key(|sample| sample.stamp_ns);
    samples.sort_by_key(|sample| sample.stamp_ns);
    samples.dedup();
    let different = samples.len();
    samples.dedup_by_key(|sample| sample.stamp_ns);
    distinct_enough(source, different - samples.len(), different)?;
    // Drivers stamp their first samples with zero until their clock is set.
    let middle_ns = samples.get(samples.len() / 2).map_or(0, |sample| sample.stamp_ns);
    samples.retain(|sample| (sample.stamp_ns - middle_ns).abs() < LIMITS.length_ns());
    if !in_order || samples.len() < rows {
        findings.push(OfTables::ImuSorted { source, left_out: rows - samples.len() }.into());
    }
    Ok(())
}

fn drop_impossible(source: &str, samples: &mut Vec<ImuSample>, findings: &mut Vec<Finding>) -> Result<(), Finding> {
    let rows = samples.len();
    samples
        .retain(|sample| sample.gyro_rad_s.amax() < IMU.fastest_rad_s && sample.accel_m_s2.amax() < IMU.hardest_m_s2);
    let dropped = rows - samples.len();
    let bad = Bad::Samples { source, bad: dropped, rows };
    if dropped * TABLES.rows_per_fault > rows {
        return Err(OfTables::ImuValuesImpossible { rows: bad }.into());
    }
    findings.extend((dropped > 0).then(|| OfTables::ImuRowsSkipped { rows: bad }.into()));
    Ok(())
}

/// Gravity stands still in the world only if the gyroscope is read in its true unit.
fn turn_unit(samples: &[ImuSample], stated: Option<TurnUnit>) -> Option<TurnUnit> {
    let fastest = quantile(samples.iter().map(|sample| sample.gyro_rad_s.amax()), 0.99)?;
    let [as_radians, as_degrees] = [1.0, 1f64.to_radians()].map(|scale| gravity_scatter(samples, scale));
    let floor = IMU.bias_scatter;
    if fastest > IMU.fastest_rad_s || as_radians > IMU.degrees_gain * (as_degrees + floor) {
        Some(TurnUnit::Degrees)
    } else if as_degrees > IMU.radians_gain * as_radians + floor {
        Some(TurnUnit::Radians)
    } else {
        stated.or((as_radians < IMU.radians_doubt * as_degrees + floor).then_some(TurnUnit::Radians))
    }
}

/// 0 if the accelerometer points one way throughout each window once the gyroscope's turn is taken out; at most 1.
fn gravity_scatter(samples: &[ImuSample], rad_per_unit: f64) -> f64 {
    let window_of = |sample: &ImuSample| (sample.stamp_ns - samples[0].stamp_ns) / IMU.window_ns;
    let windows: Vec<&[ImuSample]> = samples.chunk_by(|a, b| window_of(a) == window_of(b)).collect();
    let scatter = |window: &&[ImuSample]| {
        let mut start_from_imu = Rotation::identity();
        let mut sum = Vector3::zeros();
        for pair in window.windows(2) {
            let step_s = (pair[1].stamp_ns - pair[0].stamp_ns) as f64 * 1e-9;
            start_from_imu *= exp(&(pair[0].gyro_rad_s * rad_per_unit * step_s));
            sum += start_from_imu * pair[1].accel_m_s2.try_normalize(0.0)?;
        }
        (window.len() > 2).then(|| 1.0 - sum.norm() / (window.len() - 1) as f64)
    };
    mean(windows.iter().step_by(windows.len() / IMU.max_windows + 1).filter_map(scatter)).unwrap_or(0.0)
}
