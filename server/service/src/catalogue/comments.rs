//! Comments pinned to frames.

use anyhow::{Result, ensure};
use shared::api::{Comment, Id, NewComment};

use super::review::ensure_within;
use crate::access::Caller;
use crate::db::{Row, new_id, now_ms, sql};
use crate::http::Call;
use crate::refusal::{forbidden, missing, too_large};
use crate::settings::limits;
use crate::text;

fn from_row(row: &Row, caller: &Caller) -> Result<Comment> {
    let writer: Option<Id> = row.get("member_id")?;
    Ok(Comment {
        id: row.text("id")?,
        frames: row.get("first_frame")?..row.get("end_frame")?,
        text: row.text("body")?,
        author: row.text("author")?,
        guest: writer.is_none(),
        created_ms: row.get("created_ms")?,
        may_delete: caller
            .signed_in()
            .is_some_and(|(member, _)| member.owner || writer.is_none_or(|id| id == member.id)),
    })
}

pub async fn current(call: &Call) -> Result<Vec<Comment>> {
    let rows = sql!("SELECT * FROM comments WHERE episode_id = $1 ORDER BY first_frame, created_ms, id", call.id());
    rows.all(call.db()).await?.iter().map(|row| from_row(row, &call.caller)).collect()
}

pub async fn list(call: Call, (): ()) -> Result<Vec<Comment>> {
    super::episodes::row(&call).await?;
    current(&call).await
}

pub async fn add(call: Call, new: NewComment) -> Result<Comment> {
    let body = text::required(text::prose(&new.text, "comment")?, "comment")?;
    let (member_id, author) = match call.caller.signed_in() {
        Some((member, _)) => (Some(&member.id), member.name.clone()),
        None => (None, text::name(&new.author, "name")?),
    };
    let mut tx = call.db().begin().await?;
    let episode = tx.lock("episodes", call.id()).await?.ok_or_else(|| missing("episode"))?;
    ensure_within(&new.frames, episode.get("frame_count")?)?;
    let so_far = sql!("SELECT COUNT(*) AS count FROM comments WHERE episode_id = $1", call.id()).one(&mut tx).await?;
    let full = format!("This episode has {} comments, the most that it can.", limits::COMMENTS);
    ensure!(so_far.get::<i64>("count")? < limits::COMMENTS, too_large(full, "Have some of them deleted."));
    let insert = "INSERT INTO comments (id, episode_id, member_id, author, first_frame, end_frame, body, created_ms)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING *";
    let insert = sql!(insert, new_id(), call.id(), member_id, author, new.frames.start, new.frames.end, body, now_ms());
    let row = insert.one(&mut tx).await?;
    tx.commit().await?;
    from_row(&row, &call.caller)
}

pub async fn delete(call: Call, (): ()) -> Result<()> {
    let id: Id = call.parameter("comment")?;
    let row = sql!("SELECT * FROM comments WHERE id = $1 AND episode_id = $2", &id, call.id()).first(call.db()).await?;
    let comment = from_row(&row.ok_or_else(|| missing("comment"))?, &call.caller)?;
    ensure!(comment.may_delete, forbidden("Only its author or the owner can delete a member's comment."));
    sql!("DELETE FROM comments WHERE id = $1", id).run(call.db()).await
}
