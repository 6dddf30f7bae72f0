//! Server-sent events that outlive a dropped connection.

use std::pin::pin;

use futures::StreamExt;
use futures::channel::mpsc;
use futures::future::{Either, select};
use gloo_events::EventListener;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::document;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use web_sys::{EventSource, MessageEvent};

const FIRST_WAIT_MS: u32 = 500;
const LONGEST_WAIT_MS: u32 = 4000;

pub enum Heard<T> {
    Event(T),
    /// The stream ended or could not be opened, and will be tried again. An event source cannot tell a lost
    /// connection from a refusal, so ask by an ordinary call if it matters.
    Dropped,
}

/// Hands over each unnamed event's JSON, until the component that calls this goes away. A hidden tab does not
/// listen, because all tabs together get only six connections to a server.
pub fn listen<T: DeserializeOwned + 'static>(path: String, hear: impl Fn(Heard<T>) + 'static) {
    leptos::task::spawn_local_scoped_with_cancellation(async move {
        let mut wait_ms = FIRST_WAIT_MS;
        loop {
            until_hidden_is(false).await;
            if let Either::Left((heard_any, _)) = select(pin!(relay(&path, &hear)), pin!(until_hidden_is(true))).await {
                hear(Heard::Dropped);
                wait_ms = if heard_any { FIRST_WAIT_MS } else { (wait_ms * 2).min(LONGEST_WAIT_MS) };
                TimeoutFuture::new(wait_ms).await;
            }
        }
    });
}

/// One connection, to its first failure: the browser would try again after some kinds only, and tell nobody.
async fn relay<T: DeserializeOwned>(path: &str, hear: &impl Fn(Heard<T>)) -> bool {
    struct Open(EventSource);
    impl Drop for Open {
        fn drop(&mut self) {
            self.0.close();
        }
    }
    let Ok(source) = EventSource::new(path).map(Open) else { return false };
    let (sender, mut messages) = mpsc::unbounded();
    let _listeners = ["message", "error"].map(|kind| {
        let sender = sender.clone();
        EventListener::new(&source.0, kind, move |event| {
            _ = sender.unbounded_send(event.dyn_ref::<MessageEvent>().and_then(|message| message.data().as_string()));
        })
    });
    let mut heard_any = false;
    while let Some(Some(json)) = messages.next().await {
        heard_any = true;
        match serde_json::from_str(&json) {
            Ok(event) => hear(Heard::Event(event)),
            Err(error) => leptos::logging::error!("an event from {path} could not be read: {error}"),
        }
    }
    heard_any
}

async fn until_hidden_is(hidden: bool) {
    let (changed, mut changes) = mpsc::unbounded();
    let _listener = EventListener::new(&document(), "visibilitychange", move |_| _ = changed.unbounded_send(()));
    while document().hidden() != hidden {
        changes.next().await;
    }
}
