//! Making keys.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shared::api::{Grant, Id};

use crate::db::{Target, json, milliseconds, new_id, now_ms, sql, word};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The key in the link that the server prints.
    SignIn,
    /// A browser that opened that link, and so needs no password to set one.
    LinkSession,
    PasswordSession,
    Token,
    /// Has a grant.
    Link,
}

pub struct NewKey<'a> {
    pub kind: Kind,
    pub member_id: &'a str,
    pub grant: Option<&'a Grant>,
    pub label: &'a str,
    pub lifetime: Option<Duration>,
}

pub struct MadeKey {
    pub id: Id,
    pub secret: String,
}

impl<'a> NewKey<'a> {
    pub fn of(kind: Kind, member_id: &'a str, lifetime: Option<Duration>) -> Self {
        Self { kind, member_id, grant: None, label: "", lifetime }
    }

    pub async fn make(self, target: impl Into<Target<'a>>) -> Result<MadeKey> {
        // 128 bits cannot be guessed, and still make a QR code that scans from across a room.
        let id = new_id();
        let secret = hex::encode(rand::random::<[u8; 16]>());
        let [episode, collection, rig, invitee] = self.grant.map(named_by).unwrap_or_default();
        let expires_ms = self.lifetime.map(|lifetime| now_ms() + milliseconds(lifetime));
        let insert =
            "INSERT INTO access_keys (id, hash, kind, member_id, grant_json, episode_id, collection_id, rig_id,
            invitee_id, label, created_ms, expires_ms) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)";
        let hash = hash(&secret);
        let kind = word(&self.kind);
        let grant = self.grant.map(json);
        let member = self.member_id;
        let label = self.label;
        sql!(insert, &id, hash, kind, member, grant, episode, collection, rig, invitee, label, now_ms(), expires_ms)
            .run(target)
            .await?;
        Ok(MadeKey { id, secret })
    }
}

/// The episode, collection, rig and member that a grant names.
pub fn named_by(grant: &Grant) -> [Option<&Id>; 4] {
    match grant {
        Grant::Episode { episode, .. } => [Some(episode), None, None, None],
        Grant::Collection { collection, .. } => [None, Some(collection), None, None],
        Grant::Upload { collection, rig } => [None, Some(collection), rig.as_ref(), None],
        Grant::Invitation { member } => [None, None, None, member.as_ref()],
    }
}

/// SHA-256, in hex.
pub fn hash(text: &str) -> String {
    hex::encode(ring::digest::digest(&ring::digest::SHA256, text.as_bytes()))
}
