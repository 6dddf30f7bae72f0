//! The bytes of each file of a submission.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use shared::api::NewFile;

use super::submissions;
use crate::app::App;
use crate::db::{Tx, now_ms, sql};
use crate::refusal::{conflict, missing, too_large};
use crate::store::{Sharing, keys};

/// Rows in one statement, well within both databases' limits on parameters.
const ROWS_AT_ONCE: usize = 500;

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
    let out_of_step =
        || conflict("wrong-offset", "These are not the next bytes of the file.", "Ask for its offset with HEAD.");
    let upload =
        sql!("SELECT * FROM uploads WHERE id = $1", id).first(&app.db).await?.ok_or_else(|| missing("upload"))?;
    ensure!(upload.get::<u64>("stored")? == offset, out_of_step());
    let (submission_id, length) = (upload.text("submission_id")?, bytes.len() as u64);
    ensure!(
        offset + length <= upload.get("size")?,
        too_large("The file is longer than it was said to be.", "Send it anew.")
    );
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
        if sql!(needed, &submission_id).first(&mut tx).await?.is_none() {
            submissions::discard_files(&mut tx, &submission_id).await?;
        }
        tx.commit().await?;
        app.empty_trash().await?;
        return Err(out_of_step());
    };
    let advance =
        sql!("UPDATE uploads SET stored = $3 WHERE id = $1 AND stored = $2 RETURNING id", id, offset, offset + length);
    advance.first(&mut tx).await?.ok_or_else(out_of_step)?;
    submissions::check_if_whole(&mut tx, &submission).await?;
    tx.commit().await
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
