//! What the keys of a request come to.

use anyhow::{Context, Result};
use shared::api::{Grant, Id, Member, Right};

use super::MemberRow;
use super::keys::{Kind, hash};
use crate::db::{Db, Json, Word, now_ms, sql};
use crate::refusal::unauthorised;

/// Only keys that are valid now, in the order in which they were presented.
#[derive(Clone, Default)]
pub struct Caller {
    pub keys: Vec<Key>,
}

#[derive(Clone)]
pub struct Key {
    pub id: Id,
    pub secret: String,
    pub kind: Kind,
    pub power: Power,
}

#[derive(Clone)]
pub enum Power {
    Member(Member),
    Link(Grant),
}

#[derive(sqlx::FromRow)]
struct KeyRow {
    key_id: Id,
    hash: String,
    kind: Word<Kind>,
    grant_json: Option<Json<Grant>>,
    #[sqlx(flatten)]
    member: MemberRow,
}

impl Caller {
    pub async fn holding(db: &Db, secrets: &[&str]) -> Result<Self> {
        if secrets.is_empty() {
            return Ok(Self::default());
        }
        let hashes: Vec<String> = secrets.iter().map(|secret| hash(secret)).collect();
        let mut query = sql!("", now_ms());
        let text = format!(
            "SELECT k.id AS key_id, hash, kind, grant_json, m.* FROM access_keys k JOIN members m ON m.id = member_id
            WHERE hash IN ({}) AND (expires_ms IS NULL OR expires_ms > $1)",
            query.place_all(&hashes)
        );
        let rows: Vec<KeyRow> = query.reading(text).all(db).await?;
        let mut keys = Vec::new();
        for (secret, hash) in secrets.iter().zip(hashes) {
            let Some(row) = rows.iter().find(|row| row.hash == hash) else { continue };
            let power = match row.kind.0 {
                Kind::Link => Power::Link(row.grant_json.as_ref().context("a link has no grant")?.0.clone()),
                _ => Power::Member((&row.member).into()),
            };
            keys.push(Key { id: row.key_id.clone(), secret: (*secret).into(), kind: row.kind.0, power });
        }
        Ok(Self { keys })
    }

    /// The same caller, less any key that has since lapsed.
    pub async fn afresh(&self, db: &Db) -> Result<Self> {
        Self::holding(db, &self.keys.iter().map(|key| key.secret.as_str()).collect::<Vec<_>>()).await
    }

    /// The member, and the key that shows it.
    pub fn signed_in(&self) -> Option<(&Member, &Key)> {
        self.keys.iter().find_map(|key| match &key.power {
            Power::Member(member) => Some((member, key)),
            Power::Link(_) => None,
        })
    }

    pub fn is_member(&self) -> bool {
        self.signed_in().is_some()
    }

    pub fn member(&self) -> Result<&Member> {
        Ok(self.signed_in().ok_or_else(unauthorised)?.0)
    }

    pub fn links(&self) -> impl Iterator<Item = (&Id, &Grant)> {
        self.keys.iter().filter_map(|key| match &key.power {
            Power::Link(grant) => Some((&key.id, grant)),
            Power::Member(_) => None,
        })
    }

    pub fn upload_links(&self) -> impl Iterator<Item = (&Id, &Grant)> {
        self.links().filter(|(_, grant)| matches!(grant, Grant::Upload { .. }))
    }

    pub fn right_to(&self, episode_id: &str, collection_id: &str) -> Option<Right> {
        let by_links = self.links().filter_map(|(_, grant)| match grant {
            Grant::Episode { episode, comment } if episode == episode_id => Some(*comment),
            Grant::Collection { collection, comment } if collection == collection_id => Some(*comment),
            _ => None,
        });
        let by_links = by_links.max().map(|comment| if comment { Right::Comment } else { Right::View });
        if self.is_member() { Some(Right::Edit) } else { by_links }
    }

    /// Whether the caller may see and continue what this link or member sent.
    pub fn answers_for(&self, sender_id: &str) -> bool {
        self.is_member() || self.upload_links().any(|(id, _)| id == sender_id)
    }
}
