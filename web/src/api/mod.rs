//! Calls to the server. Paths and types come from `shared::api`; the session's cookie goes along by itself.

mod events;
mod session;

use std::fmt;

use gloo_net::http::{RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use shared::api::{Endpoint, Method};
use shared::finding::{Finding, OfPage};

pub use events::{Heard, listen};
pub use session::{WithSession, session};

/// Why a call gave no answer, in words for the user.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// The HTTP status, or `None` if the server was not reached.
    pub status: Option<u16>,
    pub finding: Finding,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn unreachable() -> Self {
        Self { status: None, finding: OfPage::Unreachable.finding() }
    }

    /// An answer that this page cannot make sense of.
    pub fn unreadable(cause: impl fmt::Display) -> Self {
        Self { status: Some(200), finding: OfPage::UnreadableAnswer { cause: &cause }.finding() }
    }

    /// The server's own finding; a proxy in front of it sends none.
    pub async fn of(response: Response) -> Self {
        let status = response.status();
        let finding = response.json().await.unwrap_or_else(|_| OfPage::HttpStatus { status }.finding());
        Self { status: Some(status), finding }
    }

    /// Whether the same call may succeed later.
    pub fn is_passing(&self) -> bool {
        self.status.is_none_or(|status| matches!(status, 429 | 502..=504))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.finding.message, self.finding.advice)
    }
}

/// `ids` fill the parameters of the endpoint's path.
pub async fn call<In: Serialize, Out: DeserializeOwned>(
    endpoint: Endpoint<In, Out>,
    ids: &[&str],
    input: &In,
) -> Result<Out> {
    const PLAIN: &str = "API types are plain data";
    let mut path = endpoint.path(ids);
    let json = match endpoint.method {
        Method::Get => {
            let query = serde_urlencoded::to_string(input).expect(PLAIN);
            if !query.is_empty() {
                path = format!("{path}?{query}");
            }
            None
        }
        _ => Some(serde_json::to_string(input).expect(PLAIN)).filter(|json| json != "null"),
    };
    serde_json::from_slice(&fetch(endpoint.method, &path, json).await?).map_err(Error::unreadable)
}

/// An answer that is not JSON.
pub async fn bytes(path: &str) -> Result<Vec<u8>> {
    fetch(Method::Get, path, None).await
}

async fn fetch(method: Method, path: &str, json: Option<String>) -> Result<Vec<u8>> {
    let builder = RequestBuilder::new(path).method(method.name().parse().map_err(Error::unreadable)?);
    let request = match json {
        Some(json) => builder.header("Content-Type", "application/json").body(json),
        None => builder.build(),
    };
    let response = request.map_err(Error::unreadable)?.send().await.map_err(|_| Error::unreachable())?;
    if !response.ok() {
        return Err(Error::of(response).await);
    }
    response.binary().await.map_err(|_| Error::unreachable())
}
