use std::ops::Range;
use std::path::{Path, PathBuf};

use depth::files::FrameFiles;
use depth::{Matcher, WholeFrame};
use episode::{Aside, Writing};
use rayon::prelude::*;
use recording::{OpenOptions, Recording, RigFrame};
use shared::episode::files::SOURCE;
use shared::finding::{Finding, Severity};
use shared::progress::{Progress, Stage};

/// Measure the distance to what each pixel of the main camera shows
#[derive(clap::Args)]
#[command(after_help = "With a range, each frame's number goes into its files' names: depth-00090.png.\n\n\
    Examples:\n  megovista depth kitchen --frame 600 --out depth.png --preview look.png\n  \
    megovista depth take-3.mcap --frame 90-149 --out depth/range.png --cloud depth/cloud.ply")]
pub struct Depth {
    /// A folder, zip or MCAP file, or an episode
    recording: PathBuf,
    /// A frame, counted from 0; or the first and the last of a range
    #[arg(long, visible_alias = "frames", value_name = "N|FIRST-LAST", value_parser = frames)]
    frame: Frames,
    /// Millimetres along each pixel's ray, in 16 bits; 0 where unknown
    #[arg(long, value_name = "FILE.png", value_parser = ending("png"))]
    out: PathBuf,
    /// Also write how far to trust each pixel, from 0 to 255
    #[arg(long, value_name = "FILE.png", value_parser = ending("png"))]
    confidence: Option<PathBuf>,
    /// Also write a picture to look at: yellow is near, violet far, grey unknown
    #[arg(long, value_name = "FILE.png", value_parser = ending("png"))]
    preview: Option<PathBuf>,
    /// Also write a coloured point cloud, in metres in the head's frame
    #[arg(long, value_name = "FILE.ply", value_parser = ending("ply"))]
    cloud: Option<PathBuf>,
    /// Shrink the results to this width, 128 at the least [default: the camera's own]
    #[arg(long, value_name = "PIXELS")]
    width: Option<u32>,
    /// Use this calibration, whether or not the recording has one
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
    #[command(flatten)]
    models: super::models::Models,
    /// Print progress as one JSON object a line, and no summary
    #[arg(long)]
    json: bool,
}

#[derive(Clone)]
struct Frames {
    range: Range<usize>,
    /// Whether it was given as a range, even of one frame, so that the files' names carry numbers.
    numbered: bool,
}

fn frames(text: &str) -> Result<Frames, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match [first, last].map(|number| number.trim().parse::<u32>()) {
        [Ok(first), Ok(last)] if first <= last => {
            Ok(Frames { range: first as usize..last as usize + 1, numbered: text.contains('-') })
        }
        _ => Err("give a frame such as 90, or a rising range such as 90-149"),
    }
}

/// A slip of the hand must not put a picture in the place of a video.
fn ending(extension: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| match Path::new(text).extension().is_some_and(|found| found.eq_ignore_ascii_case(extension)) {
        true => Ok(text.into()),
        false => Err(format!("its name must end in .{extension}")),
    }
}

impl Depth {
    pub fn run(self) -> anyhow::Result<()> {
        let summary = crate::terminal::with_progress(self.json, |report| self.write_all(report))?;
        if !self.json {
            println!("{}", summary.join("\n"));
        }
        Ok(())
    }

    /// Gives the lines of a summary.
    fn write_all(&self, report: &(dyn Fn(Progress) + Sync)) -> Result<Vec<String>, Finding> {
        report(Progress::Advanced { stage: Stage::Checking, fraction: 0.0 });
        self.check_names()?;
        let choice = self.models.choice();
        let matcher = Matcher::new(choice.stereo.as_deref(), choice.device)?;
        let (mut recording, range) = (self.open()?, self.frame.range.clone());
        if choice.device == networks::Device::Cuda {
            recording.decode_on_gpu()?;
        }
        let grid = WholeFrame::new(&recording.rig, self.width)?;
        let cameras: Vec<usize> = grid.partners().chain([grid.middle]).collect();
        let (mut frames, mut known) = (recording.frames_of(range.clone(), &cameras)?, Vec::new());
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
            Some(path) => {
                let message = format!("{} is named for two results.", path.display());
                Err(Finding::error("same-name", message, "Give each a name of its own."))
            }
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
        let [wanted, last] = [self.frame.range.end, recording.stamps_ns.len()].map(|end| end - 1);
        if wanted > last {
            let message = format!("{} has no frame {wanted}.", recording.name);
            return Err(Finding::error("no-such-frame", message, format!("Choose from 0 to {last}.")));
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
        if self.frame.numbered {
            stem.push(format!("-{frame:05}"));
        }
        path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
    }

    fn summary(&self, recording: &Recording, grid: &WholeFrame, known: &[f64]) -> Vec<String> {
        let ([width, height], range) = (grid.camera.size_px, &self.frame.range);
        let partners = recording::listed(grid.partners().map(|partner| recording.rig.cameras[partner].name.as_str()));
        let percent = 100.0 * known.iter().sum::<f64>() / known.len() as f64;
        let mut lines = vec![format!(
            "{} against {partners}: {percent:.0} % of {width}×{height} pixels measured",
            grid.camera.name
        )];
        let mut findings = [recording.findings.clone(), recording.damage()].concat();
        let empty: Vec<usize> =
            range.clone().zip(known).filter(|(_, known)| **known == 0.0).map(|(frame, _)| frame).collect();
        findings.extend(empty.first().map(|first| {
            let message = format!("Nothing was measured in {} of the frames, first in frame {first}.", empty.len());
            Finding::warning(
                "no-depth",
                message,
                "A camera dropped those frames, or their pictures have nothing in common.",
            )
        }));
        let warnings = findings
            .iter()
            .filter(|finding| finding.severity == Severity::Warning && !finding.code.starts_with("imu-"));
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
