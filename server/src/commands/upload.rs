use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use service::uploader::{LocalRecording, Uploader};
use shared::api::{Id, NewSubmission, Status, Submission};
use shared::episode::Verdict;

/// Send recordings to a server, and say what became of each
#[derive(clap::Args)]
#[command(
    after_help = "Run it again to resume. Exits with 0 only if no recording was refused or failed.\n\nExamples:\n  \
    megovista upload monday/ --to 'https://hands.example.org/upload#key=...' --name Ada --task 'make tea'\n  \
    MEGOVISTA_TOKEN=... megovista upload *.zip --to https://hands.example.org --collection Kitchens"
)]
pub struct Upload {
    /// Recordings (folders, zips, MCAP files), or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// An upload link; or, with a token, the server's address
    #[arg(long, env = "MEGOVISTA_LINK", hide_env_values = true, value_name = "LINK")]
    to: String,
    /// A member's API token
    #[arg(long, env = "MEGOVISTA_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Who recorded them
    #[arg(long, default_value = "", hide_default_value = true)]
    name: String,
    /// What the wearer was doing
    #[arg(long, default_value = "", hide_default_value = true)]
    task: String,
    /// With a token: the collection that they go to [default: the oldest]
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// With a token: the stored rig whose calibration they take
    #[arg(long, value_name = "NAME")]
    rig: Option<String>,
    /// Stop once each is known to be readable, without waiting for its result
    #[arg(long)]
    no_wait: bool,
}

impl Upload {
    pub fn run(self) -> anyhow::Result<()> {
        service::block_on(self.send_all())
    }

    async fn send_all(self) -> anyhow::Result<()> {
        let recordings = LocalRecording::find(&self.paths).await?;
        anyhow::ensure!(!recordings.is_empty(), "there are no files in {}", self.paths[0].display());
        let server = Uploader::connect(&self.to, self.token).await?;
        let collection = self.collection;
        let rig = self.rig;
        let mut about = NewSubmission { collector: self.name, task: self.task, collection, rig, ..Default::default() };
        server.resolve_names(&mut about).await?;
        let mut readable = Vec::new();
        for recording in &recordings {
            match send(&server, recording, &about).await {
                Ok(id) => readable.push(id),
                Err(error) => println!("{}: {error:#}", recording.title()),
            }
        }
        let mut bad = recordings.len() - readable.len();
        for id in readable.iter().filter(|_| !self.no_wait) {
            bad += usize::from(!await_result(&server, id).await?);
        }
        anyhow::ensure!(bad == 0, "{bad} of {} recordings gave no result", recordings.len());
        Ok(())
    }
}

async fn send(server: &Uploader, recording: &LocalRecording, about: &NewSubmission) -> anyhow::Result<Id> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(recording.size()).with_style(style).with_message(recording.title().to_owned());
    let id = server.send(recording, about, &|bytes| bar.inc(bytes)).await;
    bar.finish_and_clear();
    let checked = server.wait(&id?, |submission| matches!(submission.status, Status::Processing(_))).await?;
    if let Status::Refused(finding) | Status::Failed(finding) = checked.status {
        return Err(finding.into());
    }
    let again = if checked.duplicate { "; the collection had it already" } else { "" };
    println!("{}: received and readable{again}", recording.title());
    for finding in checked.check.iter().flat_map(|check| &check.findings) {
        println!("  {finding}");
    }
    Ok(checked.id)
}

/// Whether there is one.
async fn await_result(server: &Uploader, id: &str) -> anyhow::Result<bool> {
    let line = ProgressBar::new_spinner();
    let show = |Submission { name, status, .. }: &Submission| {
        if let Status::Processing(job) = status {
            line.set_message(format!("{name}: {}", job.in_words()));
        }
        false
    };
    let Submission { name, status, .. } = server.wait(id, show).await?;
    line.finish_and_clear();
    match &status {
        Status::Done(Verdict::RecordAgain { reason }) => println!("{name}: record again. {reason}"),
        Status::Refused(finding) | Status::Failed(finding) => println!("{name}: {finding}"),
        _ => println!("{name}: keep"),
    }
    Ok(matches!(status, Status::Done(_)))
}
