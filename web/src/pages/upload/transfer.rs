//! One recording on its way to the server, by tus. It waits out a lost connection, however long.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::channel::oneshot;
use futures::future::{AbortHandle, Either, select};
use futures::{StreamExt, TryStreamExt};
use gloo_events::EventListener;
use gloo_timers::future::TimeoutFuture;
use js_sys::Date;
use leptos::prelude::*;
use leptos::reactive::send_wrapper_ext::SendOption;
use shared::api::{Id, MARKED_BYTES, NewFile, NewSubmission, SUBMISSION, SUBMIT, TUS_APPEND, Upload, tus};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, File, ProgressEvent, XmlHttpRequest};

use super::recording::Recording;
use crate::api::{self, call};
use crate::pages::parts::files::{part, read};

/// Of one request. Less would be slower, and more would be refused by more proxies.
const CHUNK_BYTES: u64 = 16 << 20;
/// For recordings that are thousands of small images.
const FILES_AT_ONCE: usize = 3;
const PAUSE_MS: u32 = 1500;
/// A connection that has carried nothing for this long is dead, whatever the browser thinks.
const SILENCE_MS: f64 = 45_000.0;

#[derive(Clone, PartialEq)]
pub enum Phase {
    Waiting,
    Sending,
    /// It goes on by itself.
    Offline,
    Stopped(api::Error),
}

#[derive(Clone)]
pub struct Transfer {
    pub key: usize,
    pub title: String,
    pub size: u64,
    pub phase: ArcRwSignal<Phase>,
    pub sent: ArcRwSignal<u64>,
    /// When this stretch of sending began, and how much had been sent by then.
    pub since: ArcRwSignal<(f64, u64)>,
    pub submission: ArcRwSignal<Option<Id>>,
    job: Arc<(SendOption<Recording>, NewSubmission)>,
    pub running: ArcStoredValue<Option<AbortHandle>>,
}

impl Transfer {
    pub fn new(recording: Recording, about: NewSubmission) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        Self {
            key: MADE.fetch_add(1, Ordering::Relaxed),
            title: recording.title(),
            size: recording.size(),
            phase: ArcRwSignal::new(Phase::Waiting),
            sent: ArcRwSignal::default(),
            since: ArcRwSignal::default(),
            submission: ArcRwSignal::default(),
            job: Arc::new((SendOption::new_local(Some(recording)), about)),
            running: ArcStoredValue::new(None),
        }
    }

    pub fn is_moving(&self) -> bool {
        !matches!(*self.phase.read_untracked(), Phase::Stopped(_))
    }

    pub async fn send(&self) -> api::Result<()> {
        let (recording, about) = &*self.job;
        let Some(recording) = recording.as_ref() else { return Ok(()) };
        self.phase.set(Phase::Sending);
        let mut files = Vec::new();
        for picked in &recording.files {
            files.push(NewFile::new(
                picked.path.clone(),
                picked.file.size() as u64,
                &read(&picked.file, 0..MARKED_BYTES).await?,
            ));
        }
        let new = NewSubmission { name: recording.name.clone(), files, ..about.clone() };
        let opened = self.patiently(async || call(SUBMIT, &[], &new).await).await?;
        self.submission.set(Some(opened.id));
        self.sent.set(opened.uploads.iter().map(|upload| upload.offset).sum());
        self.since.set((Date::now(), self.sent.get_untracked()));
        let each =
            recording.files.iter().zip(opened.uploads).map(|(picked, upload)| self.send_file(&picked.file, upload));
        futures::stream::iter(each).buffer_unordered(FILES_AT_ONCE).try_collect().await
    }

    async fn send_file(&self, file: &File, Upload { id, mut offset }: Upload) -> api::Result<()> {
        let path = TUS_APPEND.path(&[&id]);
        let counted = Rc::new(Cell::new(offset));
        let sent = self.sent.clone();
        let count = move |reached: u64| sent.update(|sent| *sent = *sent + reached - counted.replace(reached));
        while offset < file.size() as u64 {
            let chunk = part(file, offset..offset + CHUNK_BYTES)?;
            let moved = count.clone();
            offset = match exchange("PATCH", &path, Some((offset, &chunk)), move |bytes| moved(offset + bytes)).await {
                Ok(reached) => reached,
                Err(error) if is_passing(&error) || error.status == Some(409) => {
                    // A file that has gone looks just like a network that has.
                    read(file, offset..offset + 1).await?;
                    TimeoutFuture::new(PAUSE_MS).await;
                    self.patiently(async || self.stored_of(&path).await).await?
                }
                Err(error) => return Err(error),
            };
            count(offset);
        }
        Ok(())
    }

    async fn stored_of(&self, path: &str) -> api::Result<u64> {
        let offset = exchange("HEAD", path, None, drop).await;
        if let (Err(api::Error { status: Some(400..500), .. }), Some(id)) = (&offset, self.submission.get_untracked()) {
            // An answer to HEAD has no body to say why.
            call(SUBMISSION, &[&id], &()).await?;
        }
        offset
    }

    async fn patiently<T>(&self, once: impl AsyncFn() -> api::Result<T>) -> api::Result<T> {
        loop {
            let outcome = once().await;
            if !outcome.as_ref().is_err_and(is_passing) {
                self.since.set((Date::now(), self.sent.get_untracked()));
                self.phase.set(Phase::Sending);
                return outcome;
            }
            self.phase.set(Phase::Offline);
            TimeoutFuture::new(PAUSE_MS).await;
        }
    }
}

