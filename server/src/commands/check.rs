use std::path::PathBuf;

use recording::OpenOptions;
use shared::check::{CalibrationSummary, Check as Checked, StreamSummary};
use shared::finding::Severity;

/// Say how a recording or a calibration is understood, and what is wrong with it
#[derive(clap::Args)]
#[command(after_help = "Exits with 0 only if the recording can be processed, or the lone calibration loads.\n\n\
    Examples:\n  megovista check kitchen.zip\n  megovista check take-3.mcap --calibration rig.yaml\n  \
    megovista check camchain.yaml --json")]
pub struct Check {
    /// A folder, zip or MCAP file; or a calibration alone
    path: PathBuf,
    /// Use this calibration, whether or not the recording has one
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> anyhow::Result<()> {
        let checked = check::check(&self.path, &OpenOptions { calibration: self.calibration, ..Default::default() });
        if self.json {
            println!("{}", serde_json::to_string(&checked)?);
        } else {
            print(&checked);
        }
        checked.refusal().map_or(Ok(()), |refusal| Err(refusal.clone().into()))
    }
}

fn print(checked: &Checked) {
    if let Some(calibration) = &checked.calibration {
        print_rig(calibration);
    }
    if let (Some(recording), Some(calibration)) = (&checked.recording, &checked.calibration) {
        println!("\nRecording: {}, {:.2} s", checked.name, recording.duration_s);
        for (camera, stream) in calibration.rig.cameras.iter().zip(&recording.cameras) {
            print_stream(&camera.name, stream, "frames");
        }
        recording.imu.iter().for_each(|stream| print_stream("IMU", stream, "samples"));
    }
    for finding in &checked.findings {
        match finding.severity {
            Severity::Note => println!("\nnote: {finding}"),
            Severity::Warning => println!("\nwarning: {finding}"),
            // The command ends with it, on standard error.
            Severity::Error => {}
        }
    }
    if checked.ok {
        println!("\n{}", if checked.recording.is_some() { "It can be processed." } else { "The calibration loads." });
    }
}

fn print_rig(CalibrationSummary { file, format, rig }: &CalibrationSummary) {
    println!("Calibration: {file} ({format})");
    let middle = &rig.cameras[rig.middle()];
    for camera in &rig.cameras {
        let place = if camera == middle {
            "the main camera".into()
        } else {
            let apart_m = (camera.centre() - middle.centre()).norm();
            let turned = camera.axis().angle(&middle.axis());
            format!("{:.0} mm and {:.0}° from {}", apart_m * 1e3, turned.to_degrees(), middle.name)
        };
        let [width, height] = camera.size_px;
        let model = camera.lens.intrinsics().model.name();
        println!("  {:<6} {width}×{height}, {model}, {place}", camera.name);
    }
}

fn print_stream(name: &str, stream: &StreamSummary, items: &str) {
    let StreamSummary { source, encoding, count, rate_hz, gaps } = stream;
    let gaps = match gaps.len() {
        0 => "no gaps".into(),
        number => format!("gaps: {number}, {:.2} s in all", gaps.iter().map(|gap| gap.length_s).sum::<f64>()),
    };
    println!("  {name:<6} {source} ({encoding}), {count} {items} at {rate_hz:.1} Hz, {gaps}");
}
