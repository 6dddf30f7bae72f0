//! Cameras and IMU on one clock: which pictures go together, and what is missing.

use shared::check::Gap;
use shared::finding::{Counted, Finding, OfTables};
use vision::statistics::{mean, median};

use crate::inertial::{ImuSample, Inertial};
use crate::limits::{LIMITS, within};
use crate::settings::TIMING;
use crate::table::clock::distinct_enough;

/// One stream's stamps, on the first camera's clock.
pub struct Timed<'a> {
    pub source: &'a str,
    pub stamps_ns: Vec<i64>,
}

#[derive(Default)]
pub struct Timeline {
    /// For each camera and each of the rig's frames, the camera's own frame.
    pub pictures: Vec<Vec<Option<u32>>>,
    pub camera_gaps: Vec<Vec<Gap>>,
    pub imu_gaps: Vec<Gap>,
    pub findings: Vec<Finding>,
}

fn seconds(nanoseconds: i64) -> f64 {
    nanoseconds as f64 * 1e-9
}

/// The usual step; 1 s if there is none.
pub fn period_ns(stamps_ns: &[i64]) -> i64 {
    let steps = stamps_ns.windows(2).map(|pair| (pair[1] - pair[0]) as f64).filter(|&step| step > 0.0);
    median(steps).map_or(1_000_000_000, |step| step as i64)
}

/// From the mean of the ordinary steps: stamps in whole milliseconds make 60 Hz step by 17, 17 and 16.
pub fn rate_hz(stamps_ns: &[i64]) -> f64 {
    let usual_ns = period_ns(stamps_ns) as f64;
    let steps = stamps_ns.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
    1e9 / mean(steps.filter(|step| (step - usual_ns).abs() < usual_ns / 2.0)).unwrap_or(usual_ns)
}

impl Timed<'_> {
    fn span_ns(&self) -> [i64; 2] {
        [self.stamps_ns[0], self.stamps_ns[self.stamps_ns.len() - 1]]
    }

    /// Stretches of `span_ns` in which it has nothing for `steps` usual steps.
    fn gaps(&self, [from, to]: [i64; 2], steps: f64, origin_ns: i64) -> Vec<Gap> {
        let period = period_ns(&self.stamps_ns);
        let inside = self.stamps_ns.iter().map(|stamp| *stamp.clamp(&(from - period), &(to + period)));
        let stamps: Vec<i64> = [from - period].into_iter().chain(inside).chain([to + period]).collect();
        let long = stamps.windows(2).filter(|pair| (pair[1] - pair[0]) as f64 > steps * period as f64);
        long.map(|pair| Gap {
            start_s: seconds(pair[0] + period - origin_ns),
            length_s: seconds(pair[1] - pair[0] - period),
        })
        .collect()
    }
}

impl Timeline {
    /// The rig's stamps, which are the first camera's, and how the other cameras' pictures go with them.
    pub fn new(cameras: &[Timed]) -> Result<(Vec<i64>, Self), Finding> {
        let mut stamps_ns = cameras[0].stamps_ns.clone();
        stamps_ns.dedup();
        let spans = || cameras.iter().map(Timed::span_ns);
        let whole = spans().fold(cameras[0].span_ns(), |[from, to], [first, last]| [from.min(first), to.max(last)]);
        let mut timeline = Self::default();
        for camera in cameras {
            let [first, last] = camera.span_ns();
            within(
                camera.source,
                (seconds(last - first) / 360.0).ceil() / 10.0,
                LIMITS.length_h as f64,
                Counted::Hours,
            )?;
            let repeats = camera.stamps_ns.windows(2).filter(|pair| pair[0] == pair[1]).count();
            distinct_enough(camera.source, repeats, camera.stamps_ns.len())?;
            timeline.pair(&stamps_ns, cameras[0].source, camera)?;
            let gaps = camera.gaps(whole, TIMING.camera_gap, stamps_ns[0]);
            if !gaps.is_empty() {
                timeline.findings.push(OfTables::FramesMissing { source: camera.source, gaps: &gaps }.into());
            }
            timeline.camera_gaps.push(gaps);
        }
        Ok((stamps_ns, timeline))
    }

    fn pair(&mut self, stamps_ns: &[i64], first: &str, camera: &Timed) -> Result<(), Finding> {
        let own = &camera.stamps_ns;
        let source = camera.source;
        let reach_ns = period_ns(stamps_ns).min(period_ns(own)) / 2;
        let mut taken = None;
        let nearest = |&stamp: &i64| {
            let after = own.partition_point(|&own| own < stamp);
            let frame =
                (after.saturating_sub(1)..own.len().min(after + 1)).min_by_key(|&frame| (own[frame] - stamp).abs())?;
            ((own[frame] - stamp).abs() <= reach_ns && taken.replace(frame) != Some(frame)).then_some(frame as u32)
        };
        let pictures: Vec<Option<u32>> = stamps_ns.iter().map(nearest).collect();
        let apart = pictures
            .iter()
            .zip(stamps_ns)
            .filter_map(|(frame, stamp)| Some(seconds((own[(*frame)? as usize] - stamp).abs())));
        let Some(apart_s) = median(apart) else {
            let apart_s = seconds(own[0] - stamps_ns[0]).abs();
            return Err(OfTables::CamerasApart { source, first, apart_s }.into());
        };
        if apart_s > TIMING.synchronised_s {
            self.findings.push(OfTables::Unsynchronised { source, first, apart_s }.into());
        }
        self.pictures.push(pictures);
        Ok(())
    }

    /// The samples on the first camera's clock, and how far they may be from it beyond what any clock is.
    pub fn place_imu(&mut self, imu: &Inertial, shift_ns: i64, stamps_ns: &[i64]) -> (Vec<ImuSample>, f64) {
        let mut timed = Timed {
            source: &imu.source,
            stamps_ns: imu.samples.iter().map(|sample| sample.stamp_ns - shift_ns).collect(),
        };
        let own @ [first, last] = timed.span_ns();
        let video @ [from, to] = [stamps_ns[0], stamps_ns[stamps_ns.len() - 1]];
        let mut doubt_s = 0.0;
        if last < from || first > to || seconds(from).abs() < TIMING.own_clock_s {
            let move_ns;
            (move_ns, doubt_s) = guess_alignment(own, video);
            timed.stamps_ns.iter_mut().for_each(|stamp| *stamp += move_ns);
            self.findings.push(OfTables::ImuClockApart { source: &imu.source }.into());
        }
        self.imu_gaps = timed.gaps(video, TIMING.imu_gap, from);
        if !self.imu_gaps.is_empty() {
            self.findings.push(OfTables::ImuGaps { source: &imu.source, gaps: &self.imu_gaps }.into());
        }
        let samples =
            imu.samples.iter().zip(timed.stamps_ns).map(|(sample, stamp_ns)| ImuSample { stamp_ns, ..*sample });
        (samples.collect(), doubt_s)
    }
}

/// What to add to the IMU's span, and how many seconds that may be out: nothing if it starts about when the video does,
/// and else what centres it on the video.
fn guess_alignment([first, last]: [i64; 2], [from, to]: [i64; 2]) -> (i64, f64) {
    let centring_ns = from + (to - from) / 2 - (first + (last - first) / 2);
    let move_ns = if seconds(first - from).abs() < TIMING.start_doubt_s { 0 } else { centring_ns };
    let spare_s = seconds((last - first) - (to - from)).abs();
    (move_ns, TIMING.start_doubt_s + spare_s / 2.0 + seconds(centring_ns - move_ns).abs())
}
