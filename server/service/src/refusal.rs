//! Errors that are the caller's to read. Any other error is a fault of ours, and only the log has its cause.

use std::io::ErrorKind;

use axum::http::StatusCode;
use shared::finding::{Code, Finding, OfServer};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{finding}")]
pub struct Refusal {
    pub status: StatusCode,
    pub finding: Finding,
}

impl Refusal {
    /// What a caller may be told of `error`, unless it is a fault of ours.
    pub fn within(error: &anyhow::Error) -> Option<Self> {
        match error.downcast_ref::<Finding>() {
            // A child words it for whoever typed the command, who may free the disk. Our callers cannot.
            Some(Finding { code: Code::DiskFull, .. }) => Some(OfServer::DiskFull.into()),
            Some(finding) => Some(Self { status: StatusCode::UNPROCESSABLE_ENTITY, finding: finding.clone() }),
            None if error.chain().any(is_full_disk) => Some(OfServer::DiskFull.into()),
            None => error.downcast_ref().cloned(),
        }
    }
}

impl From<OfServer<'_>> for Refusal {
    fn from(found: OfServer) -> Self {
        let finding = found.finding();
        let status = match finding.code {
            Code::Invalid => StatusCode::BAD_REQUEST,
            Code::Unauthorised | Code::DeadLink | Code::WrongPassword => StatusCode::UNAUTHORIZED,
            Code::Forbidden | Code::ForeignOrigin => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::BrokenOff => StatusCode::REQUEST_TIMEOUT,
            Code::TusVersion => StatusCode::PRECONDITION_FAILED,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::TusType => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Code::UnknownHost => StatusCode::MISDIRECTED_REQUEST,
            Code::TooManyAttempts => StatusCode::TOO_MANY_REQUESTS,
            Code::ServerFault => StatusCode::INTERNAL_SERVER_ERROR,
            Code::NoPage => StatusCode::NOT_IMPLEMENTED,
            Code::DiskFull => StatusCode::INSUFFICIENT_STORAGE,
            // The request is sound, but not as things stand.
            _ => StatusCode::CONFLICT,
        };
        Self { status, finding }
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

pub fn refuse(found: OfServer) -> anyhow::Error {
    Refusal::from(found).into()
}

/// Also for what exists but is not the caller's to know of.
pub fn missing(what: &str) -> anyhow::Error {
    refuse(OfServer::NotFound { what })
}

pub fn unauthorised() -> anyhow::Error {
    refuse(OfServer::Unauthorised)
}

pub fn disk_full() -> anyhow::Error {
    refuse(OfServer::DiskFull)
}

#[cfg(test)]
mod tests {
    use shared::finding::Writing;

    use super::*;

    #[test]
    fn a_childs_full_disk_is_the_servers_and_its_other_findings_stay_its_own() {
        let told = |kind: ErrorKind| {
            let found = Err::<(), _>(std::io::Error::from(kind)).writing("out".as_ref()).unwrap_err();
            Refusal::within(&found.into()).unwrap().finding
        };
        assert_eq!(told(ErrorKind::StorageFull), OfServer::DiskFull.finding());
        assert_eq!(told(ErrorKind::PermissionDenied).code, Code::CannotWrite);
    }
}
