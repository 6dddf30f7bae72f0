//! The life of an episode: added, given a result, processed again, deleted.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use shared::api::{Clip, Decision, Episode, EpisodeState, Id, Job, Outcome, Right};
use shared::episode::{FORMAT_VERSION, Manifest, Report, Review, Verdict, files};
use shared::finding::{Finding, OfServer};

use crate::access::Caller;
use crate::app::App;
use crate::call::Call;
use crate::db::{Db, Json, Tx, Word, now_ms, sql};
use crate::jobs::{self, Kind, Queue};
use crate::refusal::{missing, refuse};
use crate::store::keys;
use crate::trash;

pub const SELECT: &str = "SELECT e.*, c.name AS collection_name, j.id AS job_id
    FROM episodes e JOIN collections c ON c.id = e.collection_id LEFT JOIN open_jobs j ON j.subject_id = e.id";

#[derive(sqlx::FromRow)]
pub struct EpisodeRow {
    pub id: Id,
    pub collection_id: Id,
    pub name: String,
    collector: String,
    task: String,
    tags: Json<Vec<String>>,
    pub created_ms: i64,
    duration_s: f64,
    pub source_id: Option<Id>,
    pub revision: Option<Id>,
    frame_count: Option<i64>,
    quality: Option<f64>,
    advice: Option<String>,
    failure: Option<Json<Finding>>,
    trim_json: Json<Option<Range<usize>>>,
    clips: Json<Vec<Clip>>,
    decision: Word<Decision>,
    reason: String,
    reviewer: String,
}

impl EpisodeRow {
    pub fn frame_count(&self) -> Option<usize> {
        self.frame_count?.try_into().ok()
    }

    pub fn review(self) -> Review {
        let Self { name, task, decision, trim_json, clips, .. } = self;
        Review { name, task, decision: decision.0, trim: trim_json.0, clips: clips.0 }
    }

    fn outcome(&self) -> Option<Outcome> {
        let verdict = verdict(self.advice.clone());
        Some(Outcome {
            revision: self.revision.clone()?,
            frame_count: self.frame_count()?,
            quality: self.quality? as f32,
            verdict,
        })
    }
}

pub fn verdict(advice: Option<String>) -> Verdict {
    advice.map_or(Verdict::Keep, |reason| Verdict::RecordAgain { reason })
}

/// A row of [`SELECT`].
#[derive(sqlx::FromRow)]
pub struct Listed {
    #[sqlx(flatten)]
    pub episode: EpisodeRow,
    collection_name: String,
    job_id: Option<Id>,
}

/// As far as the caller may know them.
pub async fn describe(db: &Db, caller: &Caller, rows: Vec<Listed>) -> Result<Vec<Episode>> {
    let queue = Queue::read_if(db, rows.iter().any(|row| row.job_id.is_some())).await?;
    let describe = |Listed { episode: row, collection_name, job_id }| {
        let right = caller.right_to(&row.id, &row.collection_id).ok_or_else(|| missing("episode"))?;
        let may_edit = right == Right::Edit;
        let job = job_id.map(|id| queue.job(&id));
        let outcome = row.outcome();
        let state = match job {
            Some(Job::Waiting { .. }) => EpisodeState::Queued,
            Some(Job::Running { .. }) => EpisodeState::Processing,
            None if outcome.is_some() => EpisodeState::Ready,
            None => EpisodeState::Failed,
        };
        Ok(Episode {
            id: row.id,
            name: row.name,
            collection: row.collection_id,
            collection_name,
            collector: if may_edit { row.collector } else { String::new() },
            task: row.task,
            tags: if may_edit { row.tags.0 } else { Vec::new() },
            created_ms: row.created_ms,
            duration_s: row.duration_s,
            state,
            outcome,
            job,
            failure: row.failure.filter(|_| may_edit).map(|failure| failure.0),
            trim: row.trim_json.0,
            clips: row.clips.0,
            decision: row.decision.0,
            reason: row.reason,
            reviewer: if may_edit { row.reviewer } else { String::new() },
            right,
        })
    };
    rows.into_iter().map(describe).collect()
}

