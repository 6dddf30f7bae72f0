//! The store as a folder on this machine.

use std::fs::File;
use std::io::{self, ErrorKind, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytes::Bytes;
use futures::stream::{BoxStream, StreamExt, TryStreamExt};
use tokio::io::{AsyncReadExt, AsyncSeekExt};
use tokio::task::spawn_blocking;
use tokio_util::io::ReaderStream;

use super::Sharing;

/// Each read is a trip to another thread.
const READ_BYTES: usize = 256 << 10;

pub struct Folder {
    pub root: PathBuf,
}

impl Folder {
    pub async fn size(&self, key: &str) -> Result<Option<u64>> {
        let found = unless_missing(tokio::fs::metadata(self.root.join(key)).await)?;
        Ok(found.filter(|metadata| metadata.is_file()).map(|metadata| metadata.len()))
    }

    pub async fn read(&self, key: &str, range: Range<u64>) -> Result<BoxStream<'static, Result<Bytes>>> {
        let mut file = tokio::fs::File::open(self.root.join(key)).await?;
        file.seek(SeekFrom::Start(range.start)).await?;
        Ok(ReaderStream::with_capacity(file.take(range.end - range.start), READ_BYTES).err_into().boxed())
    }

    pub async fn write_part(&self, key: &str, offset: u64, bytes: Bytes) -> Result<()> {
        let path = self.root.join(key);
        let write = move || {
            make_parent(&path)?;
            let file = File::options().write(true).create(true).truncate(false).open(&path)?;
            file.write_all_at(&bytes, offset)?;
            if offset == 0 { sync(&path) } else { file.sync_data() }
        };
        Ok(spawn_blocking(write).await??)
    }

    pub async fn fetch_parts(&self, key: &str, to: &Path, sharing: Sharing) -> Result<()> {
        self.fetch(key, to, sharing).await
    }

    pub async fn put(&self, key: &str, from: &Path, sharing: Sharing) -> Result<()> {
        let to = self.root.join(key);
        copy(from, &to, sharing).await?;
        Ok(spawn_blocking(move || sync(&to)).await??)
    }

    pub async fn fetch(&self, key: &str, to: &Path, sharing: Sharing) -> Result<()> {
        copy(&self.root.join(key), to, sharing).await
    }

    pub async fn files(&self, folder: &str) -> Result<Vec<String>> {
        files_under(&self.root.join(folder)).await
    }

    pub async fn folders(&self, folder: &str) -> Result<Vec<String>> {
        let mut names = Vec::new();
        if let Some(mut entries) = unless_missing(tokio::fs::read_dir(self.root.join(folder)).await)? {
            while let Some(entry) = entries.next_entry().await? {
                names.push(entry.file_name().to_string_lossy().into());
            }
        }
        Ok(names)
    }

    pub async fn delete(&self, folder: &str) -> Result<()> {
        loop {
            match unless_missing(tokio::fs::remove_dir_all(self.root.join(folder)).await) {
                // A job that has yet to notice added a file meanwhile.
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => continue,
                removed => return Ok(removed.map(drop)?),
            }
        }
    }
}

/// The paths of the files in a folder and in its folders, in order.
pub async fn files_under(folder: &Path) -> Result<Vec<String>> {
    let folder = folder.to_owned();
    let list = move || {
        let mut names = Vec::new();
        for entry in walkdir::WalkDir::new(&folder).follow_links(true).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(&folder)?.to_str();
                names.push(name.with_context(|| format!("{} is not UTF-8; rename it", entry.path().display()))?.into());
            }
        }
        Ok(names)
    };
    spawn_blocking(list).await?
}

async fn copy(from: &Path, to: &Path, sharing: Sharing) -> Result<()> {
    let (from, to) = (from.to_owned(), to.to_owned());
    let copy = move || {
        make_parent(&to)?;
        // Copying onto a link to the same file would empty it.
        unless_missing(std::fs::remove_file(&to))?;
        // Not every file system has hard links.
        if sharing == Sharing::Copy || std::fs::hard_link(&from, &to).is_err() {
            std::fs::copy(&from, &to).with_context(|| format!("cannot copy {}", from.display()))?;
        }
        Ok(())
    };
    spawn_blocking(copy).await?
}

/// Makes a file or folder, and its name, outlast a loss of power.
pub fn sync(path: &Path) -> io::Result<()> {
    path.ancestors().take(2).try_for_each(|path| File::open(path)?.sync_all())
}

fn make_parent(path: &Path) -> io::Result<()> {
    let Some(parent) = path.parent().filter(|parent| !parent.exists()) else { return Ok(()) };
    make_parent(parent)?;
    std::fs::create_dir_all(parent)?;
    sync(parent)
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}
