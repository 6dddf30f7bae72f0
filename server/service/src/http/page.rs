//! The page's shell and its files, which hold nothing of anyone's and so are public.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::response::{IntoResponse, Response};
use shared::finding::OfServer;

use super::table::failure;
use crate::call::Server;
use crate::refusal::{missing, refuse};

const SHELL: &str = "index.html";

pub async fn serve(State(server): State<Arc<Server>>, request: Request) -> Response {
    let page = server.assets.page;
    let path = request.uri().path().trim_start_matches('/');
    // The page routes every other address by itself.
    let name = if path.contains('.') { path } else { SHELL };
    if path.starts_with("api/") || !request.method().is_safe() {
        return failure(missing("route"));
    }
    let Some(plain) = page.get_file(name) else {
        return failure(if name == SHELL { refuse(OfServer::NoPage) } else { missing("file") });
    };
    let accepted = request.headers().get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let packed = page.get_file(format!("{name}.gz")).filter(|_| accepted.contains("gzip"));
    let kind = mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream");
    let caching = match name.rsplit('.').next() {
        // These have a hash in their names.
        Some("js" | "css" | "wasm") => "public, max-age=31536000, immutable",
        // Icons are wanted most when the connection has just been lost.
        Some("svg") => "public, max-age=3600",
        _ => "no-cache",
    };
    let headers = [(CONTENT_TYPE, kind), (CACHE_CONTROL, caching), (VARY, "accept-encoding")];
    (headers, packed.map(|_| [(CONTENT_ENCODING, "gzip")]), packed.unwrap_or(plain).contents()).into_response()
}
