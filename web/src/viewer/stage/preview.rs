//! The video of a running job, fed to the browser piece by piece around the playhead.

use futures::channel::oneshot;
use gloo_events::EventListener;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use shared::episode::files::{self, PIECE_FRAMES};
use wasm_bindgen::JsValue;
use web_sys::{EventTarget, HtmlVideoElement, MediaSource, SourceBuffer, Url};

use crate::ui::toast_error;
use crate::viewer::Desk;
use crate::viewer::watch::work_on;

/// H.264, Constrained Baseline.
pub const MEDIA_TYPE: &str = r#"video/mp4; codecs="avc1.42C02A""#;
/// The browser's own limit is 150 MB or so, and reaching it is an error.
const MAX_PIECES: usize = 12;

pub fn feed(desk: Desk, video: &HtmlVideoElement) -> Result<(), JsValue> {
    let media = MediaSource::new()?;
    let url = Url::create_object_url_with_source(&media)?;
    let opened = once(&media, "sourceopen");
    video.set_src(&url);
    spawn_local_scoped_with_cancellation(async move {
        opened.await;
        _ = Url::revoke_object_url(&url);
        match open(desk, &media).await {
            Ok(buffer) => follow_playhead(desk, buffer),
            Err(_) => report_failure(),
        }
    });
    Ok(())
}

async fn open(desk: Desk, media: &MediaSource) -> Result<SourceBuffer, JsValue> {
    let buffer = media.add_source_buffer(MEDIA_TYPE)?;
    append(desk, &buffer, files::PREVIEW_VIDEO_START).await?;
    media.set_duration(desk.footage.frame_count() as f64 / f64::from(desk.footage.manifest().review.frame_rate_hz));
    Ok(buffer)
}

fn follow_playhead(desk: Desk, buffer: SourceBuffer) {
    let held = RwSignal::new(Vec::new());
    let playhead = desk.controls.frame;
    let piece_s = PIECE_FRAMES as f64 / f64::from(desk.footage.manifest().review.frame_rate_hz);
    let wanted = move || desk.footage.pieces_around(playhead.get()).find(|piece| !held.read().contains(piece));
    work_on(wanted, async move |piece: usize| {
        append(desk, &buffer, &files::preview_video_piece(piece)).await.unwrap_or_else(|_| report_failure());
        let farthest = {
            let mut held = held.write();
            held.push(piece);
            held.sort_by_key(|piece| piece.abs_diff(playhead.get_untracked() / PIECE_FRAMES));
            if held.len() > MAX_PIECES { held.pop() } else { None }
        };
        // Removal runs on to the next key frame, so it stops well short of the one that starts the next piece.
        if farthest.is_some_and(|piece| {
            buffer.remove((piece as f64 - 0.001).max(0.0) * piece_s, (piece as f64 + 0.99) * piece_s).is_ok()
        }) {
            once(&buffer, "updateend").await;
        }
    });
}

async fn append(desk: Desk, buffer: &SourceBuffer, name: &str) -> Result<(), JsValue> {
    let mut bytes = desk.footage.source().bytes(name).await.map_err(|error| error.to_string())?;
    buffer.append_buffer_with_u8_array(&mut bytes)?;
    once(buffer, "updateend").await;
    Ok(())
}

fn report_failure() {
    toast_error("This browser could not play the preview. The episode will play once it is finished.");
}

/// Listens from now, and not from when it is awaited.
fn once(target: &EventTarget, kind: &'static str) -> impl Future<Output = ()> + use<> {
    let (sender, receiver) = oneshot::channel();
    let listener = EventListener::once(target, kind, move |_| _ = sender.send(()));
    async move {
        _ = receiver.await;
        drop(listener);
    }
}
