//! An episode's state and comments as server-sent events.
//!
//! Events are read from the catalogue, not passed between processes, so they are the same whichever machine made
//! the change. Each is a whole state, so a client that lost its connection needs no replay.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::Result;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::stream::{self, StreamExt};
use shared::api::EpisodeEvent;

use super::{comments, episodes};
use crate::app::Changes;
use crate::call::Call;
use crate::db::json;
use crate::refusal::Refusal;

const RECONNECT_AFTER: Duration = Duration::from_secs(1);

struct Watcher {
    call: Call,
    changes: Changes,
    sent: Vec<EpisodeEvent>,
}

pub async fn stream(call: Call, (): ()) -> Result<Response> {
    episodes::row(&call).await?;
    let stopping = call.server.stopping.clone().cancelled_owned();
    let watcher = Watcher { changes: call.app().changes(), call, sent: Vec::new() };
    let batches = stream::unfold(Some(watcher), |watcher| async move {
        let mut watcher = watcher?;
        match watcher.news().await {
            Ok(news) => Some((news, Some(watcher))),
            // After a fault of ours the stream just ends, and the client connects again.
            Err(error) => Some((vec![EpisodeEvent::Closed(Refusal::within(&error)?.finding)], None)),
        }
    });
    let send = |event| Ok::<_, Infallible>(Event::default().retry(RECONNECT_AFTER).data(json(&event)));
    let events = batches.flat_map(stream::iter).map(send).take_until(stopping);
    // Or nginx would hold the events back.
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}

impl Watcher {
    async fn news(&mut self) -> Result<Vec<EpisodeEvent>> {
        if !self.sent.is_empty() {
            self.changes.next().await;
        }
        let now = async {
            let episode = EpisodeEvent::Episode(episodes::current(&self.call).await?.into());
            anyhow::Ok(vec![episode, EpisodeEvent::Comments(comments::current(&self.call).await?)])
        };
        let now = now.await?;
        // After reading, so that nothing written since a revocation can go out.
        self.call.admit_again().await?;
        let news = now.iter().filter(|event| !self.sent.contains(event)).cloned().collect();
        self.sent = now;
        Ok(news)
    }
}
