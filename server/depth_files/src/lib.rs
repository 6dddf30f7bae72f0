//! From a recording or an episode to files of depth, frame by frame.

mod encode;

use std::ops::Range;
use std::path::{Path, PathBuf};

use depth::{Matcher, WholeFrame};
use episode::Aside;
use networks::Device;
use rayon::prelude::*;
use recording::{OpenOptions, Recording, RigFrame};
use shared::episode::files::SOURCE;
use shared::finding::{Finding, OfEpisodes, OfModels, Severity, Writing, listed};
use shared::progress::{Progress, Stage};

use crate::encode::FrameFiles;

#[derive(Clone)]
pub struct Frames {
    pub range: Range<usize>,
    /// Whether it was given as a range, even of one frame, so that the files' names carry numbers.
    pub numbered: bool,
}

pub struct Request {
    pub recording: PathBuf,
    pub calibration: Option<PathBuf>,
    pub frames: Frames,
    pub width_px: Option<u32>,
    pub stereo_model: Option<PathBuf>,
    pub device: Device,
    /// The range picture; the three files after it are optional.
    pub out: PathBuf,
    pub confidence: Option<PathBuf>,
    pub preview: Option<PathBuf>,
    pub cloud: Option<PathBuf>,
}

impl Request {
    /// Writes every file, and gives the lines of a summary.
    pub fn run(&self, report: &(dyn Fn(Progress) + Sync)) -> Result<Vec<String>, Finding> {
        report(Progress::Advanced { stage: Stage::Checking, fraction: 0.0 });
        self.check_names()?;
        let matcher = Matcher::new(self.stereo_model.as_deref(), self.device)?;
        let mut recording = self.open()?;
        let range = self.frames.range.clone();
        if self.device == Device::Cuda {
            recording.decode_on_gpu()?;
        }
        let grid = WholeFrame::new(&recording.rig, self.width_px)?;
        let cameras: Vec<usize> = grid.partners().chain([grid.middle]).collect();
        let mut frames = recording.frames_of(range.clone(), &cameras)?;
        let mut known = Vec::new();
        for _ in range.clone().step_by(rayon::current_num_threads()) {
            let batch: Vec<RigFrame> = frames.by_ref().take(rayon::current_num_threads()).collect::<Result<_, _>>()?;
            let shares = batch.par_iter().map(|frame| self.write(frame, &grid, &matcher));
            known.extend(shares.collect::<Result<Vec<f64>, _>>()?);
            report(Progress::Advanced { stage: Stage::Depth, fraction: known.len() as f32 / range.len() as f32 });
        }
        Ok(self.summary(&recording, &grid, &known))
    }

    fn check_names(&self) -> Result<(), Finding> {
        let pictures: Vec<&PathBuf> = self.confidence.iter().chain(&self.preview).chain([&self.out]).collect();
        let whole = |path: &PathBuf| std::path::absolute(path).ok();
        match pictures.iter().find(|path| pictures.iter().filter(|other| whole(other) == whole(path)).count() > 1) {
            Some(path) => Err(OfEpisodes::SameName { path }.finding()),
            None => Ok(()),
        }
    }

    /// An episode's rig has been audited already, and its depth must lie on the rig that its tracks use.
    fn open(&self) -> Result<Recording, Finding> {
        let options = OpenOptions { calibration: self.calibration.clone(), ..Default::default() };
        let kept = [self.recording.clone(), self.recording.join(SOURCE)].iter().any(|folder| {
            let calibration = recording::lone_calibration(&folder.join("calibration.json"));
            calibration.is_some_and(|read| read.is_ok_and(|(calibration, _)| calibration.format == "MEgoVista"))
        });
        let open = if kept && self.calibration.is_none() { Recording::open } else { check::open };
        let recording = open(&self.recording, &options)?;
        let [wanted, last] = [self.frames.range.end, recording.stamps_ns.len()].map(|end| end - 1);
        if wanted > last {
            return Err(OfEpisodes::NoSuchFrameIn { recording: &recording.name, frame: wanted, last }.finding());
        }
        Ok(recording)
    }

    /// Gives the share of the pixels that is known.
    fn write(&self, frame: &RigFrame, grid: &WholeFrame, matcher: &Matcher) -> Result<f64, Finding> {
        let map = grid.measure(&frame.images, matcher)?;
        let files = FrameFiles { grid, map, picture: frame.images[grid.middle].as_ref() };
        let kinds: [(_, fn(&FrameFiles) -> _); 4] = [
            (Some(&self.out), |files| files.range_png()),
            (self.confidence.as_ref(), |files| files.confidence_png()),
            (self.preview.as_ref(), |files| files.preview_png()),
            (self.cloud.as_ref(), |files| Ok(files.cloud_ply())),
        ];
        kinds.into_par_iter().try_for_each(|(path, encode)| {
            let Some(path) = path.map(|path| self.named(path, frame.index)) else { return Ok(()) };
            Aside::write(&path, &encode(&files).writing(&path)?)
        })?;
        Ok(files.map.range_m.iter().filter(|&&range_m| range_m > 0.0).count() as f64 / files.map.range_m.len() as f64)
    }

    fn named(&self, path: &Path, frame: usize) -> PathBuf {
        let mut stem = path.file_stem().unwrap_or_default().to_owned();
        if self.frames.numbered {
            stem.push(format!("-{frame:05}"));
        }
        path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
    }

    fn summary(&self, recording: &Recording, grid: &WholeFrame, known: &[f64]) -> Vec<String> {
        let [width, height] = grid.camera.size_px;
        let range = &self.frames.range;
        let partners = listed(grid.partners().map(|partner| recording.rig.cameras[partner].name.as_str()));
        let percent = 100.0 * known.iter().sum::<f64>() / known.len() as f64;
        let mut lines = vec![format!(
            "{} against {partners}: {percent:.0} % of {width}×{height} pixels measured",
            grid.camera.name
        )];
        let mut findings = [recording.findings.clone(), recording.damage()].concat();
        let empty: Vec<usize> =
            range.clone().zip(known).filter(|(_, known)| **known == 0.0).map(|(frame, _)| frame).collect();
        findings.extend(empty.first().map(|&first| OfModels::NoDepth { frames: empty.len(), first }.finding()));
        let warnings =
            findings.iter().filter(|finding| finding.severity == Severity::Warning && !finding.code.is_of_imu());
        lines.extend(warnings.map(|finding| format!("warning: {finding}")));
        let [first, last] =
            [range.start, range.end - 1].map(|frame| self.named(&self.out, frame).display().to_string());
        lines.push(if first == last {
            format!("The depth is in {first}")
        } else {
            format!("The depth is in {first} to {last}")
        });
        lines
    }
}
