//! A long case made from a short one, by playing it forwards and backwards.

use std::path::{Path, PathBuf};
use std::process::Command;

use episode::tables::Table;
use recording::{ImuSample, Recording};

use crate::context::Bench;
use crate::tables::{true_poses, write_imu};

pub struct Longer {
    round_trips: usize,
    /// One frame in this many is kept, and one pixel in this many along each side.
    frame_step: usize,
    shrink: usize,
}

pub const TEN_TIMES: Longer = Longer { round_trips: 5, frame_step: 1, shrink: 1 };
/// Of a case of 20 s.
pub const AN_HOUR: Longer = Longer { round_trips: 90, frame_step: 3, shrink: 2 };

impl Longer {
    /// The new case's folder, made once for all sections. Its head bounces off each end of its path.
    pub fn of(&self, bench: &Bench, short: &str) -> anyhow::Result<PathBuf> {
        let case = bench.scratch(&format!("{short}-{}", self.round_trips));
        let source = bench.case(short).join("recording");
        if case.exists() {
            return Ok(case);
        }
        let recording = Recording::open(&source, &Default::default())?;
        let stamps_ns: Vec<i64> = recording.stamps_ns.iter().copied().step_by(self.frame_step).collect();
        let step_ns = (stamps_ns[stamps_ns.len() - 1] - stamps_ns[0]) / (stamps_ns.len() as i64 - 1);
        let leg = Leg { start_ns: stamps_ns[0] - step_ns / 2, length_ns: step_ns * stamps_ns.len() as i64 };
        let imu = self.played(leg, recording.imu.iter().map(|sample| sample.stamp_ns));
        write_imu(
            &case,
            imu.into_iter().map(|(stamp_ns, item, back)| {
                let sample = recording.imu[item];
                ImuSample { stamp_ns, gyro_rad_s: if back { -sample.gyro_rad_s } else { sample.gyro_rad_s }, ..sample }
            }),
        )?;
        let poses = true_poses(&bench.case(short))?;
        let frames = self.played(leg, stamps_ns.into_iter());
        let mut truth = Table::create(&case.join("truth/head.tum"), b' ')?;
        for &(stamp_ns, frame, _) in &frames {
            truth.seconds(stamp_ns).pose(&poses[frame * self.frame_step].1).end_row()?;
        }
        truth.finish()?;
        std::fs::copy(source.join("calibration.yaml"), case.join("recording/calibration.yaml"))?;
        let stamps: String = frames.iter().map(|(stamp_ns, ..)| format!("{stamp_ns}\n")).collect();
        for camera in &recording.rig.cameras {
            let [from, to] =
                [&source, &case.join("recording")].map(|folder| folder.join(&camera.name).with_extension("mp4"));
            std::fs::write(to.with_extension("csv"), &stamps)?;
            self.write_video(&from, &bench.scratch("round-trip.mp4"), &to);
        }
        Ok(case)
    }

    /// Each item of each leg with its new stamp, and whether the leg runs backwards.
    fn played(&self, leg: Leg, stamps_ns: impl Iterator<Item = i64>) -> Vec<(i64, usize, bool)> {
        let mut items = Vec::new();
        for (item, at_ns) in stamps_ns.map(|stamp_ns| stamp_ns - leg.start_ns).enumerate() {
            for number in (0..2 * self.round_trips as i64).filter(|_| (1..leg.length_ns).contains(&at_ns)) {
                let back = number % 2 == 1;
                items.push((
                    leg.start_ns + number * leg.length_ns + if back { leg.length_ns - at_ns } else { at_ns },
                    item,
                    back,
                ));
            }
        }
        items.sort_unstable();
        items
    }

    fn write_video(&self, from: &Path, round_trip: &Path, to: &Path) {
        let Self { frame_step, shrink, .. } = self;
        let options = format!(
            "-filter_complex framestep={frame_step},scale=iw/{shrink}:-2,split[there][copy];[copy]reverse[back];[there][back]concat \
             -fps_mode passthrough -c:v libx264 -preset veryfast -crf 20"
        );
        e2e::succeed(Command::new("ffmpeg").args(["-y", "-i"]).arg(from).args(options.split(' ')).arg(round_trip));
        let repeats = (self.round_trips - 1).to_string();
        e2e::succeed(
            Command::new("ffmpeg").args(["-stream_loop", &repeats, "-i"]).arg(round_trip).args(["-c", "copy"]).arg(to),
        );
    }
}

#[derive(Clone, Copy)]
struct Leg {
    start_ns: i64,
    length_ns: i64,
}
