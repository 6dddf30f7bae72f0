//! A file or folder that is made beside its place and renamed into it, so that nobody sees half of it.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use shared::finding::{Finding, OfEpisodes, Writing};

/// Dropping it removes whatever was not committed. What a killed process leaves is removed by the next
/// `Aside` for the same place.
pub struct Aside {
    target: PathBuf,
    /// `.NAME.partial`, beside the target.
    holder: PathBuf,
    path: PathBuf,
    _lock: File,
}

impl Aside {
    /// Makes the folders that lead to `target`.
    pub fn new(target: &Path) -> Result<Self, Finding> {
        // Through a link, it is the link's target that is replaced.
        let target = target.canonicalize().or_else(|_| std::path::absolute(target)).writing(target)?;
        let name = target.file_name().ok_or("it has no name").writing(&target)?;
        let holder = target.with_file_name(OsString::from_iter([".".as_ref(), name, ".partial".as_ref()]));
        let lock = fs::create_dir_all(&holder).and_then(|()| File::open(&holder)).writing(&target)?;
        // Some network file systems lock no folders; only a lock that another holds is a reason to stop.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(OfEpisodes::BeingWritten { path: &target }.into());
        }
        let new = holder.join("new");
        let _ = fs::remove_dir_all(&new);
        fs::create_dir(&new).writing(&target)?;
        Ok(Self { path: new.join(name), target, holder, _lock: lock })
    }

    /// Writes a whole file in one step.
    pub fn write(target: &Path, bytes: &[u8]) -> Result<(), Finding> {
        let aside = Self::new(target)?;
        fs::write(aside.path(), bytes).writing(target)?;
        aside.commit()
    }

    /// Where to make the file or folder. It is absolute, and ends in the target's name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Syncs what was made and puts it in the place of a file or an empty folder, or where there is nothing.
    pub fn commit(self) -> Result<(), Finding> {
        self.put(|| fs::rename(&self.path, &self.target))
    }

    /// As [`Self::commit`], but in the place of a folder with files in it. Those of its entries that the
    /// new folder lacks and that `keep` accepts by name move over; the rest are deleted.
    pub fn replace_folder(self, keep: impl Fn(&str) -> bool) -> Result<(), Finding> {
        self.put(|| {
            for entry in fs::read_dir(self.swap()?)? {
                let entry = entry?;
                let place = self.target.join(entry.file_name());
                if keep(&entry.file_name().to_string_lossy()) && !place.exists() {
                    fs::rename(entry.path(), place)?;
                }
            }
            Ok(())
        })
    }

    fn put(&self, rename: impl FnOnce() -> io::Result<()>) -> Result<(), Finding> {
        let sync_parent = || self.target.parent().map_or(Ok(()), |parent| File::open(parent)?.sync_all());
        sync_tree(&self.path).and_then(|()| rename()).and_then(|()| sync_parent()).writing(&self.target)
    }

    /// Gives the place of the old folder.
    fn swap(&self) -> io::Result<PathBuf> {
        if renameat_with(CWD, &self.path, CWD, &self.target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(self.path.clone());
        }
        // Network file systems cannot exchange two names in one step.
        let old = self.holder.join("old");
        let _ = fs::remove_dir_all(&old);
        fs::rename(&self.target, &old)?;
        fs::rename(&self.path, &self.target).inspect_err(|_| drop(fs::rename(&old, &self.target)))?;
        Ok(old)
    }
}

impl Drop for Aside {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.holder);
    }
}

fn sync_tree(path: &Path) -> io::Result<()> {
    let kind = path.symlink_metadata()?.file_type();
    if kind.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| sync_tree(&entry?.path()))?;
    }
    if kind.is_symlink() { Ok(()) } else { File::open(path)?.sync_all() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(folder: &Path) -> Vec<OsString> {
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name()).collect()
    }

    #[test]
    fn the_old_file_stays_until_the_new_one_is_committed_and_nothing_else_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("depth.png");
        Aside::write(&target, b"old").unwrap();
        let abandoned = Aside::new(&target).unwrap();
        fs::write(abandoned.path(), "half").unwrap();
        assert_eq!(Aside::new(&target).err().unwrap().code.as_str(), "being-written");
        drop(abandoned);
        assert_eq!((fs::read(&target).unwrap(), names(folder.path())), (b"old".into(), vec!["depth.png".into()]));
        Aside::write(&target, b"new").unwrap();
        assert_eq!((fs::read(&target).unwrap(), names(folder.path())), (b"new".into(), vec!["depth.png".into()]));
    }

    #[test]
    fn what_a_killed_run_left_is_not_published() {
        let folder = tempfile::tempdir().unwrap();
        crate::write_file(&folder.path().join(".set.partial/new/set/stale"), b"").unwrap();
        let aside = Aside::new(&folder.path().join("set")).unwrap();
        crate::write_file(&aside.path().join("fresh"), b"").unwrap();
        aside.commit().unwrap();
        assert_eq!(
            (names(folder.path()), names(&folder.path().join("set"))),
            (vec!["set".into()], vec!["fresh".into()])
        );
    }

    #[test]
    fn committing_never_replaces_a_folder_with_files_in_it() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("photos");
        crate::write_file(&target.join("cat.jpg"), b"cat").unwrap();
        let aside = Aside::new(&target).unwrap();
        fs::create_dir(aside.path()).unwrap();
        assert_eq!(aside.commit().unwrap_err().code.as_str(), "cannot-write");
        assert_eq!(names(&target), ["cat.jpg"]);
    }
}
