//! The life of an episode: added, given a result, processed again, deleted.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use shared::api::{Episode, EpisodeState, Id, Job, Outcome, Right};
use shared::episode::{FORMAT_VERSION, Manifest, Report, Verdict, files};
use shared::finding::Finding;

use super::{exports, review};
use crate::access::Caller;
use crate::app::{App, discard};
use crate::db::{Db, Row, Tx, now_ms, sql};
use crate::http::Call;
use crate::intake::submissions;
use crate::jobs::{self, Kind, Queue};
use crate::refusal::{conflict, missing};
use crate::store::keys;

pub const SELECT: &str = "SELECT e.*, c.name AS collection_name, j.id AS job_id
    FROM episodes e JOIN collections c ON c.id = e.collection_id LEFT JOIN open_jobs j ON j.subject_id = e.id";

/// Rows of [`SELECT`], as far as the caller may know them.
pub async fn describe(db: &Db, caller: &Caller, rows: &[Row]) -> Result<Vec<Episode>> {
    let queue = Queue::for_rows(db, rows).await?;
    rows.iter().map(|row| from_row(row, queue.job_of(row), caller)).collect()
}

fn from_row(row: &Row, job: Option<Job>, caller: &Caller) -> Result<Episode> {
    let (id, collection) = (row.text("id")?, row.text("collection_id")?);
    let right = caller.right_to(&id, &collection).ok_or_else(|| missing("episode"))?;
    let private = |column| if right == Right::Edit { row.text(column) } else { Ok(String::new()) };
    let (outcome, review) = (outcome(row)?, review::from_row(row)?);
    let state = match job {
        Some(Job::Waiting { .. }) => EpisodeState::Queued,
        Some(Job::Running { .. }) => EpisodeState::Processing,
        None if outcome.is_some() => EpisodeState::Ready,
        None => EpisodeState::Failed,
    };
    Ok(Episode {
        id,
        name: review.name,
        collection,
        collection_name: row.text("collection_name")?,
        collector: private("collector")?,
        task: review.task,
        tags: if right == Right::Edit { row.json("tags")? } else { Vec::new() },
        created_ms: row.get("created_ms")?,
        duration_s: row.get("duration_s")?,
        state,
        outcome,
        job,
        failure: row.json::<Option<Finding>>("failure")?.filter(|_| right == Right::Edit),
        trim: review.trim,
        clips: review.clips,
        decision: review.decision,
        reason: row.text("reason")?,
        reviewer: private("reviewer")?,
        right,
    })
}

fn outcome(row: &Row) -> Result<Option<Outcome>> {
    let Some(revision) = row.get("revision")? else { return Ok(None) };
    Ok(Some(Outcome {
        revision,
        frame_count: row.get("frame_count")?,
        quality: row.get("quality")?,
        verdict: verdict(row)?,
    }))
}

pub fn verdict(row: &Row) -> Result<Verdict> {
    Ok(row.get::<Option<String>>("advice")?.map_or(Verdict::Keep, |reason| Verdict::RecordAgain { reason }))
}

/// The episode `{id}`, as a row of [`SELECT`].
pub async fn row(call: &Call) -> Result<Row> {
    sql!(format!("{SELECT} WHERE e.id = $1"), call.id()).first(call.db()).await?.ok_or_else(|| missing("episode"))
}

pub async fn current(call: &Call) -> Result<Episode> {
    describe(call.db(), &call.caller, &[row(call).await?]).await?.pop().ok_or_else(|| missing("episode"))
}

pub async fn get(call: Call, (): ()) -> Result<Episode> {
    current(&call).await
}

pub struct NewEpisode<'a> {
    pub id: &'a str,
    pub collection_id: &'a str,
    pub name: &'a str,
    pub collector: &'a str,
    pub task: &'a str,
    pub duration_s: f64,
}

impl NewEpisode<'_> {
    pub async fn add(self, tx: &mut Tx) -> Result<()> {
        let insert = "INSERT INTO episodes (id, collection_id, name, collector, task, duration_s, created_ms)
            VALUES ($1, $2, $3, $4, $5, $6, $7)";
        let Self { id, collection_id, name, collector, task, duration_s } = self;
        sql!(insert, id, collection_id, name, collector, task, duration_s, now_ms()).run(&mut *tx).await?;
        review::index_words(tx, id).await
    }
}

/// What the catalogue takes from an episode's folder.
pub struct Summary {
    pub manifest: Manifest,
    report: Report,
}

