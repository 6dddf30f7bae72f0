use std::path::{Path, PathBuf};

use depth_files::{Frames, Request};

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
        let models = self.models.choice();
        let request = Request {
            recording: self.recording,
            calibration: self.calibration,
            frames: self.frame,
            width_px: self.width,
            stereo_model: models.stereo,
            device: models.device,
            out: self.out,
            confidence: self.confidence,
            preview: self.preview,
            cloud: self.cloud,
        };
        let summary = crate::terminal::with_progress(self.json, |report| request.run(report))?;
        if !self.json {
            println!("{}", summary.join("\n"));
        }
        Ok(())
    }
}
