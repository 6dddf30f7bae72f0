//! Errors that are the caller's to read. Any other error is a fault of ours, and only the log has its cause.

use std::io::ErrorKind;

use axum::http::StatusCode;
use shared::finding::Finding;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{finding}")]
pub struct Refusal {
    pub status: StatusCode,
    pub finding: Finding,
}

impl Refusal {
    /// What a caller may be told of `error`, unless it is a fault of ours.
    pub fn within(error: &anyhow::Error) -> Option<Self> {
        if let Some(finding) = error.downcast_ref::<Finding>() {
            return Some(Self { status: StatusCode::UNPROCESSABLE_ENTITY, finding: finding.clone() });
        }
        if error.chain().any(is_full_disk) {
            return disk_full().downcast().ok();
        }
        error.downcast_ref().cloned()
    }
}

fn is_full_disk(cause: &(dyn std::error::Error + 'static)) -> bool {
    /// SQLite's and PostgreSQL's.
    const CODES: [&str; 2] = ["13", "53100"];
    let from_database = cause.downcast_ref::<sqlx::Error>().and_then(|error| error.as_database_error()?.code());
    let from_files = cause.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
    from_database.is_some_and(|code| CODES.contains(&&*code))
        || matches!(from_files, Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}

pub fn refuse(status: StatusCode, code: &str, message: impl Into<String>, advice: &str) -> anyhow::Error {
    Refusal { status, finding: Finding::error(code, message, advice) }.into()
}

pub fn invalid(message: impl Into<String>, advice: &str) -> anyhow::Error {
    refuse(StatusCode::BAD_REQUEST, "invalid", message, advice)
}

pub fn conflict(code: &str, message: impl Into<String>, advice: &str) -> anyhow::Error {
    refuse(StatusCode::CONFLICT, code, message, advice)
}

pub fn too_large(message: impl Into<String>, advice: &str) -> anyhow::Error {
    refuse(StatusCode::PAYLOAD_TOO_LARGE, "too-large", message, advice)
}

/// Also for what exists but is not the caller's to know of.
pub fn missing(what: &str) -> anyhow::Error {
    let advice = "It may have been deleted, or your link may be for something else.";
    refuse(StatusCode::NOT_FOUND, "not-found", format!("There is no such {what}."), advice)
}

pub fn forbidden(advice: &str) -> anyhow::Error {
    refuse(StatusCode::FORBIDDEN, "forbidden", "You may not do this.", advice)
}

pub fn unauthorised() -> anyhow::Error {
    let message = "You are not signed in, or your link has expired or was revoked.";
    refuse(StatusCode::UNAUTHORIZED, "unauthorised", message, "Sign in, or ask for a new link.")
}

pub fn disk_full() -> anyhow::Error {
    let advice = "Ask whoever runs the server to free some space, then try again. Nothing that was stored is lost.";
    refuse(StatusCode::INSUFFICIENT_STORAGE, "disk-full", "The server's disk is full.", advice)
}
