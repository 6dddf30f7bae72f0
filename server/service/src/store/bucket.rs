//! The store as an S3 bucket.

use std::io::SeekFrom;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use futures::stream::{BoxStream, StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::buffered::BufWriter;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, GetOptions, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::fs::File;
use tokio::io::{AsyncSeekExt, AsyncWriteExt, BufReader};

use super::Sharing;

/// S3 takes 10,000 parts, so this allows a file of 320 GiB.
const PART_BYTES: usize = 32 << 20;

pub struct Bucket(Arc<dyn ObjectStore>);

/// An object cannot grow, so each part of an upload is one. With its length in its name, a part that an
/// interrupted request stores late cannot replace a longer one.
pub fn part_key(key: &str, offset: u64, length: usize) -> String {
    format!("{key}/{offset:020}-{length}")
}

impl Bucket {
    pub async fn open(url: &str) -> Result<Self> {
        let address = url.strip_prefix("s3://").context("--store takes a URL such as s3://BUCKET/PREFIX")?;
        let (name, prefix) = address.split_once('/').unwrap_or((address, ""));
        let builder = AmazonS3Builder::from_env().with_bucket_name(name);
        // Without keys the client would go looking for some on the network.
        let keyed = builder.get_config_value(&AmazonS3ConfigKey::AccessKeyId).is_some();
        ensure!(keyed, "--store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment");
        let builder = builder
            // The usual 30 s are for a whole transfer, which a large video outlasts.
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "6h")
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::ReadTimeout), "2min")
            .with_retry(RetryConfig { retry_timeout: Duration::from_secs(20), ..Default::default() });
        let bucket = Self(Arc::new(PrefixStore::new(builder.build()?, Path::parse(prefix)?)));
        bucket.folders("").await.with_context(|| format!("cannot list {url}"))?;
        Ok(bucket)
    }

    pub async fn size(&self, key: &str) -> Result<Option<u64>> {
        match self.0.head(&Path::parse(key)?).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => Ok(Some(found?.size)),
        }
    }

    pub async fn read(&self, key: &str, range: Range<u64>) -> Result<BoxStream<'static, Result<Bytes>>> {
        let options = GetOptions { range: Some(range.into()), ..Default::default() };
        Ok(self.0.get_opts(&Path::parse(key)?, options).await?.into_stream().err_into().boxed())
    }

    pub async fn write_part(&self, key: &str, offset: u64, bytes: Bytes) -> Result<()> {
        self.0.put(&Path::parse(part_key(key, offset, bytes.len()))?, bytes.into()).await?;
        Ok(())
    }

    pub async fn fetch_parts(&self, key: &str, to: &std::path::Path, _: Sharing) -> Result<()> {
        let mut file = create(to).await?;
        for part in self.files(key).await? {
            let (offset, _) = part.split_once('-').context("a part of an upload has a strange name")?;
            file.seek(SeekFrom::Start(offset.parse()?)).await?;
            self.download(&format!("{key}/{part}"), &mut file).await?;
        }
        Ok(())
    }

    pub async fn put(&self, key: &str, from: &std::path::Path, _: Sharing) -> Result<()> {
        let mut file = BufReader::with_capacity(1 << 20, File::open(from).await?);
        let mut object =
            BufWriter::with_capacity(self.0.clone(), Path::parse(key)?, PART_BYTES).with_max_concurrency(2);
        if let Err(error) = tokio::io::copy_buf(&mut file, &mut object).await {
            object.abort().await?;
            return Err(error.into());
        }
        Ok(object.shutdown().await?)
    }

    pub async fn fetch(&self, key: &str, to: &std::path::Path, _: Sharing) -> Result<()> {
        self.download(key, &mut create(to).await?).await
    }

    async fn download(&self, key: &str, file: &mut File) -> Result<()> {
        let mut chunks = self.0.get(&Path::parse(key)?).await?.into_stream();
        while let Some(chunk) = chunks.try_next().await? {
            file.write_all(&chunk).await?;
        }
        Ok(file.flush().await?)
    }

    pub async fn files(&self, folder: &str) -> Result<Vec<String>> {
        let inside = folder.len() + 1;
        let objects = self.0.list(Some(&Path::parse(folder)?));
        Ok(objects.map_ok(|object| object.location.as_ref()[inside..].to_owned()).try_collect().await?)
    }

    pub async fn folders(&self, folder: &str) -> Result<Vec<String>> {
        let listed = self.0.list_with_delimiter(Some(&Path::parse(folder)?)).await?;
        Ok(listed.common_prefixes.iter().filter_map(Path::filename).map(String::from).collect())
    }

    pub async fn delete(&self, folder: &str) -> Result<()> {
        let objects = self.0.list(Some(&Path::parse(folder)?)).map_ok(|object| object.location).boxed();
        Ok(self.0.delete_stream(objects).map_ok(drop).try_collect().await?)
    }
}

async fn create(path: &std::path::Path) -> Result<File> {
    tokio::fs::create_dir_all(path.parent().context("a file has no folder")?).await?;
    Ok(File::create(path).await?)
}
