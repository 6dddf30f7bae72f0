//! Share links, upload links and invitations.

use std::time::Duration;

use anyhow::{Result, ensure};
use shared::api::{CreatedLink, Grant, Id, KEY_FRAGMENT, Link, LinkQuery, NewLink, pages};

use crate::access::keys::{Kind, NewKey, named_by};
use crate::access::{Gate, OWNER};
use crate::call::Call;
use crate::db::{Db, Json, now_ms, sql};
use crate::refusal::missing;
use crate::settings::limits;
use crate::text;

const SELECT: &str = "SELECT k.*, COALESCE(e.name, c.name, i.name, '') AS subject, r.name AS rig, m.name AS created_by
    FROM access_keys k JOIN members m ON m.id = k.member_id
    LEFT JOIN episodes e ON e.id = k.episode_id LEFT JOIN collections c ON c.id = k.collection_id
    LEFT JOIN rigs r ON r.id = k.rig_id LEFT JOIN members i ON i.id = k.invitee_id WHERE k.kind = 'link'";

#[derive(sqlx::FromRow)]
struct LinkRow {
    id: Id,
    grant_json: Json<Grant>,
    subject: String,
    rig: Option<String>,
    label: String,
    created_by: String,
    created_ms: i64,
    expires_ms: Option<i64>,
}

fn describe(row: LinkRow) -> Link {
    let LinkRow { id, grant_json: Json(grant), subject, rig, label, created_by, created_ms, expires_ms } = row;
    Link { id, grant, subject, rig, label, created_by, created_ms, expires_ms }
}

pub async fn by_id(db: &Db, id: &str) -> Result<Link> {
    sql!(format!("{SELECT} AND k.id = $1"), id).first(db).await?.map(describe).ok_or_else(|| missing("link"))
}

pub async fn list(call: Call, query: LinkQuery) -> Result<Vec<Link>> {
    let live = format!(
        "{SELECT} AND (k.expires_ms IS NULL OR k.expires_ms > $1)
        AND ($2 = '' OR k.episode_id = $2 OR k.collection_id = $2) ORDER BY k.created_ms DESC"
    );
    Ok(sql!(live, now_ms(), query.subject.unwrap_or_default())
        .all(call.db())
        .await?
        .into_iter()
        .map(describe)
        .collect())
}

pub async fn create(call: Call, new: NewLink) -> Result<CreatedLink> {
    admit_to(&call, &new.grant).await?;
    for (id, what) in named_by(&new.grant).into_iter().zip(["episode", "collection", "rig", "member"]) {
        if let Some(id) = id {
            ensure!(sql!(format!("SELECT id FROM {what}s WHERE id = $1"), id).any(call.db()).await?, missing(what));
        }
    }
    let usual_lifetime = matches!(new.grant, Grant::Invitation { .. }).then_some(limits::INVITATION);
    let lifetime = new.lifetime_s.map(|seconds| Duration::from_secs(seconds.into())).or(usual_lifetime);
    let label = text::line(&new.label, "label")?;
    let member_id = &call.caller.member()?.id;
    let key = NewKey { kind: Kind::Link, member_id, grant: Some(&new.grant), label: &label, lifetime };
    let made = key.make(call.db()).await?;
    let page = match &new.grant {
        Grant::Episode { episode, .. } => pages::episode(episode),
        Grant::Collection { collection, .. } => pages::collection(collection),
        Grant::Upload { .. } => pages::upload_through(&made.id),
        Grant::Invitation { .. } => pages::JOIN.into(),
    };
    Ok(CreatedLink {
        link: by_id(call.db(), &made.id).await?,
        url: format!("{}{page}{KEY_FRAGMENT}{}", call.address().origin(), made.secret),
        this_computer_only: call.address().is_loopback(),
    })
}

pub async fn revoke(call: Call, (): ()) -> Result<()> {
    admit_to(&call, &by_id(call.db(), call.id()).await?.grant).await?;
    sql!("DELETE FROM access_keys WHERE id = $1", call.id()).run(call.db()).await
}

async fn admit_to(call: &Call, grant: &Grant) -> Result<()> {
    let gate = if matches!(grant, Grant::Invitation { .. }) { Gate::Owner } else { Gate::Member };
    gate.admit(call.db(), &call.caller, "").await
}

/// A new link that signs the owner in. Earlier ones stop working.
pub async fn sign_in_link(db: &Db, origin: &str) -> Result<String> {
    let mut tx = db.begin().await?;
    sql!("DELETE FROM access_keys WHERE kind = 'sign_in'").run(&mut tx).await?;
    let made = NewKey::of(Kind::SignIn, OWNER, Some(limits::SIGN_IN_LINK)).make(&mut tx).await?;
    tx.commit().await?;
    Ok(format!("{origin}{}{KEY_FRAGMENT}{}", pages::LIBRARY, made.secret))
}
