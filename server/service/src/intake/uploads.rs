//! The bytes of each file of a submission.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use shared::api::{Id, NewFile};
use shared::finding::OfServer;

use super::{State, SubmissionRow};
use crate::app::App;
use crate::db::{Tx, now_ms, sql};
use crate::jobs::{self, Kind};
use crate::refusal::{missing, refuse};
use crate::store::{Sharing, keys};
use crate::trash;

/// Rows in one statement, well within both databases' limits on parameters.
const ROWS_AT_ONCE: usize = 500;

#[derive(sqlx::FromRow)]
pub struct UploadRow {
    pub id: Id,
    pub submission_id: Id,
    pub path: String,
    #[sqlx(try_from = "i64")]
    pub size: u64,
    #[sqlx(try_from = "i64")]
    pub stored: u64,
    pub tus_metadata: Option<String>,
}

/// Their ids sort as `files` do.
pub async fn add(tx: &mut Tx, submission_id: &str, files: &[&NewFile]) -> Result<()> {
    for (batch, files) in files.chunks(ROWS_AT_ONCE).enumerate() {
        let mut query = sql!("", submission_id);
        let row = |(index, file): (usize, &&NewFile)| {
            let id = format!("{submission_id}{:07}", batch * ROWS_AT_ONCE + index);
            format!("($1, {}, {}, {})", query.place(id), query.place(&file.path), query.place(file.size))
        };
        let rows: Vec<String> = files.iter().enumerate().map(row).collect();
        let insert = format!("INSERT INTO uploads (submission_id, id, path, size) VALUES {}", rows.join(", "));
        query.reading(insert).run(&mut *tx).await?;
    }
    Ok(())
}

/// Bytes count as stored only once they are durable, and only if they follow on from the last that were. So of two
/// requests for one file, such as one whose connection died unnoticed and the one that took over, only one goes on.
pub async fn append(app: &App, id: &str, offset: u64, bytes: Bytes) -> Result<()> {
    let out_of_step = || refuse(OfServer::WrongOffset);
    let UploadRow { submission_id, size, stored, .. } =
        sql!("SELECT * FROM uploads WHERE id = $1", id).first(&app.db).await?.ok_or_else(|| missing("upload"))?;
    ensure!(stored == offset, out_of_step());
    let length = bytes.len() as u64;
    ensure!(offset + length <= size, refuse(OfServer::LongFile));
    if length == 0 {
        return Ok(());
    }
    app.ensure_room(length)?;
    app.store.write_part(&keys::upload(&submission_id, id), offset, bytes).await?;

    let mut tx = app.db.begin().await?;
    let count = "UPDATE submissions SET stored = stored + $2, touched_ms = $3 WHERE id = $1 AND state = 'receiving' RETURNING *";
    let Some(submission) = sql!(count, &submission_id, length, now_ms()).first(&mut tx).await? else {
        // If it was withdrawn or refused meanwhile, what was just written must not stay behind.
        let needed = "SELECT id FROM submissions WHERE id = $1 AND state IN ('checking', 'stalled')
            UNION ALL SELECT id FROM episodes WHERE source_id = $1";
        if !sql!(needed, &submission_id).any(&mut tx).await? {
            trash::discard_uploads(&mut tx, &submission_id).await?;
        }
        tx.commit().await?;
        app.empty_trash().await?;
        return Err(out_of_step());
    };
    let advance =
        sql!("UPDATE uploads SET stored = $3 WHERE id = $1 AND stored = $2 RETURNING id", id, offset, offset + length);
    ensure!(advance.any(&mut tx).await?, out_of_step());
    check_if_whole(&mut tx, &submission).await?;
    tx.commit().await
}

/// Starts the check in the transaction that stores the last byte, so that no crash can come between the two.
pub async fn check_if_whole(tx: &mut Tx, SubmissionRow { id, state, size, stored, .. }: &SubmissionRow) -> Result<()> {
    if stored == size && matches!(state.0, State::Receiving | State::Stalled) {
        sql!("UPDATE submissions SET state = 'checking', failure = NULL WHERE id = $1", id).run(&mut *tx).await?;
        jobs::enqueue(tx, Kind::Check, id, 0.0).await?;
    }
    Ok(())
}

/// A whole upload as a file.
pub async fn fetch(app: &App, key: &str, size: u64, to: &Path, sharing: Sharing) -> Result<()> {
    if size == 0 {
        tokio::fs::create_dir_all(to.parent().context("a file has no folder")?).await?;
        return Ok(tokio::fs::write(to, "").await?);
    }
    app.store.fetch_parts(key, to, sharing).await?;
    ensure!(tokio::fs::metadata(to).await?.len() == size, "the store does not hold all of {key}");
    Ok(())
}
