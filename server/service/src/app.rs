//! What every command works with: the catalogue, the store and a scratch folder.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::fs::Mode;
use tokio::sync::watch;

use crate::access::OWNER;
use crate::db::{Db, SCHEMA_VERSION, SQLITE_FILE, now_ms, sql};
use crate::refusal::disk_full;
use crate::scratch::Scratch;
use crate::settings::Location;
use crate::store::Store;

/// How soon a change that another process made is noticed.
pub const POLL: Duration = Duration::from_millis(500);

pub struct App {
    pub db: Db,
    pub store: Store,
    pub scratch: Scratch,
    pub keep_free_bytes: u64,
    changes: watch::Sender<()>,
}

impl App {
    /// Opens the catalogue, or starts one.
    pub async fn open(location: &Location) -> Result<Self> {
        let app = Self::connect(location).await?;
        app.db.migrate(SCHEMA_VERSION).await?;
        let owner = "INSERT INTO members (id, name, folded_name, created_ms) VALUES ($1, 'Owner', 'owner', $2)
            ON CONFLICT DO NOTHING";
        sql!(owner, OWNER, now_ms()).run(&app.db).await?;
        Ok(app)
    }

    /// For commands that would be of no use on a new catalogue, where a mistyped folder should not start one.
    pub async fn open_existing(location: &Location) -> Result<Self> {
        let exists = location.database.is_some() || location.data.join(SQLITE_FILE).exists();
        ensure!(exists, "no server keeps its data in {}; name that folder with --data", location.data.display());
        Self::open(location).await
    }

    /// Leaves the schema as it is.
    pub async fn connect(location: &Location) -> Result<Self> {
        // Whatever we or our children write from here on is closed to the machine's other users.
        rustix::process::umask(Mode::RWXG | Mode::RWXO);
        let data = std::fs::create_dir_all(&location.data)
            .and_then(|()| location.data.canonicalize())
            .with_context(|| format!("cannot make the folder {}", location.data.display()))?;
        Ok(Self {
            db: Db::connect(&data, location.database.as_deref()).await?,
            store: Store::open(&data, location.store.as_deref()).await?,
            scratch: Scratch::new(&data)?,
            keep_free_bytes: location.keep_free_mb.saturating_mul(1_000_000),
            changes: watch::Sender::new(()),
        })
    }

    /// Makes this process's open streams and running jobs look at the catalogue now.
    pub fn announce_change(&self) {
        self.changes.send_replace(());
    }

    pub fn changes(&self) -> Changes {
        Changes(self.changes.subscribe())
    }

    /// Fails unless the store can take this much more.
    pub fn ensure_room(&self, bytes: u64) -> Result<()> {
        let here = matches!(self.store, Store::Folder(_));
        ensure!(!here || self.scratch.free_bytes()? >= bytes.saturating_add(self.keep_free_bytes), disk_full());
        Ok(())
    }

    /// Deletes the folders that [`crate::trash::discard`] has listed.
    pub async fn empty_trash(&self) -> Result<()> {
        for (folder,) in sql!("SELECT folder FROM trash").all::<(String,)>(&self.db).await? {
            self.store.delete_folder(&folder).await?;
            sql!("DELETE FROM trash WHERE folder = $1", folder).run(&self.db).await?;
        }
        Ok(())
    }
}

pub struct Changes(watch::Receiver<()>);

impl Changes {
    /// Waits until the catalogue may have changed.
    pub async fn next(&mut self) {
        let _ = tokio::time::timeout(POLL, self.0.changed()).await;
    }

    /// Whether this process has changed it since the last call.
    pub fn take(&mut self) -> bool {
        self.0.borrow_and_update().has_changed()
    }
}
