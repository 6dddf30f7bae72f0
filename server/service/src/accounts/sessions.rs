//! Signing in and out. A browser's one cookie holds its session's key and those of the links that it has opened.

use anyhow::{Result, ensure};
use axum::Json;
use axum::http::HeaderName;
use axum::http::header::SET_COOKIE;
use axum::response::{IntoResponse, Response};
use shared::api::{AccountChange, Grant, HeldLink, NameAndPassword, PresentedKey, Session};
use shared::finding::OfServer;

use super::{links, members, passwords};
use crate::access::Caller;
use crate::access::keys::{Kind, NewKey};
use crate::call::Call;
use crate::db::{new_id, sql};
use crate::refusal::{refuse, unauthorised};
use crate::settings::limits;
use crate::text;

pub async fn current(call: Call, (): ()) -> Result<Session> {
    describe(&call, &call.caller).await
}

async fn describe(call: &Call, caller: &Caller) -> Result<Session> {
    let mut held = Vec::new();
    for (id, _) in caller.links() {
        let link = links::by_id(call.db(), id).await?;
        held.push(HeldLink { id: link.id, grant: link.grant, subject: link.subject, rig: link.rig });
    }
    Ok(Session { member: caller.member().ok().cloned(), links: held })
}

pub async fn present_key(call: Call, presented: PresentedKey) -> Result<Response> {
    let presented = Caller::holding(call.db(), &[presented.key.trim()]).await?;
    match presented.keys.first() {
        Some(key) if key.kind == Kind::Link => hand_over(&call, &key.secret, false).await,
        Some(key) if key.kind == Kind::SignIn => start(&call, Kind::LinkSession, &presented.member()?.id).await,
        _ => Err(refuse(OfServer::DeadLink)),
    }
}

pub async fn sign_in(call: Call, given: NameAndPassword) -> Result<Response> {
    let id = passwords::verify(&call, &text::line(&given.name, "name")?, &given.password).await?;
    start(&call, Kind::PasswordSession, &id).await
}

pub async fn sign_out(call: Call, (): ()) -> Result<Response> {
    end_session(&call).await?;
    let forget = (HeaderName::from_static("clear-site-data"), "\"cache\"".into());
    Ok(([(SET_COOKIE, call.address().cookie(&[])), forget], Json(())).into_response())
}

/// Spends an invitation.
pub async fn join(call: Call, given: NameAndPassword) -> Result<Response> {
    let invitation = call.caller.links().find_map(|(id, grant)| match grant {
        Grant::Invitation { member } => Some((id, member)),
        _ => None,
    });
    let (invitation_id, existing) = invitation.ok_or_else(unauthorised)?;
    let name = text::name(&given.name, "name")?;
    let password_hash = passwords::hash_new(&given.password).await?;
    let id = existing.clone().unwrap_or_else(new_id);
    let mut tx = call.db().begin().await?;
    let spent = sql!("DELETE FROM access_keys WHERE id = $1 RETURNING id", invitation_id).any(&mut tx).await?;
    ensure!(spent, unauthorised());
    members::save(&mut tx, &id, &name, Some(password_hash), "").await?;
    tx.commit().await?;
    start(&call, Kind::PasswordSession, &id).await
}

pub async fn change_account(call: Call, change: AccountChange) -> Result<Session> {
    let (member, key) = call.caller.signed_in().ok_or_else(unauthorised)?;
    let name = text::name(&change.name, "name")?;
    let mut password_hash = None;
    if let Some(password) = &change.new_password {
        if key.kind == Kind::PasswordSession {
            passwords::verify(&call, &member.name, &change.old_password.unwrap_or_default()).await?;
        }
        password_hash = Some(passwords::hash_new(password).await?);
    }
    let mut tx = call.db().begin().await?;
    members::save(&mut tx, &member.id, &name, password_hash, &key.id).await?;
    tx.commit().await?;
    describe(&call, &call.caller.afresh(call.db()).await?).await
}

async fn start(call: &Call, kind: Kind, member_id: &str) -> Result<Response> {
    end_session(call).await?;
    let key = NewKey::of(kind, member_id, Some(limits::SESSION)).make(call.db()).await?;
    hand_over(call, &key.secret, true).await
}

async fn end_session(call: &Call) -> Result<()> {
    for key in call.caller.keys.iter().filter(|key| matches!(key.kind, Kind::LinkSession | Kind::PasswordSession)) {
        sql!("DELETE FROM access_keys WHERE id = $1", &key.id).run(call.db()).await?;
    }
    Ok(())
}

/// Adds a key to the cookie. A member's comes first and then the latest link, so that the oldest link is what drops out.
async fn hand_over(call: &Call, secret: &str, is_session: bool) -> Result<Response> {
    let held = |links: bool| {
        let keys = call.caller.keys.iter().filter(move |key| (key.kind == Kind::Link) == links && key.secret != secret);
        keys.map(|key| key.secret.as_str())
    };
    let secrets: Vec<&str> = held(false).filter(|_| !is_session).chain([secret]).chain(held(true)).collect();
    let session = describe(call, &Caller::holding(call.db(), &secrets).await?).await?;
    Ok(([(SET_COOKIE, call.address().cookie(&secrets))], Json(session)).into_response())
}
