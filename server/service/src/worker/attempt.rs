//! One attempt at a job, as the job sees it: it runs a child, and ends.

use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use shared::api::Id;
use shared::progress::{Progress, Stage};

use crate::app::{App, POLL};
use crate::child::{Launcher, Output};
use crate::db::{Tx, sql, word};
use crate::jobs::{Ticket, log_end};
use crate::store::{Sharing, keys};

/// Inside a child's folder.
pub const PREVIEW: &str = "preview";

pub struct Attempt<'a> {
    pub app: &'a App,
    pub launcher: &'a Launcher,
    pub subject_id: &'a str,
    /// Names this attempt, and what it writes to the store.
    pub run: Id,
    pub ticket: &'a Ticket,
}

impl Attempt<'_> {
    /// The transaction in which the job ends. Only one attempt can ever commit it.
    pub async fn end(&self, outcome: &str) -> Result<Tx> {
        let mut tx = self.app.db.begin().await?;
        let job = sql!("DELETE FROM open_jobs WHERE run = $1 RETURNING *", &self.run).first(&mut tx).await?;
        log_end(&mut tx, &job.context("the job is no longer this attempt's")?, outcome).await?;
        Ok(tx)
    }

    /// Runs a command that prints [`Progress`], and passes that on to the catalogue.
    pub async fn run_and_follow(&self, folder: &Path, arguments: Vec<OsString>) -> Result<()> {
        let (running, output) = self.launcher.start(folder, arguments)?;
        let ended = async { Ok(running.wait(self.app).await) };
        // The child's own word on a failure comes before its exit status.
        let preview = folder.join(PREVIEW);
        tokio::try_join!(self.follow(output, &preview), ended)?.1
    }

    async fn follow(&self, mut output: Output, preview: &Path) -> Result<()> {
        let mut stage = Stage::Checking;
        let mut fraction = 0.0;
        let mut pieces = 0;
        let mut written = (stage, pieces, Instant::now());
        while let Some(line) = output.next_line().await? {
            match serde_json::from_str(&line) {
                Ok(Progress::Advanced { stage: reached, fraction: done }) => {
                    stage = reached;
                    fraction = done;
                }
                Ok(Progress::Preview { files, pieces: playable }) => {
                    let folder = keys::revision(self.subject_id, &keys::preview(&self.run));
                    for name in files.iter().filter(|name| crate::text::is_inner_path(name)) {
                        self.app.store.put(&format!("{folder}/{name}"), &preview.join(name), Sharing::Link).await?;
                    }
                    pieces = playable;
                }
                Ok(Progress::Failed(finding)) => bail!(finding),
                // A child that was killed may have left half a line.
                Err(_) => continue,
            }
            if (stage, pieces) != (written.0, written.1) || written.2.elapsed() > POLL {
                let report = "UPDATE open_jobs SET stage = $2, fraction = $3, pieces = $4 WHERE run = $1";
                sql!(report, &self.run, word(&stage), fraction, pieces).run(&self.app.db).await?;
                written = (stage, pieces, Instant::now());
            }
        }
        Ok(())
    }
}
