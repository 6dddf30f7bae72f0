//! What holds for every request and answer: the checks of host and origin, and the headers that restrain a browser.

use std::sync::Arc;

use anyhow::{Result, ensure};
use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::middleware::Next;
use axum::response::Response;
use shared::api;
use shared::finding::OfServer;

use super::table::failure;
use crate::call::{Address, Server};
use crate::intake::tus;
use crate::refusal::refuse;

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob: data:; media-src 'self' blob:; \
         object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-robots-tag", "noindex"),
    ("cache-control", "no-store"),
];

pub async fn guard(State(server): State<Arc<Server>>, mut request: Request, next: Next) -> Response {
    tus::override_method(&mut request);
    let mut response = match check(&server.address, &request) {
        Ok(()) => next.run(request).await,
        Err(error) => failure(error),
    };
    let only_https = server.address.is_https().then_some(("strict-transport-security", "max-age=31536000"));
    for (name, value) in HEADERS.into_iter().chain(only_https) {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn check(address: &Address, request: &Request) -> Result<()> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header("host").unwrap_or_default();
    // Probes and scrapers use whatever name their network gives us.
    let any_name = [api::HEALTH.pattern, api::METRICS.pattern].contains(&request.uri().path());
    ensure!(any_name || address.answers_to(host), refuse(OfServer::UnknownHost { host }));
    // SameSite keeps the cookie from other sites, but not from another port or subdomain of this one.
    let own = header("origin").is_none_or(|origin| origin == address.origin() || origin == format!("http://{host}"));
    ensure!(own || request.method().is_safe(), refuse(OfServer::ForeignOrigin));
    Ok(())
}
