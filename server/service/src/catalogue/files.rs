//! The files of an episode's result, and of its preview.

use anyhow::{Result, ensure};
use axum::Json;
use axum::http::header::CACHE_CONTROL;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::TryStreamExt;
use shared::api::Id;
use shared::episode::{Manifest, files};
use shared::finding::OfServer;

use crate::call::{Call, download};
use crate::db::sql;
use crate::refusal::{missing, refuse};
use crate::store::keys;
use crate::text;

const LATEST: &str = "latest";

/// What the viewer needs. A share link opens nothing else: the source has its audio and its location tags.
const FOR_GUESTS: [&str; 7] = [
    files::MANIFEST,
    files::REPORT,
    files::HAND_MESH,
    files::OVERVIEW,
    files::MAP,
    files::REVIEW_VIDEO,
    files::THUMBNAIL,
];

fn is_for_guests(name: &str) -> bool {
    let folder = |name: &str| name.split_once('/').map(|(folder, _)| folder.to_owned());
    FOR_GUESTS.contains(&name)
        || [&files::track_piece(0), files::PREVIEW_VIDEO_START].map(folder).contains(&folder(name))
}

/// The path's `{revision}`, if it is one that the catalogue stands behind.
pub struct Revision {
    pub name: String,
    /// Absent for a preview.
    pub frame_count: Option<usize>,
    pub caching: &'static str,
}

impl Revision {
    pub async fn asked_for(call: &Call) -> Result<Self> {
        let asked: String = call.parameter("revision")?;
        let find = "SELECT revision, frame_count, run FROM episodes e LEFT JOIN open_jobs ON subject_id = e.id WHERE e.id = $1";
        let (revision, frame_count, run): (Option<Id>, Option<i64>, Option<Id>) =
            sql!(find, call.id()).first(call.db()).await?.ok_or_else(|| missing("episode"))?;
        let caching = if asked == LATEST { download::DO_NOT_KEEP } else { download::KEEP };
        if let Some(name) = revision.filter(|name| asked == LATEST || *name == asked) {
            return Ok(Self { name, frame_count: frame_count.map(usize::try_from).transpose()?, caching });
        }
        ensure!(run.is_some_and(|run| keys::preview(&run) == asked), missing("revision"));
        Ok(Self { name: asked, frame_count: None, caching })
    }
}

pub async fn get(call: Call, (): ()) -> Result<Response> {
    let name: String = call.parameter("name")?;
    ensure!(text::is_inner_path(&name), missing("file"));
    ensure!(call.caller.is_member() || is_for_guests(&name), refuse(OfServer::MembersFile));
    let revision = Revision::asked_for(&call).await?;
    let key = format!("{}/{name}", keys::revision(call.id(), &revision.name));
    if name == files::MANIFEST && !call.caller.is_member() {
        return nameless_manifest(&call, &key).await;
    }
    download::stored(call, &key, content_type(&name), revision.caching).await
}

/// The uploaded folder's name is often a person's or an address, and renaming the episode must hide it.
async fn nameless_manifest(call: &Call, key: &str) -> Result<Response> {
    let store = &call.app().store;
    let size = store.size(key).await?.ok_or_else(|| missing("file"))?;
    let chunks: Vec<Bytes> = store.read(key, 0..size).await?.try_collect().await?;
    let manifest = Manifest { name: String::new(), ..serde_json::from_slice(&chunks.concat())? };
    Ok(([(CACHE_CONTROL, download::DO_NOT_KEEP)], Json(manifest)).into_response())
}

/// Never a type that a browser would run, whatever a user's file is called.
fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("mp4" | "m4s") => "video/mp4",
        Some("jpg") => "image/jpeg",
        Some("json") => "application/json",
        Some("csv" | "tum") => "text/plain; charset=utf-8",
        _ => "application/octet-stream",
    }
}
