//! One decode of a case feeds several trackers, each with a fault of its own.

use episode::tables::Table;
use head::{Solution, Tracker};
use nalgebra::Vector3;
use rayon::prelude::*;
use recording::{ImuSample, Recording, RigFrame};
use shared::episode::{State, files};
use shared::pose::exp;
use shared::rig::Rig;
use vision::image::Image;
use vision::plane::PlaneBuffer;

use crate::context::Bench;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// The first camera's calibration, by 0.3°.
    Turned,
    /// The IMU's, by 30 ms.
    Clock,
    /// All cameras, for the second that starts at 3.5 s.
    Blackout,
    /// One frame a second, and no IMU.
    Sparse,
}

impl Fault {
    pub fn name(self) -> &'static str {
        match self {
            Self::Turned => "turned",
            Self::Clock => "clock",
            Self::Blackout => "blackout",
            Self::Sparse => "sparse",
        }
    }

    pub fn rig(self, recording: &Recording) -> Rig {
        let mut rig = recording.rig.clone();
        if self == Self::Turned {
            rig.cameras[0].head_from_camera.rotation *= exp(&(Vector3::repeat(1.0).normalize() * 0.3f64.to_radians()));
        }
        rig
    }

    pub fn imu(self, recording: &Recording) -> Vec<ImuSample> {
        let ahead_ns = if self == Self::Clock { 30_000_000 } else { 0 };
        let kept = recording.imu.iter().filter(|_| self != Self::Sparse);
        kept.map(|sample| ImuSample { stamp_ns: sample.stamp_ns + ahead_ns, ..*sample }).collect()
    }

    fn frame(self, frame: &RigFrame, rate_hz: f64) -> Option<RigFrame> {
        let black = |image: &Image| Image::new(PlaneBuffer::new(image.size()[0], image.size()[1]), image.encoding());
        match self {
            Self::Sparse if !frame.index.is_multiple_of(rate_hz.round() as usize) => None,
            Self::Blackout if (3.5..4.5).contains(&(frame.index as f64 / rate_hz)) => Some(RigFrame {
                images: frame.images.iter().map(|image| image.as_ref().map(black)).collect(),
                ..*frame
            }),
            _ => Some(frame.clone()),
        }
    }
}

pub fn run(bench: &mut Bench) -> anyhow::Result<()> {
    track(bench, "rendered/workbench", &[Fault::Turned, Fault::Clock, Fault::Blackout, Fault::Sparse])?;
    track(bench, "rendered/walk", &[Fault::Blackout, Fault::Sparse])
}

fn track(bench: &mut Bench, case: &str, faults: &[Fault]) -> anyhow::Result<()> {
    let recording = Recording::open(&bench.case(case).join("recording"), &Default::default())?;
    let start = |&fault: &Fault| (fault, Tracker::new(&fault.rig(&recording), &fault.imu(&recording)), Vec::new());
    let mut runs: Vec<_> = faults.iter().map(start).collect();
    let rate_hz = recording.frame_rate_hz();
    for frame in recording.frames(0..recording.stamps_ns.len())? {
        let frame = frame?;
        runs.par_iter_mut().for_each(|(fault, tracker, stamps_ns)| {
            if let Some(frame) = fault.frame(&frame, rate_hz) {
                tracker.push(&frame);
                stamps_ns.push(frame.stamp_ns);
            }
        });
    }
    for (fault, tracker, stamps_ns) in runs {
        score(bench, case, fault, &stamps_ns, &tracker.finish()?)?;
    }
    Ok(())
}

fn score(bench: &mut Bench, case: &str, fault: Fault, stamps_ns: &[i64], solution: &Solution) -> anyhow::Result<()> {
    let name = format!("{case}:{}", fault.name());
    let mut table = Table::create(&bench.scratch(&name).join(files::HEAD_TUM), b' ')?;
    let posed = stamps_ns
        .iter()
        .zip(&solution.samples)
        .filter_map(|(&stamp_ns, sample)| Some((stamp_ns, sample.filter(|sample| sample.segment == 0)?)));
    posed.clone().try_for_each(|(stamp_ns, sample)| table.seconds(stamp_ns).pose(&sample.world_from_head).end_row())?;
    table.finish()?;
    let scored = bench.score("score.py", &[&bench.case(case), &bench.scratch(&name)])?;
    let told = match fault {
        Fault::Turned => ("turn_found_deg", solution.calibration[0].misfit_deg.into()),
        Fault::Clock => ("offset_found_ms", solution.imu_clock_offset_ms.unwrap_or(f64::NAN)),
        Fault::Blackout | Fault::Sparse => {
            ("bridged", posed.clone().filter(|(_, sample)| sample.state == State::Bridged).count() as f64)
        }
    };
    let posed = posed.count() as f64 / stamps_ns.len() as f64;
    bench.record(
        &name,
        [("posed", posed), ("ate_mm", scored["ate_mm"]), ("rotation_deg", scored["rotation_deg"]), told],
    );
    Ok(())
}
