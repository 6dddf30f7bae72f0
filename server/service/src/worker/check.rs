//! The job that tells whether a submission is readable, and if so makes it an episode.

use std::path::Path;

use anyhow::{Context, Result};
use shared::api::Id;
use shared::finding::{Code, OfServer};

use super::attempt::Attempt;
use crate::access::keys::hash;
use crate::catalogue::episodes::{self, NewEpisode};
use crate::child::arguments;
use crate::db::{Tx, json, new_id, sql};
use crate::intake::{SubmissionRow, submissions};
use crate::trash;

pub async fn run(attempt: &Attempt<'_>, folder: &Path) -> Result<()> {
    let app = attempt.app;
    let id = attempt.subject_id;
    let arguments = submissions::lay_out(app, id, folder).await?;
    let recording = arguments[0].clone();
    let mut check = attempt.launcher.check(app, folder, arguments).await?;
    if check.ok && check.recording.is_none() {
        check.findings.insert(0, OfServer::NoVideos.finding());
        check.ok = false;
    }
    // That is the disk's fault and not the recording's, so its files must stay.
    if let Some(refusal) = check.refusal().filter(|refusal| matches!(refusal.code, Code::CannotWrite | Code::DiskFull))
    {
        anyhow::bail!(refusal.clone());
    }
    // The collector need not wait for the fingerprint, which reads every byte.
    sql!("UPDATE submissions SET check_json = $2 WHERE id = $1", id, json(&check)).run(&app.db).await?;
    let tx = if let Some(refusal) = check.refusal() {
        let mut tx = attempt.end("done").await?;
        sql!("UPDATE submissions SET state = 'refused', failure = $2 WHERE id = $1", id, json(refusal))
            .run(&mut tx)
            .await?;
        trash::discard_uploads(&mut tx, id).await?;
        tx
    } else {
        let fingerprint = attempt.launcher.run(app, folder, arguments!["fingerprint", recording]).await?;
        let mut tx = attempt.end("done").await?;
        accept(&mut tx, id, &fingerprint, check.recording.context("a check has no recording")?.duration_s).await?;
        tx
    };
    tx.commit().await
}

async fn accept(tx: &mut Tx, id: &str, files_fingerprint: &str, duration_s: f64) -> Result<()> {
    let SubmissionRow { collection_id, name, collector, task, calibration, .. } =
        &sql!("SELECT * FROM submissions WHERE id = $1", id).one::<SubmissionRow>(&mut *tx).await?;
    let fingerprint = hash(&json(&(files_fingerprint, calibration)));
    // Or two copies that arrive together would both be the first.
    tx.lock::<()>("collections", collection_id).await?;
    let same = "SELECT id, revision FROM episodes WHERE collection_id = $1 AND fingerprint = $2";
    let same: Option<(Id, Option<Id>)> = sql!(same, collection_id, &fingerprint).first(&mut *tx).await?;
    let duplicate = same.is_some();
    let (episode_id, revision) = same.unwrap_or_else(|| (new_id(), None));
    if duplicate {
        trash::discard_uploads(tx, id).await?;
    } else {
        NewEpisode { id: &episode_id, collection_id, name, collector, task, duration_s }.add(tx).await?;
        sql!("UPDATE episodes SET fingerprint = $2, source_id = $3 WHERE id = $1", &episode_id, fingerprint, id)
            .run(&mut *tx)
            .await?;
    }
    let accept = "UPDATE submissions SET state = 'accepted', episode_id = $2, duplicate = $3 WHERE id = $1";
    sql!(accept, id, &episode_id, duplicate).run(&mut *tx).await?;
    // Sending a recording again is a collector's only way to have a failed job tried again.
    if revision.is_none() {
        episodes::enqueue(tx, &episode_id).await?;
    }
    Ok(())
}
