//! Full-size pictures and depth, made on request by a child process.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use shared::api::{DepthQuery, Id};
use shared::finding::Finding;
use tokio::sync::Semaphore;

use super::episodes;
use super::files::Revision;
use crate::app::App;
use crate::call::{Cached, Call};
use crate::child::{INPUT, arguments};
use crate::refusal::missing;
use crate::store::Sharing;

/// However many reviewers pause at once, the page must stay quick.
static DECODERS: Semaphore = Semaphore::const_new(3);

pub async fn picture(call: Call, (): ()) -> Result<Response> {
    let camera: u8 = call.parameter("camera")?;
    let command = arguments!["frame", "--camera", camera.to_string()];
    answer(call, command, &format!("camera-{camera}.jpg"), "image/jpeg").await
}

pub async fn depth(call: Call, DepthQuery { width }: DepthQuery) -> Result<Response> {
    // The command brings a width down to the camera's own.
    let width = width.unwrap_or(u16::MAX).to_string();
    answer(call, arguments!["depth", "--width", width], &format!("depth-{width}.png"), "image/png").await
}

async fn answer(call: Call, command: Vec<OsString>, name: &str, kind: &'static str) -> Result<Response> {
    let frame: usize = call.parameter("frame")?;
    let revision = Revision::asked_for(&call).await?;
    ensure!(revision.frame_count.is_some_and(|count| frame < count), missing("frame"));
    let key = (call.id().to_owned(), revision.name);
    let cached = call.server.frames.of(call.app(), key.clone())?;
    let path = cached.folder.path().join(format!("{frame}-{name}"));
    if !path.exists() {
        // In a task of its own, since a download from S3 is worth finishing after the reviewer has moved on.
        let recording = tokio::spawn(recording(cached.clone(), call.server.app.clone(), key)).await??;
        let _turn = DECODERS.acquire().await?;
        if !path.exists() {
            let work = call.app().scratch.folder()?;
            let out = work.path().join(name);
            let arguments =
                [command, arguments![recording, "--frame", frame.to_string(), "--out", out, "--json"]].concat();
            let made = call.server.launcher.run(call.app(), work.path(), arguments).await;
            made.map_err(|mut error| {
                // A guest may read this, and has no business knowing where the server keeps things.
                if let Some(Finding { message, .. }) = error.downcast_mut() {
                    *message = message.replace(&*recording.to_string_lossy(), "the recording");
                }
                error
            })?;
            cached.keep(out, path.clone())?;
        }
    }
    Ok(([(CONTENT_TYPE, kind), (CACHE_CONTROL, revision.caching)], tokio::fs::read(path).await?).into_response())
}

async fn recording(cached: Arc<Cached>, app: Arc<App>, (id, revision): (Id, Id)) -> Result<PathBuf> {
    let fetch = || async {
        let source = episodes::source(&app, &id, &revision).await?;
        if let Some(here) = app.store.local(&source) {
            return Ok(here);
        }
        let to = cached.folder.path().join(INPUT);
        app.store.fetch_folder(&source, &to, Sharing::Link).await.map(|()| to)
    };
    cached.recording.get_or_try_init(fetch).await.cloned()
}
