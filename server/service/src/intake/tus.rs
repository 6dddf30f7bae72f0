//! tus 1.0.0, with its creation and termination extensions.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::body::BodyDataStream;
use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::BytesMut;
use futures::StreamExt;
use shared::api::{self, NewFile, NewSubmission, tus};
use shared::finding::OfServer;
use tokio::time::{Instant, timeout, timeout_at};

use super::submissions;
use super::uploads::{self, UploadRow};
use crate::call::Call;
use crate::db::sql;
use crate::refusal::{missing, refuse};

/// What has arrived is stored when there is this much of it, or once it has waited this long.
const BLOCK_BYTES: usize = 8 << 20;
const BLOCK_TIME: Duration = Duration::from_secs(1);
/// More than the page or `megovista upload` sends at once.
const HEARD_OUT_BYTES: usize = 32 << 20;
/// After this long without a byte, the connection is taken for dead.
const SILENCE: Duration = Duration::from_secs(60);

/// For clients and proxies that cannot send `PATCH` or `DELETE`.
pub fn override_method(request: &mut Request) {
    let wanted =
        request.headers().get("x-http-method-override").and_then(|name| Method::from_bytes(name.as_bytes()).ok());
    if let Some(wanted) = wanted
        && request.method() == Method::POST
        && request.uri().path().starts_with(api::TUS_CREATE.pattern)
    {
        *request.method_mut() = wanted;
    }
}

/// Adds what every answer carries, errors included.
pub fn mark(response: &mut Response) {
    for name in [tus::RESUMABLE, "tus-version"] {
        response.headers_mut().insert(name, HeaderValue::from_static(tus::VERSION));
    }
}

fn ensure_version(call: &Call) -> Result<()> {
    let known = call.header(tus::RESUMABLE) == Some(tus::VERSION);
    ensure!(known, refuse(OfServer::TusVersion));
    Ok(())
}

fn number(call: &Call, header: &str) -> Result<u64> {
    let number = call.header(header).and_then(|value| value.parse().ok());
    number.ok_or_else(|| refuse(OfServer::TusHeader { header }))
}

async fn upload(call: &Call) -> Result<UploadRow> {
    #[derive(sqlx::FromRow)]
    struct Sent {
        #[sqlx(flatten)]
        upload: UploadRow,
        sender_id: api::Id,
    }
    ensure_version(call)?;
    let find = "SELECT u.*, sender_id FROM uploads u JOIN submissions s ON s.id = submission_id WHERE u.id = $1";
    let sent: Sent = sql!(find, call.id()).first(call.db()).await?.ok_or_else(|| missing("upload"))?;
    ensure!(call.caller.answers_for(&sent.sender_id), missing("upload"));
    Ok(sent.upload)
}

pub async fn options(call: Call, (): ()) -> Result<Response> {
    let headers =
        [("tus-extension", "creation,termination".into()), ("tus-max-size", call.server.max_upload_bytes.to_string())];
    Ok((StatusCode::NO_CONTENT, headers).into_response())
}

/// A recording in one file. The header `Submission` of the answer is where to ask what became of it.
pub async fn create(call: Call, (): ()) -> Result<Response> {
    ensure_version(&call)?;
    let given = call.header("upload-metadata").filter(|given| !given.is_empty());
    let mut metadata = given.map(parse_metadata).transpose()?.unwrap_or_default();
    let file_name =
        metadata.remove("filename").or(metadata.remove("name")).ok_or_else(|| refuse(OfServer::TusNameless))?;
    let path = file_name.rsplit(['/', '\\']).next().unwrap_or_default();
    let new = NewSubmission {
        name: path.rsplit_once('.').map_or(path, |(stem, _)| stem).into(),
        collector: metadata.remove("collector").unwrap_or_default(),
        task: metadata.remove("task").unwrap_or_default(),
        link: None,
        collection: metadata.remove("collection"),
        rig: metadata.remove("rig"),
        files: vec![NewFile { path: path.into(), size: number(&call, "upload-length")?, mark: 0 }],
    };
    let opened = submissions::open(&call, new, false).await?;
    let id = &opened.uploads.first().context("a submission has no upload")?.id;
    sql!("UPDATE uploads SET tus_metadata = $2 WHERE id = $1", id, given).run(call.db()).await?;
    let headers = [("location", api::TUS_APPEND.path(&[id])), ("submission", api::SUBMISSION.path(&[&opened.id]))];
    Ok((StatusCode::CREATED, headers).into_response())
}