impl Summary {
    pub fn read(folder: &Path) -> Result<Self> {
        let manifest: Manifest = read_json(&folder.join(files::MANIFEST))?;
        ensure!(manifest.format_version <= FORMAT_VERSION, "a later version of megovista made {}", folder.display());
        let pieces = (0..manifest.piece_count()).map(files::track_piece);
        for name in [files::REVIEW_VIDEO.into(), files::HAND_MESH.into()].into_iter().chain(pieces) {
            ensure!(folder.join(&name).is_file(), "{} is not a whole episode: it lacks {name}", folder.display());
        }
        Ok(Self { manifest, report: read_json(&folder.join(files::REPORT))? })
    }

    /// Makes a revision, whose files are all in the store, the episode's result.
    pub async fn publish(&self, tx: &mut Tx, id: &str, revision: &str) -> Result<()> {
        let episode = tx.lock("episodes", id).await?.ok_or_else(|| missing("episode"))?;
        if let Some(source_id) = episode.get::<Option<Id>>("source_id")? {
            // The result holds the recording from now on.
            submissions::discard_files(tx, &source_id).await?;
        }
        let advice = match &self.report.verdict {
            Verdict::Keep => None,
            Verdict::RecordAgain { reason } => Some(reason),
        };
        let publish = "UPDATE episodes SET revision = $2, frame_count = $3, duration_s = $4, quality = $5, advice = $6,
            failure = NULL, source_id = NULL WHERE id = $1";
        let Manifest { frame_count, duration_s, .. } = self.manifest;
        sql!(publish, id, revision, frame_count, duration_s, self.report.quality, advice).run(tx).await
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The folder of the store that holds the recording of an episode with a result.
pub async fn source(app: &App, id: &str, revision: &str) -> Result<String> {
    let folder = keys::revision(id, revision);
    let advice = "It was imported without its source folder. Upload the recording.";
    let has_source = app.store.folders(&folder).await?.iter().any(|name| name == files::SOURCE);
    ensure!(has_source, conflict("no-source", "This episode does not hold its recording.", advice));
    Ok(format!("{folder}/{}", files::SOURCE))
}

/// Nothing changes if it has a job already.
pub async fn process_again(call: Call, (): ()) -> Result<Episode> {
    if let Some(revision) = row(&call).await?.get::<Option<Id>>("revision")? {
        source(call.app(), call.id(), &revision).await?;
    }
    let mut tx = call.db().begin().await?;
    enqueue(&mut tx, call.id()).await?;
    tx.commit().await?;
    current(&call).await
}

pub async fn enqueue(tx: &mut Tx, id: &str) -> Result<()> {
    let clear = sql!("UPDATE episodes SET failure = NULL WHERE id = $1 RETURNING duration_s", id);
    let episode = clear.first(&mut *tx).await?.ok_or_else(|| missing("episode"))?;
    jobs::enqueue(tx, Kind::Process, id, episode.get("duration_s")?).await
}

pub async fn cancel_job(call: Call, (): ()) -> Result<Episode> {
    let mut tx = call.db().begin().await?;
    if jobs::cancel(&mut tx, call.id()).await? {
        let finding = Finding::error(
            "cancelled",
            "Processing was cancelled.",
            "The recording is kept, and can be processed again.",
        );
        Kind::Process.record_failure(&mut tx, call.id(), &finding).await?;
    }
    tx.commit().await?;
    current(&call).await
}

/// Its comments, links, submissions and exports go with it.
pub async fn delete(call: Call, (): ()) -> Result<()> {
    let (app, id) = (call.app(), call.id());
    let mut tx = app.db.begin().await?;
    jobs::cancel(&mut tx, id).await?;
    tx.lock("episodes", id).await?.ok_or_else(|| missing("episode"))?;
    for export in sql!("SELECT export_id FROM exported_episodes WHERE episode_id = $1", id).all(&mut tx).await? {
        exports::remove(&mut tx, &export.text("export_id")?).await?;
    }
    for submission in sql!("SELECT id FROM submissions WHERE episode_id = $1", id).all(&mut tx).await? {
        submissions::remove(&mut tx, &submission.text("id")?).await?;
    }
    sql!("DELETE FROM episodes WHERE id = $1", id).run(&mut tx).await?;
    discard(&mut tx, keys::episode(id)).await?;
    tx.commit().await?;
    app.announce_change();
    call.server.frames.forget_stale(&app.db).await?;
    app.empty_trash().await?;
    app.db.forget_deleted_rows().await
}
