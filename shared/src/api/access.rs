//! Who is calling: members, links and tokens.

use serde::{Deserialize, Serialize};

use super::Id;

/// What the keys that a caller holds come to. With no valid key, all of it is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Session {
    pub member: Option<Member>,
    /// The links that this browser has opened, the latest first.
    pub links: Vec<HeldLink>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HeldLink {
    pub id: Id,
    pub grant: Grant,
    /// The name of the episode or collection that it opens, or of the member whose password it resets.
    pub subject: String,
    /// The name of the stored rig of an upload link.
    pub rig: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PresentedKey {
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NameAndPassword {
    pub name: String,
    pub password: String,
}

pub const SHORTEST_PASSWORD: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AccountChange {
    pub name: String,
    /// Signs every other browser out.
    pub new_password: Option<String>,
    /// Needed with a new password, except by the owner after a sign-in by link.
    pub old_password: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Member {
    pub id: Id,
    pub name: String,
    pub owner: bool,
    pub has_password: bool,
    pub created_ms: i64,
}

/// What a link lets its holder do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Grant {
    /// See one episode and its comments, and with `comment` add to them.
    Episode { episode: Id, comment: bool },
    /// The same for every episode of a collection.
    Collection { collection: Id, comment: bool },
    /// Send recordings, and see what became of those sent through this link.
    Upload { collection: Id, rig: Option<Id> },
    /// Become a member, once; or, for an existing `member`, choose a new password.
    Invitation { member: Option<Id> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewLink {
    pub grant: Grant,
    /// Who or what it is for.
    #[serde(default)]
    pub label: String,
    /// Without it a link lasts until it is revoked, and an invitation for a week.
    pub lifetime_s: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Link {
    pub id: Id,
    pub grant: Grant,
    /// As in [`HeldLink`].
    pub subject: String,
    pub rig: Option<String>,
    pub label: String,
    pub created_by: String,
    pub created_ms: i64,
    pub expires_ms: Option<i64>,
}

/// The only time that a link's key is shown: the server keeps just its hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CreatedLink {
    pub link: Link,
    /// With the key as its fragment.
    pub url: String,
    /// The address is this computer's own, so the link opens nowhere else.
    pub this_computer_only: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LinkQuery {
    /// Only the links to this episode or collection.
    pub subject: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NewToken {
    pub label: String,
    pub lifetime_s: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Token {
    pub id: Id,
    pub label: String,
    pub created_ms: i64,
    pub expires_ms: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CreatedToken {
    pub token: Token,
    /// Goes in `Authorization: Bearer`. Shown only now.
    pub key: String,
}
