use std::path::PathBuf;

use recording::{OpenOptions, Recording};
use shared::finding::{Finding, OfEpisodes};

/// Save one camera's picture of one frame, at full size, as a JPEG
#[derive(clap::Args)]
#[command(after_help = "Example:\n  megovista frame kitchen --frame 600 --camera 1 --out 600.jpg")]
pub struct Frame {
    /// An episode or a recording
    path: PathBuf,
    /// Counted from 0
    #[arg(long, value_name = "N")]
    frame: usize,
    /// Counted from 0 [default: the middle one]
    #[arg(long, value_name = "N")]
    camera: Option<usize>,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Print a failure as a line of JSON too
    #[arg(long)]
    json: bool,
}

impl Frame {
    pub fn run(self) -> anyhow::Result<()> {
        Ok(crate::terminal::with_progress(self.json, |_| episode::Aside::write(&self.out, &self.jpeg()?))?)
    }

    fn jpeg(&self) -> Result<Vec<u8>, Finding> {
        let recording = Recording::open(&self.path, &OpenOptions::default())?;
        let frame = self.frame;
        let camera = self.camera.unwrap_or_else(|| recording.rig.middle());
        let size_px = recording.rig.camera(camera)?.size_px;
        if frame >= recording.stamps_ns.len() {
            return Err(OfEpisodes::NoSuchFrame { frame, last: recording.stamps_ns.len() - 1 }.into());
        }
        let pictures = recording.frames_of(frame..frame + 1, &[camera])?.next().transpose()?;
        let image = pictures.and_then(|mut pictures| pictures.images[camera].take());
        video::jpeg(&image.ok_or(OfEpisodes::FrameDropped { camera, frame })?, size_px)
    }
}
