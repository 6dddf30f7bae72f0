//! Where uploads, episodes and exports are kept: a folder or an S3 bucket. A key is a path with `/`.

mod bucket;
mod folder;
pub mod keys;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytes::Bytes;
pub use folder::{files_under, sync};
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};

use self::bucket::Bucket;
use self::folder::Folder;

/// Enough to hide the wait for each small file.
const FILES_AT_ONCE: usize = 8;

/// Whatever a method has written is durable when it returns.
pub enum Store {
    Folder(Folder),
    Bucket(Bucket),
}

/// Whether a file that moves in or out of a folder's store may stay one file on disk, as a hard link.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// The other name is in our scratch folder.
    Link,
    /// The other name is the user's.
    Copy,
}

macro_rules! either {
    ($store:expr, $method:ident($($argument:expr),*)) => {
        match $store {
            Store::Folder(folder) => Box::pin(folder.$method($($argument),*)).await,
            Store::Bucket(bucket) => Box::pin(bucket.$method($($argument),*)).await,
        }
    };
}

impl Store {
    pub async fn open(data: &Path, s3_url: Option<&str>) -> Result<Self> {
        Ok(match s3_url {
            Some(url) => Self::Bucket(Bucket::open(url).await?),
            None => Self::Folder(Folder { root: data.join("files") }),
        })
    }

    /// Where `key` is on this machine, if it is.
    pub fn local(&self, key: &str) -> Option<PathBuf> {
        match self {
            Self::Folder(folder) => Some(folder.root.join(key)),
            Self::Bucket(_) => None,
        }
    }

    pub async fn size(&self, key: &str) -> Result<Option<u64>> {
        either!(self, size(key))
    }

    pub async fn read(&self, key: &str, range: Range<u64>) -> Result<BoxStream<'static, Result<Bytes>>> {
        if range.is_empty() {
            return Ok(stream::empty().boxed());
        }
        either!(self, read(key, range))
    }

    /// Writes part of a file that arrives bit by bit. Only [`Self::fetch_parts`] can read it.
    pub async fn write_part(&self, key: &str, offset: u64, bytes: Bytes) -> Result<()> {
        either!(self, write_part(key, offset, bytes))
    }

    pub async fn fetch_parts(&self, key: &str, to: &Path, sharing: Sharing) -> Result<()> {
        either!(self, fetch_parts(key, to, sharing))
    }

    /// Stores a whole file for [`Self::fetch_parts`].
    pub async fn put_parts(&self, key: &str, from: &Path, sharing: Sharing) -> Result<()> {
        match self {
            Self::Folder(_) => self.put(key, from, sharing).await,
            Self::Bucket(_) => self.put(&bucket::part_key(key, 0, 0), from, sharing).await,
        }
    }

    pub async fn put(&self, key: &str, from: &Path, sharing: Sharing) -> Result<()> {
        either!(self, put(key, from, sharing))
    }

    pub async fn put_folder(&self, folder: &str, from: &Path, sharing: Sharing) -> Result<()> {
        let put = |name: String| async move { self.put(&format!("{folder}/{name}"), &from.join(name), sharing).await };
        each_at_once(files_under(from).await?, put).await
    }

    pub async fn fetch_folder(&self, folder: &str, to: &Path, sharing: Sharing) -> Result<()> {
        let fetch = |name: String| async move {
            let key = format!("{folder}/{name}");
            let to = to.join(name);
            either!(self, fetch(&key, &to, sharing))
        };
        each_at_once(either!(self, files(folder))?, fetch).await
    }

    /// The names of the folders in a folder.
    pub async fn folders(&self, folder: &str) -> Result<Vec<String>> {
        either!(self, folders(folder))
    }

    pub async fn has_folder(&self, folder: &str) -> Result<bool> {
        let (parent, name) = folder.rsplit_once('/').unwrap_or(("", folder));
        Ok(self.folders(parent).await?.iter().any(|each| each == name))
    }

    pub async fn delete_folder(&self, folder: &str) -> Result<()> {
        either!(self, delete(folder))
    }
}

pub async fn each_at_once<T, F: Future<Output = Result<()>>>(items: Vec<T>, work: impl FnMut(T) -> F) -> Result<()> {
    stream::iter(items).map(work).buffer_unordered(FILES_AT_ONCE).try_collect().await
}