/// The episode `{id}`.
pub async fn row(call: &Call) -> Result<Listed> {
    sql!(format!("{SELECT} WHERE e.id = $1"), call.id()).first(call.db()).await?.ok_or_else(|| missing("episode"))
}

pub async fn current(call: &Call) -> Result<Episode> {
    describe(call.db(), &call.caller, vec![row(call).await?]).await?.pop().ok_or_else(|| missing("episode"))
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
        index_words(tx, id).await
    }
}

/// Lower case is made here, since the two databases disagree on it outside ASCII.
pub async fn index_words(tx: &mut Tx, id: &str) -> Result<()> {
    let row: EpisodeRow = sql!("SELECT * FROM episodes WHERE id = $1", id).one(&mut *tx).await?;
    let shown = [row.name, row.task].into_iter().chain(row.clips.0.into_iter().map(|clip| clip.label)).collect();
    let private = [vec![row.collector], row.tags.0].concat();
    let [shown, private] = [shown, private].map(|words: Vec<String>| words.join(" ").to_lowercase());
    sql!("UPDATE episodes SET shown_words = $2, private_words = $3 WHERE id = $1", id, shown, private).run(tx).await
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
        let episode: EpisodeRow = tx.lock("episodes", id).await?.ok_or_else(|| missing("episode"))?;
        if let Some(source_id) = episode.source_id {
            // The result holds the recording from now on.
            trash::discard_uploads(tx, &source_id).await?;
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
    let folder = format!("{}/{}", keys::revision(id, revision), files::SOURCE);
    let has_source = app.store.has_folder(&folder).await?;
    ensure!(has_source, refuse(OfServer::NoSource));
    Ok(folder)
}

/// Nothing changes if it has a job already.
pub async fn process_again(call: Call, (): ()) -> Result<Episode> {
    if let Some(revision) = row(&call).await?.episode.revision {
        source(call.app(), call.id(), &revision).await?;
    }
    let mut tx = call.db().begin().await?;
    enqueue(&mut tx, call.id()).await?;
    tx.commit().await?;
    current(&call).await
}

pub async fn enqueue(tx: &mut Tx, id: &str) -> Result<()> {
    let clear = sql!("UPDATE episodes SET failure = NULL WHERE id = $1 RETURNING duration_s", id);
    let (duration_s,) = clear.first(&mut *tx).await?.ok_or_else(|| missing("episode"))?;
    jobs::enqueue(tx, Kind::Process, id, duration_s).await
}

pub async fn cancel_job(call: Call, (): ()) -> Result<Episode> {
    let mut tx = call.db().begin().await?;
    if jobs::cancel(&mut tx, call.id()).await? {
        let finding = OfServer::Cancelled.finding();
        Kind::Process.record_failure(&mut tx, call.id(), &finding).await?;
    }
    tx.commit().await?;
    current(&call).await
}

/// Its comments, links, submissions and exports go with it.
pub async fn delete(call: Call, (): ()) -> Result<()> {
    let app = call.app();
    let id = call.id();
    let mut tx = app.db.begin().await?;
    jobs::cancel(&mut tx, id).await?;
    tx.lock::<()>("episodes", id).await?.ok_or_else(|| missing("episode"))?;
    let exports = sql!("SELECT export_id FROM exported_episodes WHERE episode_id = $1", id);
    for (export,) in exports.all::<(Id,)>(&mut tx).await? {
        trash::remove_export(&mut tx, &export).await?;
    }
    for (submission,) in sql!("SELECT id FROM submissions WHERE episode_id = $1", id).all::<(Id,)>(&mut tx).await? {
        trash::remove_submission(&mut tx, &submission).await?;
    }
    sql!("DELETE FROM episodes WHERE id = $1", id).run(&mut tx).await?;
    trash::discard(&mut tx, keys::episode(id)).await?;
    tx.commit().await?;
    app.announce_change();
    call.server.frames.forget_stale(&app.db).await?;
    app.empty_trash().await?;
    app.db.forget_deleted_rows().await
}
