use std::io::Write;
use std::path::PathBuf;

use episode::Aside;
use evaluate::{ClockChoice, HandEye, HandEyeChoice, Options, report};

/// Score episodes against motion capture
#[derive(clap::Args)]
#[command(after_help = "The reference's folder holds, in metres and seconds:\n  \
    head.tum     time x y z qx qy qz qw, for the markers on the rig\n  \
    hands.csv    time_s,side,x0,y0,z0,...,x20,y20,z20 (optional)\n  \
    markers.csv  time_s,side,finger,x,y,z (optional: fingertip markers, to audit the hands)\n  \
    board.csv    frame,camera,u,v,x,y,z (optional: points seen by both, to check the hand-eye transform)\n\n\
    Examples:\n  megovista evaluate nodding --truth mocap/nodding --save-hand-eye rig.json\n  \
    megovista evaluate tea toast --truth mocap --hand-eye rig.json --html report.html")]
pub struct Evaluate {
    /// Folders that `megovista process` wrote
    #[arg(required = true, value_name = "EPISODE")]
    episodes: Vec<PathBuf>,
    /// The reference: once for each episode, or once for all (one session, or a folder named after each)
    #[arg(long, required = true, value_name = "DIR")]
    truth: Vec<PathBuf>,
    /// Use a saved hand-eye transform [default: none, unless the motion shows that one is needed]
    #[arg(long, value_name = "FILE")]
    hand_eye: Option<PathBuf>,
    /// Solve the hand-eye transform on this one episode, and save it
    #[arg(long, value_name = "FILE", conflicts_with = "hand_eye")]
    save_hand_eye: Option<PathBuf>,
    /// The reference's time less the episode's, or `fit` [default: 0, unless the motion shows another]
    #[arg(long, value_name = "SECONDS", value_parser = clock_choice, allow_negative_numbers = true)]
    clock_offset: Option<ClockChoice>,
    /// Also write a self-contained report with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print one JSON object, and no table
    #[arg(long)]
    json: bool,
}

fn clock_choice(text: &str) -> Result<ClockChoice, &'static str> {
    let offset = text.parse().ok().filter(|seconds: &f64| seconds.is_finite()).map(ClockChoice::Offset);
    offset.or((text == "fit").then_some(ClockChoice::Fit)).ok_or("give a number of seconds, or `fit`")
}

impl Evaluate {
    pub fn run(self) -> anyhow::Result<()> {
        let hand_eye = match (&self.hand_eye, &self.save_hand_eye) {
            (Some(path), _) => HandEyeChoice::Given(HandEye::read(path)?),
            (None, Some(_)) if self.episodes.len() > 1 => anyhow::bail!("--save-hand-eye takes one episode."),
            (None, Some(_)) => HandEyeChoice::Fit,
            (None, None) => HandEyeChoice::Auto,
        };
        let options = Options { clock: self.clock_offset.unwrap_or_default(), hand_eye };
        let evaluation = evaluate::evaluate(&self.episodes, &self.truth, &options)?;
        if let Some(path) = &self.save_hand_eye {
            Aside::write(path, &serde_json::to_vec_pretty(&evaluation.episodes[0].aligned.hand_eye)?)?;
        }
        if let Some(path) = &self.html {
            Aside::write(path, report::html(&evaluation).as_bytes())?;
        }
        let text = if self.json { serde_json::to_string(&evaluation)? } else { report::text(&evaluation) };
        Ok(std::io::stdout().write_all((text + "\n").as_bytes())?)
    }
}
