//! Each episode's place in the queue, and the time that it has left.

use std::collections::HashMap;

use anyhow::Result;
use shared::api::{Id, Job, Preview};
use shared::progress::{Stage, seconds_left};

use super::JobRow;
use crate::db::{Db, sql};
use crate::store::keys;

/// Seconds of work for a second of recording, until this server has timed a job of its own.
const FIRST_PACE: f64 = 2.0;

/// By the id of the job.
#[derive(Default)]
pub struct Queue(HashMap<Id, Job>);

impl Queue {
    /// Empty unless it is `needed`, which saves two statements for each list in which nothing has a job.
    pub async fn read_if(db: &Db, needed: bool) -> Result<Self> {
        if !needed {
            return Ok(Self::default());
        }
        let pace = "SELECT SUM(took_s) / SUM(recording_s) FROM (SELECT took_s, recording_s FROM ended_jobs
            WHERE kind = 'process' AND outcome = 'done' AND recording_s > 0 ORDER BY ended_ms DESC LIMIT 10) AS latest";
        let pace = sql!(pace).one::<(Option<f64>,)>(db).await?.0.unwrap_or(FIRST_PACE);
        let jobs: Vec<JobRow> =
            sql!("SELECT * FROM open_jobs WHERE kind = 'process' ORDER BY run IS NULL, created_ms").all(db).await?;
        let workers = jobs.iter().filter(|job| job.run.is_some()).count().max(1) as f64;
        let mut queue = HashMap::new();
        let mut ahead_s = 0.0;
        for (job, ahead) in jobs.iter().zip(0..) {
            let mut own_s = pace * job.recording_s;
            let described = match &job.run {
                Some(run) => {
                    let stage = job.stage.as_ref().map_or(Stage::Checking, |stage| stage.0);
                    let fraction = job.fraction.unwrap_or(0.0) as f32;
                    let pieces: u32 = job.pieces.unwrap_or(0).try_into()?;
                    let preview = (pieces > 0).then(|| Preview { revision: keys::preview(run), pieces });
                    own_s = seconds_left(job.elapsed_s(), fraction).unwrap_or(own_s).max(0.0);
                    Job::Running { stage, fraction, seconds_left: Some(own_s.ceil()), preview }
                }
                None => Job::Waiting { ahead, seconds_left: Some((ahead_s / workers + own_s).ceil()) },
            };
            ahead_s += own_s;
            queue.insert(job.id.clone(), described);
        }
        Ok(Self(queue))
    }

    /// A job that has ended since its id was read still counts as running, so that the two readings agree.
    pub fn job(&self, id: &str) -> Job {
        let ending = Job::Running { stage: Stage::Writing, fraction: 1.0, seconds_left: Some(0.0), preview: None };
        self.0.get(id).cloned().unwrap_or(ending)
    }
}
