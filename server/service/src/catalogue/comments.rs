//! Comments pinned to frames.

use anyhow::{Result, ensure};
use shared::api::{Comment, Id, NewComment};
use shared::finding::OfServer;

use super::episodes::{self, EpisodeRow};
use super::review::ensure_within;
use crate::access::Caller;
use crate::call::Call;
use crate::db::{new_id, now_ms, sql};
use crate::refusal::{missing, refuse};
use crate::settings::limits;
use crate::text;

#[derive(sqlx::FromRow)]
struct CommentRow {
    id: Id,
    member_id: Option<Id>,
    author: String,
    first_frame: i64,
    end_frame: i64,
    body: String,
    created_ms: i64,
}

fn describe(row: CommentRow, caller: &Caller) -> Result<Comment> {
    let CommentRow { id, member_id, author, first_frame, end_frame, body, created_ms } = row;
    let frames = first_frame.try_into()?..end_frame.try_into()?;
    let guest = member_id.is_none();
    let may_delete = caller.member().is_ok_and(|member| member.owner || member_id.is_none_or(|id| id == member.id));
    Ok(Comment { id, frames, text: body, author, guest, created_ms, may_delete })
}

pub async fn current(call: &Call) -> Result<Vec<Comment>> {
    let rows = sql!("SELECT * FROM comments WHERE episode_id = $1 ORDER BY first_frame, created_ms, id", call.id());
    rows.all(call.db()).await?.into_iter().map(|row| describe(row, &call.caller)).collect()
}

pub async fn list(call: Call, (): ()) -> Result<Vec<Comment>> {
    episodes::row(&call).await?;
    current(&call).await
}

pub async fn add(call: Call, new: NewComment) -> Result<Comment> {
    let body = text::required(text::prose(&new.text, "comment")?, "comment")?;
    let (member_id, author) = match call.caller.signed_in() {
        Some((member, _)) => (Some(&member.id), member.name.clone()),
        None => (None, text::name(&new.author, "name")?),
    };
    let mut tx = call.db().begin().await?;
    let episode: EpisodeRow = tx.lock("episodes", call.id()).await?.ok_or_else(|| missing("episode"))?;
    ensure_within(&new.frames, episode.frame_count())?;
    let (so_far,): (i64,) = sql!("SELECT COUNT(*) FROM comments WHERE episode_id = $1", call.id()).one(&mut tx).await?;
    ensure!(so_far < limits::COMMENTS, refuse(OfServer::TooManyComments { max: limits::COMMENTS }));
    let insert = "INSERT INTO comments (id, episode_id, member_id, author, first_frame, end_frame, body, created_ms)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING *";
    let insert = sql!(insert, new_id(), call.id(), member_id, author, new.frames.start, new.frames.end, body, now_ms());
    let row = insert.one(&mut tx).await?;
    tx.commit().await?;
    describe(row, &call.caller)
}

pub async fn delete(call: Call, (): ()) -> Result<()> {
    let id: Id = call.parameter("comment")?;
    let row = sql!("SELECT * FROM comments WHERE id = $1 AND episode_id = $2", &id, call.id()).first(call.db()).await?;
    let comment = describe(row.ok_or_else(|| missing("comment"))?, &call.caller)?;
    ensure!(comment.may_delete, refuse(OfServer::OthersComment));
    sql!("DELETE FROM comments WHERE id = $1", id).run(call.db()).await
}
