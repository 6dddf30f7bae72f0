//! Members and their API tokens.

use std::time::Duration;

use anyhow::{Result, ensure};
use shared::api::{CreatedToken, Id, Member, NewToken, Token};
use shared::finding::OfServer;

use crate::access::keys::{Kind, NewKey};
use crate::access::{MemberRow, OWNER};
use crate::call::Call;
use crate::db::{Db, Tx, now_ms, sql};
use crate::refusal::{missing, refuse};
use crate::text;

/// Adds or changes a member. A new password ends every session of theirs but `kept_session`.
pub async fn save(tx: &mut Tx, id: &str, name: &str, password_hash: Option<String>, kept_session: &str) -> Result<()> {
    let folded = name.to_lowercase();
    let taken = sql!("SELECT id FROM members WHERE folded_name = $1 AND id <> $2", &folded, id).any(&mut *tx).await?;
    ensure!(!taken, refuse(OfServer::MemberNameTaken { name }));
    if password_hash.is_some() {
        let end = "DELETE FROM access_keys WHERE member_id = $1 AND id <> $2 AND kind IN ('link_session', 'password_session')";
        sql!(end, id, kept_session).run(&mut *tx).await?;
    }
    let save = "INSERT INTO members (id, name, folded_name, password_hash, created_ms) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (id) DO UPDATE SET name = $2, folded_name = $3, password_hash = COALESCE($4, members.password_hash)";
    sql!(save, id, name, folded, password_hash, now_ms()).run(tx).await
}

pub async fn list(call: Call, (): ()) -> Result<Vec<Member>> {
    let rows: Vec<MemberRow> = sql!("SELECT * FROM members ORDER BY created_ms").all(call.db()).await?;
    Ok(rows.iter().map(Member::from).collect())
}

/// Their sessions, tokens and links go with them.
pub async fn remove(call: Call, (): ()) -> Result<()> {
    ensure!(call.id() != OWNER, refuse(OfServer::Owner));
    let removed = sql!("DELETE FROM members WHERE id = $1 RETURNING id", call.id()).first(call.db()).await?;
    removed.ok_or_else(|| missing("member"))
}

fn token((id, label, created_ms, expires_ms): (Id, String, i64, Option<i64>)) -> Token {
    Token { id, label, created_ms, expires_ms }
}

pub async fn tokens(call: Call, (): ()) -> Result<Vec<Token>> {
    let own = "SELECT id, label, created_ms, expires_ms FROM access_keys WHERE kind = 'token' AND member_id = $1
        AND (expires_ms IS NULL OR expires_ms > $2) ORDER BY created_ms DESC";
    Ok(sql!(own, &call.caller.member()?.id, now_ms()).all(call.db()).await?.into_iter().map(token).collect())
}

pub async fn create_token(call: Call, new: NewToken) -> Result<CreatedToken> {
    make_token(call.db(), &call.caller.member()?.id, &new).await
}

pub async fn make_token(db: &Db, member_id: &str, new: &NewToken) -> Result<CreatedToken> {
    let label = text::name(&new.label, "label")?;
    let lifetime = new.lifetime_s.map(|s| Duration::from_secs(s.into()));
    let made = NewKey { label: &label, ..NewKey::of(Kind::Token, member_id, lifetime) }.make(db).await?;
    let row = sql!("SELECT id, label, created_ms, expires_ms FROM access_keys WHERE id = $1", made.id).one(db).await?;
    Ok(CreatedToken { token: token(row), key: made.secret })
}

pub async fn revoke_token(call: Call, (): ()) -> Result<()> {
    let revoke = "DELETE FROM access_keys WHERE id = $1 AND kind = 'token' AND member_id = $2 RETURNING id";
    let revoked = sql!(revoke, call.id(), &call.caller.member()?.id).first(call.db()).await?;
    revoked.ok_or_else(|| missing("token"))
}
