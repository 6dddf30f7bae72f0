//! One delivery of a ticket: the job is claimed, watched, and ended or given up.

use std::time::Duration;

use anyhow::{Result, bail};
use shared::api::Id;
use shared::finding::OfServer;

use super::attempt::Attempt;
use super::{check, export, process};
use crate::app::App;
use crate::child::Launcher;
use crate::db::{new_id, now_ms, sql, word};
use crate::jobs::{Kind, Ticket};
use crate::refusal::Refusal;
use crate::settings::limits;
use crate::store::keys;

/// Doubled after each attempt that a fault of ours ended.
const FIRST_PAUSE: Duration = Duration::from_secs(2);

/// An error asks apalis to deliver the ticket again.
pub async fn take(app: &App, launcher: &Launcher, worker: &str, ticket: &Ticket) -> Result<()> {
    let attempt = Attempt { app, launcher, subject_id: &ticket.subject_id, run: new_id(), ticket };
    let claim = "UPDATE open_jobs SET attempts = attempts + 1, run = $2, worker = $3, started_ms = $4,
        stage = 'checking', fraction = 0, pieces = 0 WHERE id = $1 RETURNING attempts";
    // Until the ticket is acknowledged it comes again, so the tidying happens even if this process dies first.
    let outcome = async {
        if let Some((number,)) = sql!(claim, &ticket.id, &attempt.run, worker, now_ms()).first(&app.db).await? {
            attempt.see_through(number).await?;
        }
        app.announce_change();
        attempt.tidy().await
    };
    let outcome = outcome.await;
    if let Err(error) = &outcome {
        tracing::warn!(job = ticket.id, error = format!("{error:#}"), "an attempt failed; the job stays in the queue");
        attempt.step_back().await;
    }
    outcome
}

impl Attempt<'_> {
    async fn see_through(&self, number: i64) -> Result<()> {
        tracing::info!(job = self.ticket.id, kind = word(&self.ticket.kind), attempt = number, "job started");
        let work = async {
            if number > limits::ATTEMPTS {
                bail!(OfServer::Interrupted { attempts: limits::ATTEMPTS }.finding());
            }
            self.tidy().await?;
            let folder = self.app.scratch.folder()?;
            match self.ticket.kind {
                Kind::Check => Box::pin(check::run(self, folder.path())).await,
                Kind::Process => Box::pin(process::run(self, folder.path())).await,
                Kind::Export => Box::pin(export::run(self, folder.path())).await,
            }
        };
        let outcome = tokio::select! {
            outcome = work => outcome,
            () = self.no_longer_wanted() => return Ok(()),
        };
        let Err(error) = outcome else { return Ok(()) };
        if !self.is_wanted().await? {
            return Ok(());
        }
        let Some(Refusal { finding, .. }) = Refusal::within(&error) else { return Err(error) };
        let mut tx = self.end("failed").await?;
        self.ticket.kind.record_failure(&mut tx, self.subject_id, &finding).await?;
        tx.commit().await
    }

    /// Not once the job has ended or was cancelled, or another attempt has taken it over.
    async fn is_wanted(&self) -> Result<bool> {
        sql!("SELECT id FROM open_jobs WHERE run = $1", &self.run).any(&self.app.db).await
    }

    async fn no_longer_wanted(&self) {
        let mut changes = self.app.changes();
        while self.is_wanted().await.unwrap_or(true) {
            changes.next().await;
        }
    }

    async fn step_back(&self) {
        let wait = "UPDATE open_jobs SET run = NULL, worker = NULL, fraction = NULL WHERE run = $1 RETURNING attempts";
        let job = sql!(wait, &self.run).first::<(i64,)>(&self.app.db).await.ok().flatten();
        let attempts = job.map_or(1, |(attempts,)| attempts.clamp(1, 6) as u32);
        tokio::time::sleep(FIRST_PAUSE * 2u32.pow(attempts - 1)).await;
    }

    /// Deletes whatever attempts have stored that is neither the subject's result nor the running attempt's.
    async fn tidy(&self) -> Result<()> {
        self.app.empty_trash().await?;
        let (table, folder) = match self.ticket.kind {
            Kind::Check => return Ok(()),
            Kind::Process => ("episodes", keys::episode(self.subject_id)),
            Kind::Export => ("exports", keys::export(self.subject_id)),
        };
        // Listed first: an attempt is in the catalogue before any file of its own is in the store.
        let stored = self.app.store.folders(&folder).await?;
        let live =
            format!("SELECT revision, run FROM {table} s LEFT JOIN open_jobs ON subject_id = s.id WHERE s.id = $1");
        let Some((revision, run)) = sql!(live, self.subject_id).first::<(_, Option<Id>)>(&self.app.db).await? else {
            return self.app.store.delete_folder(&folder).await;
        };
        let kept = [revision, run.as_deref().map(keys::preview), run];
        for name in stored.iter().filter(|name| !kept.iter().flatten().any(|kept| kept == *name)) {
            self.app.store.delete_folder(&format!("{folder}/{name}")).await?;
        }
        Ok(())
    }
}
