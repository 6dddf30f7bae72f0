//! Collections.

use anyhow::{Result, ensure};
use shared::api::{Collection, Id, Naming};
use shared::finding::OfServer;

use crate::call::Call;
use crate::db::{Db, new_id, now_ms, sql};
use crate::refusal::{missing, refuse};
use crate::{text, trash};

/// The id and name of the collection that is made when a recording has nowhere else to go.
const FIRST: (&str, &str) = ("recordings", "Recordings");

pub async fn list(call: Call, (): ()) -> Result<Vec<Collection>> {
    default(call.db()).await?;
    let all = "SELECT c.id, c.name, COALESCE(episodes, 0), COALESCE(approved, 0), COALESCE(duration_s, 0.0)
        FROM collections c LEFT JOIN (
            SELECT collection_id, COUNT(*) AS episodes, COUNT(*) FILTER (WHERE decision = 'approved') AS approved,
            SUM(duration_s) AS duration_s FROM episodes GROUP BY collection_id
        ) AS totals ON collection_id = c.id ORDER BY c.created_ms";
    let collection =
        |(id, name, episodes, approved, duration_s)| Collection { id, name, episodes, approved, duration_s };
    Ok(sql!(all).all(call.db()).await?.into_iter().map(collection).collect())
}

/// The oldest.
pub async fn default(db: &Db) -> Result<Id> {
    match sql!("SELECT id FROM collections ORDER BY created_ms LIMIT 1").first(db).await? {
        Some((oldest,)) => Ok(oldest),
        None => Ok(add(db, FIRST.0, FIRST.1).await?.id),
    }
}

/// The collection of this name, which is made if there is none.
pub async fn named(db: &Db, name: &str) -> Result<Id> {
    let name = text::name(name, "name")?;
    match sql!("SELECT id FROM collections WHERE name = $1", &name).first(db).await? {
        Some((found,)) => Ok(found),
        None => Ok(add(db, &new_id(), &name).await?.id),
    }
}

async fn add(db: &Db, id: &str, name: &str) -> Result<Collection> {
    let insert = "INSERT INTO collections (id, name, created_ms) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    sql!(insert, id, name, now_ms()).run(db).await?;
    Ok(Collection { id: id.into(), name: name.into(), episodes: 0, approved: 0, duration_s: 0.0 })
}

pub async fn create(call: Call, naming: Naming) -> Result<Collection> {
    add(call.db(), &new_id(), &free_name(&call, &naming).await?).await
}

pub async fn rename(call: Call, naming: Naming) -> Result<()> {
    let name = free_name(&call, &naming).await?;
    let rename = sql!("UPDATE collections SET name = $2 WHERE id = $1 RETURNING id", call.id(), name);
    rename.first(call.db()).await?.ok_or_else(|| missing("collection"))
}

async fn free_name(call: &Call, naming: &Naming) -> Result<String> {
    let name = text::name(&naming.name, "name")?;
    let taken =
        sql!("SELECT id FROM collections WHERE name = $1 AND id <> $2", &name, call.id()).any(call.db()).await?;
    ensure!(!taken, refuse(OfServer::CollectionNameTaken { name: &name }));
    Ok(name)
}

/// Uploads to it that never became episodes go with it.
pub async fn delete(call: Call, (): ()) -> Result<()> {
    let id = call.id();
    let mut tx = call.db().begin().await?;
    tx.lock::<()>("collections", id).await?.ok_or_else(|| missing("collection"))?;
    let held = "SELECT id FROM episodes WHERE collection_id = $1
        UNION ALL SELECT id FROM submissions WHERE collection_id = $1 AND state = 'checking' LIMIT 1";
    ensure!(!sql!(held, id).any(&mut tx).await?, refuse(OfServer::NotEmpty));
    let unaccepted = sql!("SELECT id FROM submissions WHERE collection_id = $1 AND episode_id IS NULL", id);
    for (submission,) in unaccepted.all::<(Id,)>(&mut tx).await? {
        trash::remove_submission(&mut tx, &submission).await?;
    }
    sql!("DELETE FROM collections WHERE id = $1", id).run(&mut tx).await?;
    tx.commit().await?;
    call.app().empty_trash().await
}
