//! A file of the store as an answer, whole or as a byte range.

use std::time::Instant;

use anyhow::Result;
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{ACCEPT_RANGES, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_RANGE, CONTENT_TYPE, ETAG};
use axum::response::{IntoResponse, Response};
use futures::TryStreamExt;
use http_range::{HttpRange, HttpRangeParseError};

use super::Call;
use crate::access::keys::hash;
use crate::app::POLL;
use crate::refusal::missing;

/// For what never changes. Only an hour, so that a browser does not go on showing it long after a link is revoked.
pub const KEEP: &str = "private, max-age=3600";
pub const DO_NOT_KEEP: &str = "no-store";

pub async fn stored(call: Call, key: &str, kind: &'static str, caching: &'static str) -> Result<Response> {
    let size = call.app().store.size(key).await?.ok_or_else(|| missing("file"))?;
    // What a key holds never changes.
    let tag = format!("\"{}\"", &hash(key)[..16]);
    let asked = call.header("range").filter(|_| call.header("if-range").is_none_or(|held| held == tag));
    let part = match asked.map(|asked| HttpRange::parse(asked, size)) {
        Some(Err(HttpRangeParseError::NoOverlap)) => {
            return Ok(
                (StatusCode::RANGE_NOT_SATISFIABLE, [(CONTENT_RANGE, format!("bytes */{size}"))]).into_response()
            );
        }
        Some(Ok(parts)) if parts.len() == 1 && parts[0].length > 0 => {
            Some(parts[0].start..parts[0].start + parts[0].length)
        }
        // HTTP lets a server answer any other range with the whole.
        _ => None,
    };
    let status = if part.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let position = part.as_ref().map(|part| [(CONTENT_RANGE, format!("bytes {}-{}/{size}", part.start, part.end - 1))]);
    let range = part.unwrap_or(0..size);
    let fixed = [(CONTENT_TYPE, kind), (CACHE_CONTROL, caching), (ACCEPT_RANGES, "bytes")];
    let measured = [(CONTENT_LENGTH, (range.end - range.start).to_string()), (ETAG, tag)];
    let chunks = call.app().store.read(key, range).await?;
    let changes = call.app().changes();
    // A player may draw on one answer for as long as the video lasts, so revoking a link has to cut it off.
    let state = (call, chunks, changes, Instant::now());
    let body = futures::stream::try_unfold(state, |(mut call, mut chunks, mut changes, mut admitted)| async move {
        if changes.take() || admitted.elapsed() > POLL {
            call.admit_again().await?;
            admitted = Instant::now();
        }
        anyhow::Ok(chunks.try_next().await?.map(|chunk| (chunk, (call, chunks, changes, admitted))))
    });
    Ok((status, fixed, measured, position, Body::from_stream(body)).into_response())
}
