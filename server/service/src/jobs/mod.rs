//! Durable jobs. apalis delivers each to a worker at least once; its row in `open_jobs` makes it end exactly once.

mod queue;

use anyhow::Result;
use apalis::prelude::TaskBuilder;
pub use queue::Queue;
use serde::{Deserialize, Serialize};
use shared::api::Id;
use shared::finding::Finding;
use shared::progress::Stage;

use crate::db::{Db, Tx, Word, json, new_id, now_ms, sql, word};

/// Each has a queue of its own, so that a check never waits behind an hour of processing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Of a submission.
    Check,
    /// Of an episode.
    Process,
    Export,
}

impl Kind {
    pub async fn record_failure(self, tx: &mut Tx, subject_id: &str, finding: &Finding) -> Result<()> {
        let id = subject_id;
        let finding = json(finding);
        let record = match self {
            Self::Check => sql!("UPDATE submissions SET failure = $2, state = 'stalled' WHERE id = $1", id, finding),
            Self::Process => sql!("UPDATE episodes SET failure = $2 WHERE id = $1", id, finding),
            Self::Export => sql!("UPDATE exports SET failure = $2, ended_ms = $3 WHERE id = $1", id, finding, now_ms()),
        };
        record.run(tx).await
    }
}

#[derive(sqlx::FromRow)]
pub struct JobRow {
    id: Id,
    kind: Word<Kind>,
    subject_id: Id,
    recording_s: f64,
    run: Option<Id>,
    started_ms: Option<i64>,
    stage: Option<Word<Stage>>,
    fraction: Option<f64>,
    pieces: Option<i64>,
}

impl JobRow {
    fn elapsed_s(&self) -> f64 {
        self.started_ms.map_or(0.0, |started_ms| (now_ms() - started_ms) as f64 / 1e3)
    }
}

/// What apalis holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    pub id: Id,
    pub kind: Kind,
    pub subject_id: Id,
}

impl Ticket {
    pub async fn push(&self, tx: &mut Tx) -> Result<()> {
        /// Our own count bounds the attempts that do any work. This bounds those that cannot even be counted.
        const DELIVERIES: usize = 1000;
        let queue = word(&self.kind);
        let task = TaskBuilder::new(json(self).into_bytes()).max_attempts(DELIVERIES).build();
        match tx {
            Tx::Sqlite(tx) => Ok(apalis_sqlite::queries::push_tasks(&mut **tx, &queue, &[task]).await?),
            Tx::Postgres(tx) => Ok(apalis_postgres::queries::push_tasks(&mut **tx, &queue, vec![task]).await?),
        }
    }
}

/// Does nothing if the subject has a job already.
pub async fn enqueue(tx: &mut Tx, kind: Kind, subject_id: &str, recording_s: f64) -> Result<()> {
    let ticket = Ticket { id: new_id(), kind, subject_id: subject_id.into() };
    let open = "INSERT INTO open_jobs (id, kind, subject_id, recording_s, created_ms) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT DO NOTHING RETURNING id";
    let is_new = sql!(open, &ticket.id, word(&kind), subject_id, recording_s, now_ms()).any(&mut *tx).await?;
    if is_new { ticket.push(tx).await } else { Ok(()) }
}

/// Whether there was a job. Its worker notices, and kills the child.
pub async fn cancel(tx: &mut Tx, subject_id: &str) -> Result<bool> {
    match sql!("DELETE FROM open_jobs WHERE subject_id = $1 RETURNING *", subject_id).first(&mut *tx).await? {
        Some(job) => log_end(tx, &job, "cancelled").await.map(|()| true),
        None => Ok(false),
    }
}

pub async fn log_end(tx: &mut Tx, job: &JobRow, outcome: &str) -> Result<()> {
    let took_s = job.elapsed_s();
    let kind = word(&job.kind.0);
    tracing::info!(job = job.id, kind, subject = job.subject_id, outcome, took_s, "job ended");
    let log =
        "INSERT INTO ended_jobs (id, kind, outcome, recording_s, took_s, ended_ms) VALUES ($1, $2, $3, $4, $5, $6)";
    sql!(log, &job.id, kind, outcome, job.recording_s, took_s, now_ms()).run(tx).await
}

/// Whether an interruption counts among a job's attempts.
#[derive(PartialEq)]
pub enum Blame {
    None,
    /// The process died, and the job may have been why.
    Job,
}

/// Puts the jobs of workers that are known to be gone back in the queue, without waiting for their heartbeat to lapse.
pub async fn hand_back(db: &Db, workers: &str, blame: Blame) -> Result<()> {
    let named = format!("{workers}%");
    let mut tx = db.begin().await?;
    let reset = "UPDATE open_jobs SET attempts = attempts - $2, run = NULL, worker = NULL, fraction = NULL WHERE worker LIKE $1";
    sql!(reset, &named, blame == Blame::None).run(&mut tx).await?;
    let unlock = "SET status = 'Pending', lock_by = NULL, lock_at = NULL WHERE lock_by LIKE $1 AND status IN ('Queued', 'Running')";
    sql!(format!("UPDATE {} {unlock}", db.queue_table("jobs")), named).run(&mut tx).await?;
    tx.commit().await
}
