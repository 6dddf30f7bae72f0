use std::path::{Path, PathBuf};
use std::time::Instant;

use episode::Episode;
use recording::OpenOptions;
use shared::episode::Verdict;
use shared::finding::Severity;
use shared::hand::Side;

/// Reconstruct the wearer's head and hands, and write them as an episode
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  megovista process kitchen.zip --out kitchen\n  \
    megovista process take-3.mcap --calibration rig.yaml --out take-3")]
pub struct Process {
    /// A folder, zip or MCAP file; or an episode, to process its recording again
    recording: PathBuf,
    /// The episode's folder. An episode that is there is replaced once the new one is whole
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Use this calibration, whether or not the recording has one
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
    /// Hard-link the videos into the episode, to save space; overwriting one then changes the episode too
    #[arg(long)]
    link: bool,
    /// MANO_RIGHT.pkl, in place of the built-in hand
    #[arg(long, value_name = "FILE")]
    mano: Option<PathBuf>,
    /// HaMeR or WiLoR as ONNX, in place of the built-in estimate of each frame; needs --mano
    #[arg(long, value_name = "FILE")]
    hand_network: Option<PathBuf>,
    #[command(flatten)]
    models: super::models::Models,
    /// Write provisional tracks and video here while the recording is read
    #[arg(long, value_name = "DIR")]
    preview: Option<PathBuf>,
    /// Print progress as one JSON object a line, and no summary
    #[arg(long)]
    json: bool,
}

impl Process {
    pub fn run(self) -> anyhow::Result<()> {
        let options = reconstruct::Options {
            open: OpenOptions { calibration: self.calibration, link: self.link },
            models: reconstruct::ModelChoice {
                mano: self.mano,
                hand_network: self.hand_network,
                ..self.models.choice()
            },
            preview: self.preview,
        };
        let start = Instant::now();
        let stop = crate::terminal::stop_flag()?;
        let episode = crate::terminal::with_progress(self.json, |report| {
            reconstruct::reconstruct(&self.recording, &self.out, &options, report, &stop)
        })?;
        if !self.json {
            summarise(&episode, &self.out, start.elapsed().as_secs_f64())?;
        }
        Ok(())
    }
}

fn summarise(episode: &Episode, out: &Path, took_s: f64) -> anyhow::Result<()> {
    let manifest = &episode.manifest;
    let report = episode.report()?;
    let found = |measured: usize, bridged: usize, sigma_mm: f32| {
        let percent = |frames: usize| 100 * frames / manifest.frame_count;
        match (measured, bridged) {
            (0, 0) => "not seen".into(),
            (_, 0) => format!("measured in {} % of frames, to about {sigma_mm:.1} mm", percent(measured)),
            _ => format!(
                "measured in {} % of frames, to about {sigma_mm:.1} mm; bridged in {bridged}",
                percent(measured)
            ),
        }
    };
    let cameras = manifest.rig.cameras.len();
    println!("{}: {:.1} s from {cameras} cameras, processed in {took_s:.1} s", manifest.name, manifest.duration_s);
    let head = &report.head;
    println!(
        "  {:<11} {}; {:.2} m of path",
        "head",
        found(head.measured_frames, head.bridged_frames, head.median_sigma_mm),
        head.path_m
    );
    for (side, hand) in Side::BOTH.iter().zip(&report.hands) {
        println!(
            "  {:<11} {}",
            format!("{} hand", side.name()),
            found(hand.measured_frames, hand.bridged_frames, hand.median_sigma_mm)
        );
    }
    for finding in &report.findings {
        println!("{}: {finding}", if finding.severity == Severity::Note { "note" } else { "warning" });
    }
    if let Verdict::RecordAgain { reason } = &report.verdict {
        println!("For training data, record it again. {reason}");
    }
    println!("The episode is in {}", out.display());
    Ok(())
}
