use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use shared::api::ExportFormat;

use crate::terminal::{stop_flag, with_progress};

const FORMATS: [(&str, &str); 8] = [
    ("lerobot", "one LeRobot v3 data set, with video, tasks and statistics"),
    ("mcap", ".mcap for Foxglove, with video, calibration, IMU and hands"),
    ("gltf", ".glb with skinned, animated hands and the cameras"),
    ("npz", ".npz of NumPy arrays"),
    ("colmap", "a COLMAP model of the keyframes and the map, with their pictures"),
    ("tum", "trajectories of the head and the wrists; a .tum file holds the head alone"),
    ("csv", ".csv with a row for each frame"),
    ("mp4", ".mp4 of one camera with the hands drawn on"),
];

/// Write episodes in a format that other tools read
#[derive(clap::Args)]
#[command(after_help = "Trims and labelled clips are honoured, and rejected episodes are left out.\n\n\
    Examples:\n  megovista export kitchen --format npz --out kitchen.npz\n  \
    megovista export episodes/* --format lerobot --out tea-set --task \"make tea\"")]
pub struct Export {
    /// Folders that `megovista process` wrote
    #[arg(required = true, value_name = "EPISODE")]
    episodes: Vec<PathBuf>,
    #[arg(long, value_parser = format_parser())]
    format: ExportFormat,
    /// A new file with the format's extension, for one clip; or a new folder, for any number
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// What the wearer was doing, for episodes whose review does not say
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
    /// The camera that mp4 shows, counted from 0 [default: the middle one]
    #[arg(long, value_name = "N")]
    camera: Option<usize>,
    /// Print progress as lines of JSON
    #[arg(long)]
    json: bool,
}

fn format_parser() -> impl TypedValueParser<Value = ExportFormat> {
    let names = PossibleValuesParser::new(FORMATS.map(|(name, help)| PossibleValue::new(name).help(help)));
    names.try_map(|name| serde_json::from_value(name.into()))
}

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        let Self { episodes, format, out, task, camera, json } = self;
        let request = export::Request { episodes, format, out, task, camera };
        let stop = stop_flag()?;
        let exported = with_progress(json, |report| export::export(&request, report, &stop))?;
        exported.notes.iter().for_each(|note| eprintln!("note: {note}"));
        if !json {
            let clips = if exported.clips == 1 { "1 clip".into() } else { format!("{} clips", exported.clips) };
            println!("Wrote {clips}, {} frames, to {}", exported.frames, request.out.display());
        }
        Ok(())
    }
}
