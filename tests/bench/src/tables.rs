//! The plain tables of a reference case.

use std::path::Path;

use anyhow::Context;
use episode::tables::Table;
use nalgebra::Quaternion;
use recording::ImuSample;
use shared::pose::{Pose, Rotation};

/// Each row's first field, and the numbers after it.
pub fn read_rows(path: &Path, separator: char) -> anyhow::Result<Vec<(String, Vec<f64>)>> {
    let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let rows = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(separator));
    rows.map(|(first, rest)| Ok((first.into(), rest.split(separator).map(str::parse).collect::<Result<_, _>>()?)))
        .collect()
}

pub fn true_poses(case: &Path) -> anyhow::Result<Vec<(i64, Pose)>> {
    let rows = read_rows(&case.join("truth/head.tum"), ' ')?.into_iter().map(|(time_s, at)| {
        let rotation = Rotation::from_quaternion(Quaternion::new(at[6], at[3], at[4], at[5]));
        Ok(((time_s.parse::<f64>()? * 1e9) as i64, Pose::from_parts([at[0], at[1], at[2]].into(), rotation)))
    });
    rows.collect()
}

pub fn write_imu(case: &Path, samples: impl IntoIterator<Item = ImuSample>) -> anyhow::Result<()> {
    let mut table = Table::create(&case.join("recording/imu.csv"), b',')?;
    table
        .word("#timestamp [ns],w_x [rad s^-1],w_y [rad s^-1],w_z [rad s^-1],a_x [m s^-2],a_y [m s^-2],a_z [m s^-2]")
        .end_row()?;
    for sample in samples {
        table.integer(sample.stamp_ns).metres(sample.gyro_rad_s.iter().chain(&sample.accel_m_s2)).end_row()?;
    }
    Ok(table.finish()?)
}
