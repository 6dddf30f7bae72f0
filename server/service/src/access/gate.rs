//! Who gets through to a route. Every route names its gate, and no handler runs before it is passed.

use anyhow::{Result, ensure};
use shared::api::{Grant, Id, Right};
use shared::finding::OfServer;

use super::Caller;
use super::keys::Kind;
use crate::db::{Db, sql};
use crate::refusal::{missing, refuse, unauthorised};

#[derive(Clone, Copy, PartialEq)]
pub enum Gate {
    Anyone,
    AnyKey,
    /// A member, or a share link to anything.
    Viewer,
    /// Whoever has this right to the episode `{id}`.
    Episode(Right),
    /// A member, or an upload link.
    Sender,
    Invited,
    Member,
    /// A member, and not by a token: one that leaks must not be able to make others.
    Account,
    Owner,
}

impl Gate {
    pub async fn admit(self, db: &Db, caller: &Caller, id: &str) -> Result<()> {
        ensure!(self == Self::Anyone || !caller.keys.is_empty(), unauthorised());
        let holds = |wanted: fn(&Grant) -> bool| caller.links().any(|(_, grant)| wanted(grant));
        let in_person = caller.signed_in().filter(|(_, key)| key.kind != Kind::Token);
        let admitted = match self {
            Self::Anyone | Self::AnyKey => true,
            Self::Invited => holds(|grant| matches!(grant, Grant::Invitation { .. })),
            Self::Account => in_person.is_some(),
            Self::Owner => in_person.is_some_and(|(member, _)| member.owner),
            _ if caller.is_member() => true,
            Self::Member | Self::Episode(Right::Edit) => false,
            Self::Viewer => holds(|grant| matches!(grant, Grant::Episode { .. } | Grant::Collection { .. })),
            Self::Sender => caller.upload_links().next().is_some(),
            Self::Episode(needed) => {
                let episode = sql!("SELECT collection_id FROM episodes WHERE id = $1", id).first::<(Id,)>(db).await?;
                let right = episode.and_then(|(collection,)| caller.right_to(id, &collection));
                right.ok_or_else(|| missing("episode"))? >= needed
            }
        };
        ensure!(admitted, refuse(OfServer::OnlyFor { who: self.who() }));
        Ok(())
    }

    pub fn who(self) -> &'static str {
        match self {
            Self::Anyone => "anyone",
            Self::AnyKey => "anyone with a session, token or link",
            Self::Viewer => "members and share links",
            Self::Episode(Right::View) => "members, and links that share the episode",
            Self::Episode(Right::Comment) => "members, and links that allow comments on the episode",
            Self::Sender => "members and upload links",
            Self::Invited => "someone who has opened an invitation",
            Self::Member | Self::Episode(Right::Edit) => "members",
            Self::Account => "a member who is signed in, and not for tokens",
            Self::Owner => "the owner when signed in, and not for tokens",
        }
    }
}
