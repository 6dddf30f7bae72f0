//! Commands for whoever can read the server's data. Each works while the server runs.

mod backup;
mod import;

use anyhow::{Context, Result};
pub use backup::{back_up, restore};
pub use import::Importer;
use shared::api::NewToken;

use crate::access::OWNER;
use crate::accounts::{links, members};
use crate::app::App;
use crate::db::sql;
use crate::settings::Location;

pub async fn sign_in_link(location: &Location) -> Result<String> {
    let app = App::open_existing(location).await?;
    let origin = sql!("SELECT value FROM settings WHERE name = 'origin'").first(&app.db).await?;
    let (origin,): (String,) =
        origin.context("no server has run on this data yet; `megovista serve` prints the first link")?;
    links::sign_in_link(&app.db, &origin).await
}

/// A new API token of the owner's.
pub async fn token(location: &Location, label: String) -> Result<String> {
    let app = App::open_existing(location).await?;
    Ok(members::make_token(&app.db, OWNER, &NewToken { label, lifetime_s: None }).await?.key)
}
