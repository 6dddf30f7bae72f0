//! An IMU's samples put in order and into SI units. Physics outranks a header, which conversions often leave behind.

use nalgebra::Vector3;
use shared::finding::Finding;
pub use shared::imu::ImuSample;
use shared::pose::{Rotation, exp};
use vision::statistics::{mean, median, quantile};

use crate::limits::LIMITS;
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

struct Settings {
    /// How far a head's accelerations take the reading from gravity, as a share of it.
    gravity_tolerance: f64,
    /// 2000°/s: gyroscopes measure no more, and heads turn far slower.
    fastest_rad_s: f64,
    /// 32 g, likewise.
    hardest_m_s2: f64,
    /// Long enough for a wrong unit to turn gravity, and too short for a bias to.
    window_ns: i64,
    most_windows: usize,
    /// The scatter of gravity that a bias of 0.2 rad/s would cause in a window.
    bias_scatter: f64,
}

const SETTINGS: Settings = Settings {
    gravity_tolerance: 0.25,
    fastest_rad_s: 35.0,
    hardest_m_s2: 320.0,
    window_ns: 500_000_000,
    most_windows: 400,
    bias_scatter: 4e-4,
};
/// More bad samples than one in this many are no accident.
pub const ROWS_PER_FAULT: usize = 20;
const GRAVITY_M_S2: f64 = 9.80665;

/// The unit in which gravity is about `length`: its name and its size in m/s².
pub fn gravity_unit(length: f64) -> Option<(&'static str, f64)> {
    let units = [("m/s²", 1.0), ("g", GRAVITY_M_S2), ("thousandths of g", GRAVITY_M_S2 / 1e3)];
    units.into_iter().find(|(_, size)| (length * size / GRAVITY_M_S2 - 1.0).abs() < SETTINGS.gravity_tolerance)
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
        let (accel_unit, accel_scale) = gravity_unit(length).ok_or_else(|| {
            let message = format!(
                "The accelerometer in {source} reads about {length:.3}, which is gravity neither in m/s² nor in g."
            );
            Finding::error("imu-units-unknown", message, "Export the accelerations in m/s², with gravity left in.")
        })?;
        let turn_unit = turn_unit(&samples, stated.turn).ok_or_else(|| {
            let message =
                format!("It is not clear whether the gyroscope in {source} is in radians or degrees a second.");
            Finding::error(
                "imu-units-unknown",
                message,
                "Put the unit in the header, as in \"gx [rad/s]\" or \"gx [deg/s]\".",
            )
        })?;
        let in_degrees = turn_unit == TurnUnit::Degrees;
        for sample in &mut samples {
            sample.accel_m_s2 *= accel_scale;
            sample.gyro_rad_s *= if in_degrees { 1f64.to_radians() } else { 1.0 };
        }
        drop_impossible(&source, &mut samples, findings)?;
        if stated.turn.unwrap_or(TurnUnit::Radians) != turn_unit || stated.in_g != (accel_scale != 1.0) {
            let turn = if in_degrees { "degrees" } else { "radians" };
            let message =
                format!("By its values, {source} is in {turn} a second and {accel_unit}, and it was read so.");
            findings.push(Finding::note("imu-units-inferred", message, "Nothing needs doing."));
        }
        Ok(Self { source, encoding, samples })
    }
}

fn put_in_order(source: &str, samples: &mut Vec<ImuSample>, findings: &mut Vec<Finding>) -> Result<(), Finding> {
    let (rows, in_order) = (samples.len(), samples.is_sorted_by_key(|sample| sample.stamp_ns));
    samples.sort_by_key(|sample| sample.stamp_ns);
    samples.dedup();
    let different = samples.len();
    samples.dedup_by_key(|sample| sample.stamp_ns);
    distinct_enough(source, different - samples.len(), different)?;
    // Drivers stamp their first samples with zero until their clock is set.
    let middle_ns = samples.get(samples.len() / 2).map_or(0, |sample| sample.stamp_ns);
    samples.retain(|sample| (sample.stamp_ns - middle_ns).abs() < LIMITS.length_ns());
    if !in_order || samples.len() < rows {
        let message = format!(
            "{source} has samples that are repeated or out of order; they were sorted, and {} left out.",
            rows - samples.len()
        );
        findings.push(Finding::note("rows-sorted", message, "Nothing needs doing."));
    }
    Ok(())
}

fn drop_impossible(source: &str, samples: &mut Vec<ImuSample>, findings: &mut Vec<Finding>) -> Result<(), Finding> {
    let rows = samples.len();
    samples.retain(|sample| {
        sample.gyro_rad_s.amax() < SETTINGS.fastest_rad_s && sample.accel_m_s2.amax() < SETTINGS.hardest_m_s2
    });
    let dropped = rows - samples.len();
    let message = format!("{dropped} of the {rows} samples of {source} have values that no IMU measures.");
    if dropped * ROWS_PER_FAULT > rows {
        return Err(Finding::error(
            "imu-units-unknown",
            message,
            "Export it in rad/s and m/s², not in the sensor's own counts.",
        ));
    }
    findings.extend((dropped > 0).then(|| skipped(message)));
    Ok(())
}

pub fn skipped(message: String) -> Finding {
    Finding::warning("imu-rows-skipped", message, "They were left out; check the IMU if this recurs.")
}

/// Gravity stands still in the world only if the gyroscope is read in its true unit.
fn turn_unit(samples: &[ImuSample], stated: Option<TurnUnit>) -> Option<TurnUnit> {
    let fastest = quantile(samples.iter().map(|sample| sample.gyro_rad_s.amax()), 0.99)?;
    let [as_radians, as_degrees] = [1.0, 1f64.to_radians()].map(|scale| gravity_scatter(samples, scale));
    let floor = SETTINGS.bias_scatter;
    if fastest > SETTINGS.fastest_rad_s || as_radians > 5.0 * (as_degrees + floor) {
        Some(TurnUnit::Degrees)
    } else if as_degrees > 2.0 * as_radians + floor {
        Some(TurnUnit::Radians)
    } else {
        // Were it degrees, even a head at rest would seem to tumble.
        stated.or((as_radians < 1.5 * as_degrees + floor).then_some(TurnUnit::Radians))
    }
}

/// 0 if the accelerometer points one way throughout each window once the gyroscope's turn is taken out; at most 1.
fn gravity_scatter(samples: &[ImuSample], rad_per_unit: f64) -> f64 {
    let window_of = |sample: &ImuSample| (sample.stamp_ns - samples[0].stamp_ns) / SETTINGS.window_ns;
    let windows: Vec<&[ImuSample]> = samples.chunk_by(|a, b| window_of(a) == window_of(b)).collect();
    let scatter = |window: &&[ImuSample]| {
        let (mut start_from_imu, mut sum) = (Rotation::identity(), Vector3::zeros());
        for pair in window.windows(2) {
            let step_s = (pair[1].stamp_ns - pair[0].stamp_ns) as f64 * 1e-9;
            start_from_imu *= exp(&(pair[0].gyro_rad_s * rad_per_unit * step_s));
            sum += start_from_imu * pair[1].accel_m_s2.try_normalize(0.0)?;
        }
        (window.len() > 2).then(|| 1.0 - sum.norm() / (window.len() - 1) as f64)
    };
    mean(windows.iter().step_by(windows.len() / SETTINGS.most_windows + 1).filter_map(scatter)).unwrap_or(0.0)
}
