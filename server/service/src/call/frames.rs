//! Full-size pictures and depth that were asked for, kept on this machine for a while.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use shared::api::Id;
use tempfile::TempDir;
use tokio::sync::OnceCell;

use crate::app::App;
use crate::db::{Db, sql};

const KEPT_UNUSED: Duration = Duration::from_secs(1800);
/// Of one episode: a few hundred megabytes.
const KEPT_PICTURES: usize = 500;

/// The ids of an episode and its revision.
type Key = (Id, Id);

/// Each with the time of its last use.
#[derive(Default)]
pub struct Frames(Mutex<HashMap<Key, (Arc<Cached>, Instant)>>);

pub struct Cached {
    pub folder: TempDir,
    pub recording: OnceCell<PathBuf>,
    /// The oldest first.
    pictures: Mutex<VecDeque<PathBuf>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Frames {
    pub fn of(&self, app: &App, key: Key) -> Result<Arc<Cached>> {
        let mut all = locked(&self.0);
        let cached = match all.get(&key) {
            Some((cached, _)) => cached.clone(),
            None => Arc::new(Cached {
                folder: app.scratch.folder()?,
                recording: OnceCell::new(),
                pictures: Mutex::default(),
            }),
        };
        all.insert(key, (cached.clone(), Instant::now()));
        Ok(cached)
    }

    /// Lets go of what is unused, and of what was deleted or replaced.
    pub async fn forget_stale(&self, db: &Db) -> Result<()> {
        let held: Vec<_> = locked(&self.0).iter().map(|(key, (_, used))| (key.clone(), *used)).collect();
        for (key, used) in held {
            let live = sql!("SELECT id FROM episodes WHERE id = $1 AND revision = $2", &key.0, &key.1).any(db).await?;
            if !live || used.elapsed() > KEPT_UNUSED {
                let _forgotten = locked(&self.0).remove(&key);
            }
        }
        Ok(())
    }
}

impl Cached {
    pub fn keep(&self, made: PathBuf, path: PathBuf) -> Result<()> {
        std::fs::rename(made, &path)?;
        let mut pictures = locked(&self.pictures);
        if !pictures.contains(&path) {
            pictures.push_back(path);
        }
        let surplus = pictures.len().saturating_sub(KEPT_PICTURES);
        Ok(pictures.drain(..surplus).try_for_each(std::fs::remove_file)?)
    }
}
