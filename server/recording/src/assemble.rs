//! Streams and a calibration made into a recording, and made anew when the pictures show a better rig.

use std::sync::Arc;

use shared::finding::{Counted, Finding, OfCalibration, listed};
use shared::rig::{Camera, Rig};

use crate::limits::{LIMITS, within};
use crate::open::Opened;
use crate::timeline::{Timed, Timeline};
use crate::video::Track;
use crate::{Recording, matching, sizes};

impl Recording {
    pub(crate) fn assemble(name: String, opened: Opened) -> Result<Self, Finding> {
        let Opened { tracks: all, imu, mut calibration, mut findings, unpacked, may_link } = opened;
        let matched = matching::assign(&mut calibration, &all)?;
        within(&calibration.file, matched.tracks.len(), LIMITS.cameras, Counted::Cameras)?;
        if matched.tracks.len() < 2 {
            return Err(OfCalibration::OneCamera { file: &calibration.file }.into());
        }
        let unused: Vec<&str> = (0..all.len())
            .filter(|track| !matched.tracks.contains(track))
            .map(|track| &all[track].source[..])
            .collect();
        if !unused.is_empty() {
            findings.push(OfCalibration::PicturesUnused { file: &calibration.file, sources: listed(unused) }.into());
        }
        let all: Vec<Arc<Track>> = all.into_iter().map(Arc::new).collect();
        let tracks: Vec<Arc<Track>> = matched.tracks.iter().map(|&track| all[track].clone()).collect();

        let imu_source = imu.as_ref().map(|imu| &imu.source[..]);
        findings.extend(calibration.findings().into_iter().chain(imu_finding(&calibration, imu_source)));
        let cameras =
            calibration.rig(imu_source.unwrap_or_default()).cameras.into_iter().zip(&calibration.cameras).zip(&tracks);
        let cameras = cameras.map(|((camera, mounted), track)| sizes::fit(&camera, mounted, track, &mut findings));
        let rig = Rig { cameras: cameras.collect::<Result<_, _>>()? };
        let mut recording = Self {
            name,
            rig,
            stamps_ns: Vec::new(),
            imu: Vec::new(),
            imu_clock_doubt_s: 0.0,
            order_is_guess: matched.is_guess,
            findings,
            calibration,
            tracks: Vec::new(),
            inertial: imu,
            timeline: Timeline::default(),
            gpu: None,
            unpacked,
            may_link,
        };
        recording.set_tracks(tracks)?;
        Ok(recording)
    }

    /// Takes `rig`, whose camera `c` gets the pictures that camera `pictures_from[c]` has now.
    pub fn mend(&mut self, rig: Rig, pictures_from: &[usize]) -> Result<(), Finding> {
        let tracks: Vec<Arc<Track>> = pictures_from.iter().map(|&camera| self.tracks[camera].clone()).collect();
        let cameras = rig
            .cameras
            .iter()
            .zip(&tracks)
            .map(|(camera, track)| sizes::scaled(camera, track))
            .collect::<Result<_, _>>()?;
        self.set_tracks(tracks)?;
        self.rig = Rig { cameras };
        Ok(())
    }

    /// The other rig that rotation tags allow, where sizes do not tell whether the calibration was made on
    /// pictures as they are stored or as a player turns them; and what to say if it is the right one.
    pub fn rig_by_rotation_tags(&self) -> Option<(Rig, Finding)> {
        let is_open = |track: &Track| {
            track.quarter_turns == 2 || (track.quarter_turns > 0 && track.codec.size_px[0] == track.codec.size_px[1])
        };
        let turned = |(camera, track): (&Camera, &Arc<Track>)| {
            sizes::unturned(camera, if is_open(track) { track.quarter_turns } else { 0 })
        };
        let sources: Vec<&str> =
            self.tracks.iter().filter(|track| is_open(track)).map(|track| &track.source[..]).collect();
        let rig = || Rig { cameras: self.rig.cameras.iter().zip(&self.tracks).map(turned).collect() };
        (!sources.is_empty()).then(|| (rig(), OfCalibration::Turned { sources: listed(sources) }.into()))
    }

    fn set_tracks(&mut self, tracks: Vec<Arc<Track>>) -> Result<(), Finding> {
        let first_shift_ns = self.calibration.cameras[0].shift_ns;
        let timed = tracks.iter().zip(&self.calibration.cameras).map(|(track, mounted)| Timed {
            source: &track.source,
            stamps_ns: track.stamps_ns.iter().map(|stamp_ns| stamp_ns + (mounted.shift_ns - first_shift_ns)).collect(),
        });
        let (stamps_ns, mut timeline) = Timeline::new(&timed.collect::<Vec<_>>())?;
        if let Some(imu) = self.inertial.as_ref().filter(|_| !self.calibration.imus.is_empty()) {
            (self.imu, self.imu_clock_doubt_s) = timeline.place_imu(imu, first_shift_ns, &stamps_ns);
        }
        self.findings.retain(|finding| !self.timeline.findings.contains(finding));
        self.findings.extend(timeline.findings.clone());
        self.stamps_ns = stamps_ns;
        self.timeline = timeline;
        self.tracks = tracks;
        Ok(())
    }
}

fn imu_finding(calibration: &crate::calibration::Calibration, source: Option<&str>) -> Option<Finding> {
    let file = &calibration.file;
    let Some(source) = source else { return Some(OfCalibration::ImuAbsent.into()) };
    let Some((imu, _)) = calibration.imu(source) else {
        return Some(OfCalibration::ImuUnplaced { file, source }.into());
    };
    (calibration.imus.len() > 1).then(|| OfCalibration::SeveralImus { file, source, imu }.into())
}