fn is_passing(error: &api::Error) -> bool {
    error.is_passing() || error.status == Some(408)
}

/// Unlike `fetch`, it tells how much has gone. Dropping it breaks the request off.
struct Request(XmlHttpRequest);

impl Drop for Request {
    fn drop(&mut self) {
        _ = self.0.abort();
    }
}

/// One request of tus. It gives the server's offset afterwards.
async fn exchange(
    method: &str,
    path: &str,
    chunk: Option<(u64, &Blob)>,
    on_progress: impl Fn(u64) + 'static,
) -> api::Result<u64> {
    let Request(request) = &perform(method, path, chunk, on_progress).await.map_err(|_| api::Error::unreachable())?;
    let offset = request.get_response_header(tus::OFFSET).ok().flatten().and_then(|offset| offset.parse().ok());
    match request.status().unwrap_or(0) {
        0 => Err(api::Error::unreachable()),
        200..300 => offset.ok_or_else(|| api::Error::unreadable("it has no offset")),
        status => Err(refusal(status, request).await),
    }
}

async fn refusal(status: u16, request: &XmlHttpRequest) -> api::Error {
    let body = request.response_text().ok().flatten();
    match gloo_net::http::Response::builder().status(status).body(body.as_deref()) {
        Ok(response) => api::Error::of(response).await,
        Err(error) => api::Error::unreadable(error),
    }
}

async fn perform(
    method: &str,
    path: &str,
    chunk: Option<(u64, &Blob)>,
    on_progress: impl Fn(u64) + 'static,
) -> Result<Request, JsValue> {
    let request = Request(XmlHttpRequest::new()?);
    request.0.open(method, path)?;
    request.0.set_request_header(tus::RESUMABLE, tus::VERSION)?;
    if let Some((offset, _)) = chunk {
        request.0.set_request_header(tus::OFFSET, &offset.to_string())?;
        request.0.set_request_header("content-type", tus::CONTENT_TYPE)?;
    }
    let heard_ms = Rc::new(Cell::new(Date::now()));
    let (end, mut ended) = oneshot::channel();
    let heard = heard_ms.clone();
    let outgoing = request.0.upload()?;
    let _progress = EventListener::new(&outgoing, "progress", move |event| {
        heard.set(Date::now());
        on_progress(event.unchecked_ref::<ProgressEvent>().loaded() as u64);
    });
    let _end = EventListener::once(&request.0, "loadend", move |_| _ = end.send(()));
    request.0.send_with_opt_blob(chunk.map(|(_, blob)| blob))?;
    while let Either::Right(_) = select(&mut ended, TimeoutFuture::new(PAUSE_MS)).await {
        if Date::now() - heard_ms.get() > SILENCE_MS {
            return Err(JsValue::NULL);
        }
    }
    Ok(request)
}
