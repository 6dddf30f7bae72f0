//! What became of a submission, as its sender may know it.

use anyhow::Result;
use shared::api::{Grant, Id, Status, Submission, SubmissionQuery};

use super::submissions::State;
use crate::catalogue::episodes;
use crate::db::{Row, sql};
use crate::http::Call;
use crate::jobs::Queue;
use crate::refusal::{missing, unauthorised};
use crate::text;

const SELECT: &str = "SELECT s.*, e.revision, e.advice, e.failure AS episode_failure, j.id AS job_id
    FROM submissions s LEFT JOIN episodes e ON e.id = s.episode_id LEFT JOIN open_jobs j ON j.subject_id = e.id";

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
    describe(&call, &sql!(latest, sender_id, collector).all(call.db()).await?).await
}

pub async fn get(call: Call, (): ()) -> Result<Submission> {
    by_id(&call, call.id()).await
}

pub async fn by_id(call: &Call, id: &str) -> Result<Submission> {
    let mut rows = sql!(format!("{SELECT} WHERE s.id = $1"), id).all(call.db()).await?;
    rows.retain(|row| row.text("sender_id").is_ok_and(|sender| call.caller.answers_for(&sender)));
    describe(call, &rows).await?.pop().ok_or_else(|| missing("upload"))
}

async fn describe(call: &Call, rows: &[Row]) -> Result<Vec<Submission>> {
    let queue = Queue::for_rows(call.db(), rows).await?;
    let describe = |row: &Row| {
        let status = match row.get("state")? {
            State::Receiving => Status::Receiving { stored: row.get("stored")? },
            State::Checking => Status::Checking,
            State::Refused => Status::Refused(row.json("failure")?),
            State::Stalled => Status::Failed(row.json("failure")?),
            State::Accepted if row.has("revision") => Status::Done(episodes::verdict(row)?),
            State::Accepted => match queue.job_of(row) {
                Some(job) => Status::Processing(job),
                None => Status::Failed(row.json("episode_failure")?),
            },
        };
        Ok(Submission {
            id: row.text("id")?,
            name: row.text("name")?,
            collector: row.text("collector")?,
            task: row.text("task")?,
            created_ms: row.get("created_ms")?,
            size: row.get("size")?,
            check: row.json("check_json")?,
            status,
            episode: row.get::<Option<Id>>("episode_id")?.filter(|_| call.caller.is_member()),
            duplicate: row.get::<i64>("duplicate")? != 0,
        })
    };
    rows.iter().map(describe).collect()
}
