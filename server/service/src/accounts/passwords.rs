//! Passwords: Argon2id, and a limit on guesses.

use anyhow::{Result, anyhow, ensure};
use argon2::password_hash::phc::PasswordHash;
use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use shared::api::{Id, SHORTEST_PASSWORD};
use shared::finding::OfServer;
use tokio::sync::Semaphore;

use crate::access::{MemberRow, keys};
use crate::call::Call;
use crate::db::{milliseconds, now_ms, sql};
use crate::refusal::refuse;
use crate::settings::limits;

/// Each takes 19 MB and a core.
static AT_ONCE: Semaphore = Semaphore::const_new(2);

pub async fn hash_new(password: &str) -> Result<String> {
    ensure!(
        password.chars().count() >= SHORTEST_PASSWORD,
        refuse(OfServer::ShortPassword { min_characters: SHORTEST_PASSWORD })
    );
    let password = password.to_owned();
    in_turn(move || Ok(Argon2::default().hash_password(password.as_bytes())?.to_string())).await
}

/// The member who has this name and password.
pub async fn verify(call: &Call, name: &str, password: &str) -> Result<Id> {
    let name = name.to_lowercase();
    // Hashed, since people type their password into the wrong box.
    let by_name = keys::hash(&name);
    let by_address = call.client_address();
    let at_ms = now_ms();
    count_attempt(call, &by_address, at_ms, limits::WRONG_PASSWORDS_FROM_AN_ADDRESS).await?;
    count_attempt(call, &by_name, at_ms, limits::WRONG_PASSWORDS_FOR_A_NAME).await?;
    let member: Option<MemberRow> = sql!("SELECT * FROM members WHERE folded_name = $1", name).first(call.db()).await?;
    let stored = member.as_ref().and_then(|row| row.password_hash.clone());
    let password = password.to_owned();
    let right = in_turn(move || match stored {
        Some(stored) => {
            Ok(Argon2::default().verify_password(password.as_bytes(), &PasswordHash::new(&stored)?).is_ok())
        }
        // The same work, so that the time taken does not tell who is a member.
        None => Argon2::default().hash_password(password.as_bytes()).map(|_| false),
    });
    let Some(member) = right.await?.then_some(member).flatten() else {
        return Err(refuse(OfServer::WrongPassword));
    };
    let pardon = "DELETE FROM sign_in_attempts WHERE counted_against = $1 OR (counted_against = $2 AND at_ms = $3)";
    sql!(pardon, by_name, by_address, at_ms).run(call.db()).await?;
    Ok(member.id)
}

/// An attempt counts before it is judged, so that many at once gain nothing.
async fn count_attempt(call: &Call, against: &str, at_ms: i64, max_attempts: i64) -> Result<()> {
    let count = "INSERT INTO sign_in_attempts (counted_against, at_ms) SELECT $1, $2
        WHERE (SELECT COUNT(*) FROM sign_in_attempts WHERE counted_against = $1 AND at_ms > $3) < $4 RETURNING at_ms";
    let since_ms = at_ms - milliseconds(limits::SIGN_IN_WINDOW);
    let counted = sql!(count, against, at_ms, since_ms, max_attempts).any(call.db()).await?;
    ensure!(counted, refuse(OfServer::TooManyAttempts { wait_minutes: limits::SIGN_IN_WINDOW.as_secs() / 60 }));
    Ok(())
}

async fn in_turn<T: Send + 'static>(
    work: impl FnOnce() -> argon2::password_hash::Result<T> + Send + 'static,
) -> Result<T> {
    let turn = AT_ONCE.acquire().await?;
    let done = tokio::task::spawn_blocking(move || (work(), turn).0).await?;
    done.map_err(|error| anyhow!("cannot hash a password: {error}"))
}
