//! What became of a submission, as its sender may know it.

use anyhow::{Context, Result};
use shared::api::{Grant, Id, Status, Submission, SubmissionQuery};
use shared::finding::Finding;

use super::{State, SubmissionRow};
use crate::call::Call;
use crate::catalogue::episodes;
use crate::db::{Json, sql};
use crate::jobs::Queue;
use crate::refusal::{missing, unauthorised};
use crate::text;

const SELECT: &str = "SELECT s.*, e.revision, e.advice, e.failure AS episode_failure, j.id AS job_id
    FROM submissions s LEFT JOIN episodes e ON e.id = s.episode_id LEFT JOIN open_jobs j ON j.subject_id = e.id";

#[derive(sqlx::FromRow)]
struct Listed {
    #[sqlx(flatten)]
    submission: SubmissionRow,
    revision: Option<Id>,
    advice: Option<String>,
    episode_failure: Option<Json<Finding>>,
    job_id: Option<Id>,
}

/// In whose name the caller sends: that of `link`, or their own, or that of the latest upload link that they opened.
pub fn sender<'a>(call: &'a Call, link: Option<&str>) -> Result<(&'a Id, Option<&'a Grant>)> {
    if let (None, Some((member, _))) = (link, call.caller.signed_in()) {
        return Ok((&member.id, None));
    }
    let held = call.caller.upload_links().find(|(id, _)| link.is_none_or(|link| link == *id));
    held.map(|(id, grant)| (id, Some(grant))).ok_or_else(unauthorised)
}

pub async fn list(call: Call, wanted: SubmissionQuery) -> Result<Vec<Submission>> {
    let sender_id = match &wanted.link {
        Some(link) if call.caller.is_member() => link,
        link => sender(&call, link.as_deref())?.0,
    };
    let collector = text::line(&wanted.collector.unwrap_or_default(), "name")?;
    let latest = format!(
        "{SELECT} WHERE s.sender_id = $1 AND ($2 = '' OR lower(s.collector) = lower($2)) ORDER BY s.created_ms DESC LIMIT 100"
    );
    describe(&call, sql!(latest, sender_id, collector).all(call.db()).await?).await
}

pub async fn get(call: Call, (): ()) -> Result<Submission> {
    by_id(&call, call.id()).await
}

pub async fn by_id(call: &Call, id: &str) -> Result<Submission> {
    let mut rows: Vec<Listed> = sql!(format!("{SELECT} WHERE s.id = $1"), id).all(call.db()).await?;
    rows.retain(|row| call.caller.answers_for(&row.submission.sender_id));
    describe(call, rows).await?.pop().ok_or_else(|| missing("upload"))
}

async fn describe(call: &Call, rows: Vec<Listed>) -> Result<Vec<Submission>> {
    let queue = Queue::read_if(call.db(), rows.iter().any(|row| row.job_id.is_some())).await?;
    let cause = |failure: Option<Json<Finding>>| failure.map(|failure| failure.0).context("a failure has no cause");
    let describe = |Listed { submission: row, revision, advice, episode_failure, job_id }| {
        let status = match row.state.0 {
            State::Receiving => Status::Receiving { stored: row.stored },
            State::Checking => Status::Checking,
            State::Refused => Status::Refused(cause(row.failure)?),
            State::Stalled => Status::Failed(cause(row.failure)?),
            State::Accepted if revision.is_some() => Status::Done(episodes::verdict(advice)),
            State::Accepted => match job_id {
                Some(id) => Status::Processing(queue.job(&id)),
                None => Status::Failed(cause(episode_failure)?),
            },
        };
        let SubmissionRow { id, name, collector, task, created_ms, size, .. } = row;
        let check = row.check_json.map(|check| check.0);
        let episode = row.episode_id.filter(|_| call.caller.is_member());
        Ok(Submission {
            id,
            name,
            collector,
            task,
            created_ms,
            size,
            check,
            status,
            episode,
            duplicate: row.duplicate != 0,
        })
    };
    rows.into_iter().map(describe).collect()
}
