//! Full-size pictures and depth, made on request by a child process and kept on this machine for a while.

use std::collections::{HashMap, VecDeque};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use shared::api::{DepthQuery, Id};
use shared::finding::Finding;
use tempfile::TempDir;
use tokio::sync::{OnceCell, Semaphore};

use super::episodes;
use super::files::Revision;
use crate::app::App;
use crate::child::{INPUT, arguments};
use crate::db::{Db, sql};
use crate::http::Call;
use crate::refusal::missing;
use crate::store::Sharing;

const KEPT_UNUSED: Duration = Duration::from_secs(1800);
/// Of one episode: a few hundred megabytes.
const KEPT_PICTURES: usize = 500;
/// However many reviewers pause at once, the page must stay quick.
static DECODERS: Semaphore = Semaphore::const_new(3);

/// The ids of an episode and its revision.
type Key = (Id, Id);

/// Each with the time of its last use.
#[derive(Default)]
pub struct Frames(Mutex<HashMap<Key, (Arc<Cached>, Instant)>>);

struct Cached {
    folder: TempDir,
    recording: OnceCell<PathBuf>,
    /// The oldest first.
    pictures: Mutex<VecDeque<PathBuf>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Frames {
    fn of(&self, app: &App, key: Key) -> Result<Arc<Cached>> {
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

pub async fn picture(call: Call, (): ()) -> Result<Response> {
    let camera: u8 = call.parameter("camera")?;
    let command = arguments!["frame", "--camera", camera.to_string()];
    answer(call, command, &format!("camera-{camera}.jpg"), "image/jpeg").await
}

pub async fn depth(call: Call, DepthQuery { width }: DepthQuery) -> Result<Response> {
    // The command brings a width down to the camera's own.
    let width = width.unwrap_or(u16::MAX).to_string();
    answer(call, arguments!["depth", "--width", width], &format!("depth-{width}.png"), "image/png").await
}

async fn answer(call: Call, command: Vec<OsString>, name: &str, kind: &'static str) -> Result<Response> {
    let (frame, revision): (usize, _) = (call.parameter("frame")?, Revision::asked_for(&call).await?);
    ensure!(revision.frame_count.is_some_and(|count| frame < count), missing("frame"));
    let key = (call.id().to_owned(), revision.name);
    let cached = call.server.frames.of(call.app(), key.clone())?;
    let path = cached.folder.path().join(format!("{frame}-{name}"));
    if !path.exists() {
        // In a task of its own, since a download from S3 is worth finishing after the reviewer has moved on.
        let recording = tokio::spawn(cached.clone().recording(call.server.app.clone(), key)).await??;
        let _turn = DECODERS.acquire().await?;
        if !path.exists() {
            let work = call.app().scratch.folder()?;
            let out = work.path().join(name);
            let arguments = [command, arguments![recording, "--frame", frame.to_string(), "--out", out]].concat();
            let made = call.server.launcher.run(call.app(), work.path(), arguments).await;
            made.map_err(|mut error| {
                // A guest may read this, and has no business knowing where the server keeps things.
                if let Some(Finding { message, .. }) = error.downcast_mut() {
                    *message = message.replace(&*recording.to_string_lossy(), "the recording");
                }
                error
            })?;
            cached.keep(out, path.clone())?;
        }
    }
    Ok(([(CONTENT_TYPE, kind), (CACHE_CONTROL, revision.caching)], tokio::fs::read(path).await?).into_response())
}

impl Cached {
    async fn recording(self: Arc<Self>, app: Arc<App>, (id, revision): Key) -> Result<PathBuf> {
        let fetch = || async {
            let source = episodes::source(&app, &id, &revision).await?;
            if let Some(here) = app.store.local(&source) {
                return Ok(here);
            }
            let to = self.folder.path().join(INPUT);
            app.store.fetch_folder(&source, &to, Sharing::Link).await.map(|()| to)
        };
        self.recording.get_or_try_init(fetch).await.cloned()
    }

    fn keep(&self, made: PathBuf, path: PathBuf) -> Result<()> {
        std::fs::rename(made, &path)?;
        let mut pictures = locked(&self.pictures);
        if !pictures.contains(&path) {
            pictures.push_back(path);
        }
        let surplus = pictures.len().saturating_sub(KEPT_PICTURES);
        Ok(pictures.drain(..surplus).try_for_each(std::fs::remove_file)?)
    }
}
