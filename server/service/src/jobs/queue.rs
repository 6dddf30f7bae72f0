//! Each episode's place in the queue, and the time that it has left.

use std::collections::HashMap;

use anyhow::Result;
use shared::api::{Id, Job, Preview};
use shared::progress::seconds_left;

use crate::db::{Db, Row, now_ms, sql};
use crate::store::keys;

/// Seconds of work for a second of recording, until this server has timed a job of its own.
const FIRST_PACE: f64 = 2.0;

/// By the id of the job.
#[derive(Default)]
pub struct Queue(HashMap<Id, Job>);

impl Queue {
    /// The queue is read only if one of `rows` has a `job_id`.
    pub async fn for_rows(db: &Db, rows: &[Row]) -> Result<Self> {
        if !rows.iter().any(|row| row.has("job_id")) {
            return Ok(Self::default());
        }
        let pace = "SELECT SUM(took_s) / SUM(recording_s) AS pace FROM (SELECT took_s, recording_s FROM ended_jobs
            WHERE kind = 'process' AND outcome = 'done' AND recording_s > 0 ORDER BY ended_ms DESC LIMIT 10) AS latest";
        let pace = sql!(pace).one(db).await?.get::<Option<f64>>("pace")?.unwrap_or(FIRST_PACE);
        let jobs =
            sql!("SELECT * FROM open_jobs WHERE kind = 'process' ORDER BY run IS NULL, created_ms").all(db).await?;
        let workers = jobs.iter().filter(|job| job.has("run")).count().max(1) as f64;
        let (mut queue, mut ahead_s) = (HashMap::new(), 0.0);
        for (job, ahead) in jobs.iter().zip(0..) {
            let mut own_s = pace * job.get::<f64>("recording_s")?;
            let described = match job.get::<Option<Id>>("run")? {
                Some(run) => {
                    let (elapsed_s, fraction) =
                        ((now_ms() - job.get::<i64>("started_ms")?) as f64 / 1e3, job.get("fraction")?);
                    own_s = seconds_left(elapsed_s, fraction).unwrap_or(own_s).max(0.0);
                    let preview = Some(Preview { revision: keys::preview(&run), pieces: job.get("pieces")? });
                    let preview = preview.filter(|preview| preview.pieces > 0);
                    Job::Running { stage: job.get("stage")?, fraction, seconds_left: Some(own_s.ceil()), preview }
                }
                None => Job::Waiting { ahead, seconds_left: Some((ahead_s / workers + own_s).ceil()) },
            };
            ahead_s += own_s;
            queue.insert(job.text("id")?, described);
        }
        Ok(Self(queue))
    }

    /// A job that has ended since `row` was read still counts as running, so that the two agree.
    pub fn job_of(&self, row: &Row) -> Option<Job> {
        let ending = Job::Running {
            stage: shared::progress::Stage::Writing,
            fraction: 1.0,
            seconds_left: Some(0.0),
            preview: None,
        };
        Some(self.0.get(&row.text("job_id").ok()?).cloned().unwrap_or(ending))
    }
}
