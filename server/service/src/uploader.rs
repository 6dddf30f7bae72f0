//! The client behind `megovista upload`.

use std::io::{Read, SeekFrom};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::{RequestBuilder, Response, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use shared::api::{self, Endpoint, Id, KEY_FRAGMENT, NewFile, NewSubmission, Submission, Upload, tus};
use shared::finding::Finding;
use tokio::io::{AsyncReadExt, AsyncSeekExt};

/// Of one request.
const CHUNK_BYTES: u64 = 16 << 20;
/// How long the server may stay out of reach, once it has answered at all.
const PATIENCE: Duration = Duration::from_secs(600);
const PAUSE: Duration = Duration::from_secs(1);

pub struct Uploader {
    http: reqwest::Client,
    origin: String,
    key: String,
}

/// A recording on this machine.
pub struct LocalRecording {
    name: String,
    files: Vec<(PathBuf, NewFile)>,
}

impl LocalRecording {
    /// Sorts files and folders into recordings, as the upload page does.
    pub async fn find(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut on_disk = Vec::new();
        let mut dropped = Vec::new();
        for path in paths {
            let whole = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
            let top = whole.file_name().unwrap_or_default().to_string_lossy();
            // What was asked for by name is no litter, even if it is hidden.
            let top = top.trim_start_matches('.');
            // Two folders of one name must not become one.
            let taken = |name: &str| dropped.iter().any(|path: &String| path.split('/').next() == Some(name));
            let top = if whole.is_dir() && taken(top) { format!("{top} ({})", dropped.len()) } else { top.into() };
            for inner in crate::store::files_under(&whole).await? {
                on_disk.push(if inner.is_empty() { whole.clone() } else { whole.join(&inner) });
                dropped.push(if inner.is_empty() { top.clone() } else { format!("{top}/{inner}") });
            }
        }
        let describe = |(index, path): (usize, String)| {
            let on_disk: &PathBuf = &on_disk[index];
            let mut start = Vec::new();
            let file = std::fs::File::open(on_disk).with_context(|| format!("cannot read {}", on_disk.display()))?;
            let size = file.metadata()?.len();
            file.take(api::MARKED_BYTES).read_to_end(&mut start)?;
            Ok((on_disk.clone(), NewFile::new(path, size, &start)))
        };
        let recording = |found: api::Found| {
            Ok(Self { name: found.name, files: found.files.into_iter().map(describe).collect::<Result<_>>()? })
        };
        api::find_recordings(&dropped).into_iter().map(recording).collect()
    }

    pub fn title(&self) -> &str {
        if self.name.is_empty() { api::UNNAMED } else { &self.name }
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|(_, file)| file.size).sum()
    }
}

impl Uploader {
    /// `to` is an upload link, or the server's address if there is a token.
    pub async fn connect(to: &str, token: Option<String>) -> Result<Self> {
        let (address, key) =
            to.split_once(KEY_FRAGMENT).map_or((to, token), |(address, key)| (address, Some(key.into())));
        let key = key.context("give the whole upload link, in quotes, or an API token in MEGOVISTA_TOKEN")?;
        let origin =
            url::Url::parse(address).context("--to takes a link that starts with http")?.origin().ascii_serialization();
        let http =
            reqwest::Client::builder().connect_timeout(Duration::from_secs(20)).timeout(Duration::from_secs(900));
        let uploader = Self { http: http.build()?, origin, key };
        let reached = answer(uploader.request(&api::TUS_OPTIONS, &[])?).await;
        reached.with_context(|| format!("cannot upload to {}", uploader.origin))?;
        Ok(uploader)
    }

    fn request<In, Out>(&self, endpoint: &Endpoint<In, Out>, values: &[&str]) -> Result<RequestBuilder> {
        let request =
            self.http.request(endpoint.method.name().parse()?, format!("{}{}", self.origin, endpoint.path(values)));
        Ok(request.bearer_auth(&self.key).header(tus::RESUMABLE, tus::VERSION))
    }

    async fn call<In: Serialize, Out: DeserializeOwned>(
        &self,
        endpoint: Endpoint<In, Out>,
        values: &[&str],
        input: &In,
    ) -> Result<Out> {
        let once = async || {
            let request = self.request(&endpoint, values)?;
            Ok(answer(if endpoint.method == api::Method::Get { request } else { request.json(input) })
                .await?
                .json()
                .await?)
        };
        patiently(once).await
    }

