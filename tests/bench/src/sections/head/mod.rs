//! The head under faults, its gravity on a real IMU and its stated error; in a long run, its cost.

mod cost;
mod faults;

use anyhow::Context;
use head::inertial::{Imu, Measured, fuse};
use nalgebra::{Matrix6, Point3, Vector3, Vector6};
use recording::ImuSample;
use shared::pose::{Pose, exp};
use vision::align::Alignment;
use vision::statistics::{mean, root_mean_square};

use crate::context::Bench;
use crate::tables::{read_rows, true_poses};

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    gravity(bench)?;
    stated_error(bench)?;
    faults::run(bench)?;
    if bench.long {
        cost::run(bench)?;
    }
    Ok(())
}

/// Gravity from a real IMU, given motion capture's poses in a tilted world.
fn gravity(bench: &mut Bench) -> anyhow::Result<()> {
    const CASE: &str = "real/tumvi-room-imu";
    let samples = read_rows(&bench.case(CASE).join("recording/imu.csv"), ',')?.into_iter().map(|(stamp, row)| {
        let [gyro_rad_s, accel_m_s2] = [0, 3].map(|first| Vector3::from_row_slice(&row[first..first + 3]));
        Ok(ImuSample { stamp_ns: stamp.parse()?, gyro_rad_s, accel_m_s2 })
    });
    let imu = Imu::new(&samples.collect::<anyhow::Result<Vec<_>>>()?);
    let (stamps_ns, poses): (Vec<i64>, Vec<Pose>) = true_poses(&bench.case(CASE))?.into_iter().unzip();
    // Motion capture is good to about half a millimetre and a tenth of a degree.
    let information = Matrix6::from_diagonal(&Vector6::from_fn(|row, _| if row < 3 { 5e-4f64 } else { 2e-3 }.powi(-2)));
    let tilt = exp(&Vector3::new(0.7, -0.4, 0.2));
    let measured: Vec<_> =
        poses.iter().map(|pose| Some(Measured { world_from_head: tilt * pose, information })).collect();
    let up = fuse(&imu, &stamps_ns, &measured, 0.0)?.up;
    bench.record(CASE, [("gravity_deg", up.angle(&(tilt * Vector3::z())).to_degrees())]);
    Ok(())
}

/// Errors over `sigma_mm`: 1 if it is honest. The truth of the real cases is too coarse to judge it by.
fn stated_error(bench: &mut Bench) -> anyhow::Result<()> {
    let mut all = Vec::new();
    for case in ["workbench", "walk", "visitor", "beside", "still", "sample"].map(|name| format!("rendered/{name}")) {
        let episode = episode::Episode::open(&bench.episode(&case)?.0)?;
        let samples =
            episode.frames(0..episode.manifest.frame_count).map(|frame| frame?.head.context("a frame has no head"));
        let samples = samples.collect::<Result<Vec<_>, _>>()?;
        let position = |pose: &Pose| Point3::from(pose.translation.vector);
        let found: Vec<_> = samples.iter().map(|sample| position(&sample.world_from_head)).collect();
        let truth: Vec<_> = true_poses(&bench.case(&case))?.iter().map(|(_, pose)| position(pose)).collect();
        let alignment = Alignment::rigid(&found, &truth).context("no poses")?;
        let errors_mm = found.iter().zip(&truth).map(|(found, truth)| 1e3 * (alignment.apply(found) - truth).norm());
        let pairs: Vec<[f64; 2]> =
            errors_mm.zip(&samples).map(|(error, sample)| [error, sample.sigma_mm.into()]).collect();
        bench.record(
            &case,
            root_mean_square(pairs.iter().map(|[error, sigma]| error / sigma)).map(|ratio| ("error_over_sigma", ratio)),
        );
        all.extend(pairs);
    }
    let means = [0, 1].map(|side| mean(all.iter().map(|pair| pair[side])).unwrap_or(0.0));
    let moment = |a: usize, b: usize| all.iter().map(|pair| (pair[a] - means[a]) * (pair[b] - means[b])).sum::<f64>();
    let within = all.iter().filter(|[error, sigma]| *error < 3.0 * sigma).count() as f64 / all.len() as f64;
    bench.record(
        "rendered",
        [("sigma_correlation", moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt()), ("within_3_sigma", within)],
    );
    Ok(())
}
