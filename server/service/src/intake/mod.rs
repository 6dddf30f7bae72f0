//! Recordings on their way in: named, uploaded, checked.

mod fingerprint;
pub mod status;
pub mod submissions;
pub mod tus;
pub mod uploads;

pub use fingerprint::fingerprint;
use shared::api::Id;
use shared::check::Check;
use shared::finding::Finding;

use crate::db::{Json, Word};

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Receiving,
    Checking,
    /// The check found it unreadable. Its files are gone.
    Refused,
    /// The check could not run. Its files are kept, and submitting them again only starts the check.
    Stalled,
    /// It is an episode.
    Accepted,
}

#[derive(sqlx::FromRow)]
pub struct SubmissionRow {
    id: Id,
    sender_id: Id,
    pub collection_id: Id,
    pub name: String,
    pub collector: String,
    pub task: String,
    /// A stored rig's, as JSON. Fingerprints hash this very text.
    pub calibration: Option<String>,
    state: Word<State>,
    #[sqlx(try_from = "i64")]
    size: u64,
    #[sqlx(try_from = "i64")]
    stored: u64,
    check_json: Option<Json<Check>>,
    failure: Option<Json<Finding>>,
    episode_id: Option<Id>,
    duplicate: i64,
    created_ms: i64,
}