    /// Puts the ids of a collection and a rig in the place of their names.
    pub async fn resolve_names(&self, new: &mut NewSubmission) -> Result<()> {
        if let Some(name) = &new.collection {
            let found = self.call(api::COLLECTIONS, &[], &()).await?.into_iter().find(|each| each.name == *name);
            new.collection = Some(found.with_context(|| format!("the server has no collection called {name}"))?.id);
        }
        if let Some(name) = &new.rig {
            let found = self.call(api::RIGS, &[], &()).await?.into_iter().find(|each| each.name == *name);
            new.rig = Some(found.with_context(|| format!("the server has no rig called {name}"))?.id);
        }
        Ok(())
    }

    /// Goes on from wherever an earlier try stopped. `on_stored` hears of each further byte that the server holds.
    pub async fn send(
        &self,
        recording: &LocalRecording,
        about: &NewSubmission,
        on_stored: &impl Fn(u64),
    ) -> Result<Id> {
        let files = recording.files.iter().map(|(_, file)| file.clone()).collect();
        let opened = self
            .call(api::SUBMIT, &[], &NewSubmission { name: recording.name.clone(), files, ..about.clone() })
            .await?;
        let send = async |((path, file), Upload { id, mut offset }): (&(PathBuf, NewFile), Upload)| {
            on_stored(offset);
            while offset < file.size {
                let reached = patiently(async || self.send_chunk(path, &id, offset, file.size).await).await?;
                on_stored(reached.saturating_sub(std::mem::replace(&mut offset, reached)));
            }
            Ok(())
        };
        crate::store::each_at_once(recording.files.iter().zip(opened.uploads).collect(), send).await?;
        Ok(opened.id)
    }

    /// Gives the server's offset afterwards.
    async fn send_chunk(&self, path: &PathBuf, id: &str, offset: u64, size: u64) -> Result<u64> {
        let mut file = tokio::fs::File::open(path).await?;
        let mut chunk = vec![0; usize::try_from(CHUNK_BYTES.min(size - offset))?];
        file.seek(SeekFrom::Start(offset)).await?;
        file.read_exact(&mut chunk).await.with_context(|| format!("{} changed during the upload", path.display()))?;
        let request = self
            .request(&api::TUS_APPEND, &[id])?
            .header(tus::OFFSET, offset)
            .header("content-type", tus::CONTENT_TYPE);
        let sent = match answer(request.body(chunk)).await {
            Ok(sent) => sent,
            // Part of the chunk may have been stored, now or in an earlier try.
            Err(error) => {
                let asked = answer(self.request(&api::TUS_OFFSET, &[id])?).await.ok();
                asked.filter(|asked| offset_in(asked).is_ok_and(|stored| stored != offset)).ok_or(error)?
            }
        };
        offset_in(&sent)
    }

    pub async fn status(&self, id: &str) -> Result<Submission> {
        self.call(api::SUBMISSION, &[id], &()).await
    }

    /// Asks until `enough` is true of the submission.
    pub async fn wait(&self, id: &str, mut enough: impl FnMut(&Submission) -> bool) -> Result<Submission> {
        loop {
            let submission = self.status(id).await?;
            if submission.status.is_final() || enough(&submission) {
                return Ok(submission);
            }
            tokio::time::sleep(crate::app::POLL).await;
        }
    }
}

fn offset_in(response: &Response) -> Result<u64> {
    Ok(response.headers().get(tus::OFFSET).context("the server gave no offset")?.to_str()?.parse()?)
}

/// A refusal is a [`Finding`]. What may pass by itself is a [`reqwest::Error`].
async fn answer(request: RequestBuilder) -> Result<Response> {
    let response = request.send().await?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    if status.is_server_error() && status != StatusCode::INSUFFICIENT_STORAGE || status == StatusCode::REQUEST_TIMEOUT {
        response.error_for_status_ref()?;
    }
    match response.json::<Finding>().await {
        Ok(finding) => bail!(finding),
        Err(_) => bail!("the server, or a proxy in front of it, answered {status}"),
    }
}

async fn patiently<T>(mut once: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    let start = std::time::Instant::now();
    loop {
        match once().await {
            Err(error) if error.is::<reqwest::Error>() && start.elapsed() < PATIENCE => tokio::time::sleep(PAUSE).await,
            other => return other,
        }
    }
}
