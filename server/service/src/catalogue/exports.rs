//! Exports: asked for here, made by a job, and kept for a day.

use anyhow::{Result, ensure};
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::{IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use shared::api::{Export, ExportFormat, ExportStatus, Id, NewExport, Selection};
use shared::finding::{Finding, OfServer};

use crate::call::{Call, download};
use crate::db::{Json, Tx, Word, new_id, now_ms, sql, word};
use crate::jobs::{self, Kind};
use crate::refusal::{missing, refuse};
use crate::settings::limits;
use crate::store::keys;
use crate::trash;

const SELECT: &str = "SELECT x.*, j.fraction,
    (SELECT COUNT(*) FROM exported_episodes WHERE export_id = x.id) AS episodes
    FROM exports x LEFT JOIN open_jobs j ON j.subject_id = x.id";

#[derive(sqlx::FromRow)]
struct ExportRow {
    id: Id,
    format: Word<ExportFormat>,
    name: String,
    revision: Option<Id>,
    file_name: Option<String>,
    size: Option<i64>,
    failure: Option<Json<Finding>>,
    created_ms: i64,
    fraction: Option<f64>,
    episodes: i64,
}

fn describe(row: ExportRow) -> Result<Export> {
    let status = match (row.file_name.zip(row.size), row.failure, row.fraction) {
        (Some((file_name, size)), ..) => ExportStatus::Ready { file_name, size: size.try_into()? },
        (_, Some(Json(finding)), _) => ExportStatus::Failed(finding),
        (.., Some(fraction)) => ExportStatus::Running { fraction: fraction as f32 },
        _ => ExportStatus::Waiting,
    };
    let episodes = row.episodes.try_into()?;
    Ok(Export { id: row.id, format: row.format.0, name: row.name, episodes, created_ms: row.created_ms, status })
}

async fn row(call: &Call, id: &str) -> Result<ExportRow> {
    sql!(format!("{SELECT} WHERE x.id = $1"), id).first(call.db()).await?.ok_or_else(|| missing("export"))
}

pub async fn get(call: Call, (): ()) -> Result<Export> {
    describe(row(&call, call.id()).await?)
}

pub async fn list(call: Call, (): ()) -> Result<Vec<Export>> {
    let own = sql!(format!("{SELECT} WHERE x.member_id = $1 ORDER BY x.created_ms DESC"), &call.caller.member()?.id);
    own.all(call.db()).await?.into_iter().map(describe).collect()
}

pub async fn start(call: Call, new: NewExport) -> Result<Export> {
    let id = new_id();
    let mut tx = call.db().begin().await?;
    let (name, episodes) = select(&mut tx, &new.selection).await?;
    let insert = "INSERT INTO exports (id, member_id, format, name, created_ms) VALUES ($1, $2, $3, $4, $5)";
    sql!(insert, &id, &call.caller.member()?.id, word(&new.format), name, now_ms()).run(&mut tx).await?;
    for episode in episodes {
        let include = "INSERT INTO exported_episodes (export_id, episode_id) VALUES ($1, $2)";
        sql!(include, &id, episode).run(&mut tx).await?;
    }
    jobs::enqueue(&mut tx, Kind::Export, &id, 0.0).await?;
    tx.commit().await?;
    describe(row(&call, &id).await?)
}

/// The episodes that have something to export, and a name for them all.
async fn select(tx: &mut Tx, selection: &Selection) -> Result<(String, Vec<Id>)> {
    let too_many = || refuse(OfServer::LargeExport { max_episodes: limits::EXPORTED_EPISODES });
    let mut query = sql!("");
    let chosen = match selection {
        Selection::Episodes(ids) if ids.len() > limits::EXPORTED_EPISODES => return Err(too_many()),
        Selection::Episodes(ids) => format!("e.id IN ({}) AND e.decision <> 'rejected'", query.place_all(ids)),
        Selection::ApprovedIn(id) => format!("e.collection_id = {} AND e.decision = 'approved'", query.place(id)),
    };
    let text = format!(
        "SELECT e.id, e.name, c.name FROM episodes e JOIN collections c ON c.id = e.collection_id
        WHERE e.revision IS NOT NULL AND {chosen}"
    );
    let episodes: Vec<(Id, String, String)> = query.reading(text).all(tx).await?;
    ensure!(episodes.len() <= limits::EXPORTED_EPISODES, too_many());
    let name = match (selection, &episodes[..]) {
        (_, []) => return Err(refuse(OfServer::NothingToExport)),
        (Selection::ApprovedIn(_), [(.., collection), ..]) => collection.clone(),
        (_, [(_, only, _)]) => only.clone(),
        (_, several) => format!("{} episodes", several.len()),
    };
    Ok((name, episodes.into_iter().map(|(id, ..)| id).collect()))
}

pub async fn download(call: Call, (): ()) -> Result<Response> {
    let export = row(&call, call.id()).await?;
    let not_ready = || refuse(OfServer::NotReady);
    let (revision, name) = export.revision.zip(export.file_name).ok_or_else(not_ready)?;
    let key = keys::export_file(call.id(), &revision);
    // The plain name is for clients that know no other, such as curl.
    let plain = name.replace(|character: char| !character.is_ascii(), "_");
    let saved_as =
        format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{}", utf8_percent_encode(&name, NON_ALPHANUMERIC));
    let file = download::stored(call, &key, "application/octet-stream", download::DO_NOT_KEEP).await?;
    Ok(([(CONTENT_DISPOSITION, saved_as)], file).into_response())
}

pub async fn delete(call: Call, (): ()) -> Result<()> {
    row(&call, call.id()).await?;
    let mut tx = call.db().begin().await?;
    trash::remove_export(&mut tx, call.id()).await?;
    tx.commit().await?;
    call.app().empty_trash().await
}
