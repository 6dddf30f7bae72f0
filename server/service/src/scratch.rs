//! This process's own temporary folder. A lock on it tells other processes on the machine that we are alive.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::db::new_id;

pub struct Scratch {
    /// Also names this process's workers.
    pub name: String,
    folder: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn new(data: &Path) -> Result<Self> {
        let name = new_id();
        let all = data.join("scratch");
        std::fs::create_dir_all(&all)?;
        // Or another process could take the new folder for a dead one's before it is locked.
        let _turn = locked(&all)?;
        let folder = all.join(&name);
        std::fs::create_dir(&folder)?;
        Ok(Self { name, _lock: locked(&folder)?, folder })
    }

    /// A folder that goes when it is dropped.
    pub fn folder(&self) -> Result<TempDir> {
        Ok(tempfile::Builder::new().prefix("work-").tempdir_in(&self.folder)?)
    }

    /// Removes what processes that died here left behind, and gives their names.
    pub fn clear_up_after_the_dead(&self) -> Result<Vec<String>> {
        let all = self.folder.with_file_name("");
        let _turn = locked(&all)?;
        let mut dead = Vec::new();
        for entry in std::fs::read_dir(all)? {
            let entry = entry?;
            if File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok()) {
                std::fs::remove_dir_all(entry.path())?;
                dead.push(entry.file_name().to_string_lossy().into());
            }
        }
        Ok(dead)
    }

    pub fn free_bytes(&self) -> Result<u64> {
        let disk = rustix::fs::statvfs(&self.folder)?;
        Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // What stays is removed at the next start.
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}

fn locked(folder: &Path) -> std::io::Result<File> {
    let folder = File::open(folder)?;
    folder.lock()?;
    Ok(folder)
}
