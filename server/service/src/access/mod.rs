//! Who may do what. Every session, token and link is a random key, of which only the hash is kept.

mod caller;
mod gate;
pub mod keys;

pub use caller::Caller;
pub use gate::Gate;
use shared::api::{Id, Member};

/// The id of the member who runs the server.
pub const OWNER: &str = "owner";

#[derive(sqlx::FromRow)]
pub struct MemberRow {
    pub id: Id,
    name: String,
    pub password_hash: Option<String>,
    created_ms: i64,
}

impl From<&MemberRow> for Member {
    fn from(MemberRow { id, name, password_hash, created_ms }: &MemberRow) -> Self {
        let has_password = password_hash.is_some();
        Self { id: id.clone(), name: name.clone(), owner: id == OWNER, has_password, created_ms: *created_ms }
    }
}
