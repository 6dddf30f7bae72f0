//! Letting go of things that have files. [`crate::app::App::empty_trash`] deletes those once the change is committed.

use anyhow::Result;

use crate::db::{Tx, sql};
use crate::jobs;
use crate::store::keys;

/// Lists a folder of the store for deletion, in the transaction that lets go of it, so that no crash leaves it behind.
pub async fn discard(tx: &mut Tx, folder: String) -> Result<()> {
    sql!("INSERT INTO trash (folder) VALUES ($1) ON CONFLICT DO NOTHING", folder).run(tx).await
}

pub async fn remove_submission(tx: &mut Tx, id: &str) -> Result<()> {
    sql!("DELETE FROM submissions WHERE id = $1", id).run(&mut *tx).await?;
    discard(tx, keys::submission(id)).await
}

/// Their rows stay, so that a client that missed the last answer still learns that its upload is whole.
pub async fn discard_uploads(tx: &mut Tx, id: &str) -> Result<()> {
    discard(tx, keys::submission(id)).await
}

pub async fn remove_export(tx: &mut Tx, id: &str) -> Result<()> {
    jobs::cancel(tx, id).await?;
    sql!("DELETE FROM exports WHERE id = $1", id).run(&mut *tx).await?;
    discard(tx, keys::export(id)).await
}