fn parse_metadata(header: &str) -> Result<HashMap<&str, String>> {
    let pairs = header.split(',').map(str::trim).map(|pair| pair.split_once(' ').unwrap_or((pair, "")));
    let decoded =
        pairs.map(|(key, value)| Some((key, String::from_utf8_lossy(&BASE64_STANDARD.decode(value).ok()?).into())));
    decoded.collect::<Option<_>>().ok_or_else(|| refuse(OfServer::TusMetadata))
}

pub async fn offset(call: Call, (): ()) -> Result<Response> {
    let upload = upload(&call).await?;
    let sizes = [(tus::OFFSET, upload.stored), ("upload-length", upload.size)];
    let metadata = upload.tus_metadata.map(|metadata| [("upload-metadata", metadata)]);
    Ok((sizes, metadata, ()).into_response())
}

pub async fn terminate(call: Call, (): ()) -> Result<Response> {
    submissions::withdraw_by_id(&call, &upload(&call).await?.submission_id).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub async fn append(call: Call, (): ()) -> Result<Response> {
    upload(&call).await?;
    ensure!(call.header("content-type") == Some(tus::CONTENT_TYPE), refuse(OfServer::TusType));
    let offset = number(&call, tus::OFFSET)?;
    // In a task of its own, so that what came before a lost connection is still stored.
    let offset = tokio::spawn(receive(call, offset)).await??;
    Ok((StatusCode::NO_CONTENT, [(tus::OFFSET, offset)]).into_response())
}

async fn receive(mut call: Call, mut offset: u64) -> Result<u64> {
    let mut body = call.take_body().into_data_stream();
    let mut block = BytesMut::new();
    loop {
        // The same memory each time, with room for the read that ends a block.
        block.reserve(BLOCK_BYTES + BLOCK_BYTES / 8);
        let more = fill(&mut block, &mut body).await;
        let length = block.len() as u64;
        let stored = async {
            call.admit_again().await?;
            uploads::append(call.app(), call.id(), offset, block.split().freeze()).await
        };
        if let Err(error) = stored.await {
            hear_out(&mut body).await;
            return Err(error);
        }
        offset += length;
        if !more? {
            return Ok(offset);
        }
    }
}

/// A client that is cut off while it sends takes that for a lost connection, and never reads why it was refused.
async fn hear_out(body: &mut BodyDataStream) {
    let mut heard = 0;
    while heard < HEARD_OUT_BYTES
        && let Ok(Some(Ok(bytes))) = timeout(SILENCE, body.next()).await
    {
        heard += bytes.len();
    }
}

/// Whether there is more to come.
async fn fill(block: &mut BytesMut, body: &mut BodyDataStream) -> Result<bool> {
    let mut deadline = Instant::now() + SILENCE;
    while block.len() < BLOCK_BYTES {
        match timeout_at(deadline, body.next()).await {
            Ok(Some(Ok(bytes))) => block.extend_from_slice(&bytes),
            Ok(None) => return Ok(false),
            Err(_) if !block.is_empty() => break,
            Ok(Some(Err(_))) | Err(_) => {
                return Err(refuse(OfServer::BrokenOff));
            }
        }
        deadline = deadline.min(Instant::now() + BLOCK_TIME);
    }
    Ok(true)
}
