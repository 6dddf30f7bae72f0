//! The files of one result, finished or provisional, loaded as the playhead needs them.

use std::sync::Arc;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use serde::de::DeserializeOwned;
use shared::api::{EPISODE_FILE, Episode, Id, Job, Preview};
use shared::episode::files::{self, PIECE_FRAMES};
use shared::episode::{Frame, Manifest, MapPoint, Overview, Report};
use shared::hand::HandMesh;
use viewing::tracks::{Tracks, pieces_around};

use super::controls::Controls;
use super::live::Live;
use super::watch::work_on;
use crate::api;
use crate::ui::toast_error;

pub const RETRY_MS: u32 = 1000;

/// Which result to show. A finished one stays while the episode is processed again.
#[derive(Clone, PartialEq)]
pub struct Source {
    pub episode: Id,
    pub revision: Id,
    pub provisional: bool,
}

impl Source {
    pub fn of(episode: &Episode) -> Option<Self> {
        let finished = episode.outcome.as_ref().map(|outcome| &outcome.revision);
        let revision = finished.or(preview(episode).map(|preview| &preview.revision))?.clone();
        Some(Self { episode: episode.id.clone(), revision, provisional: finished.is_none() })
    }

    pub fn url(&self, name: &str) -> String {
        EPISODE_FILE.path(&[&self.episode, &self.revision, name])
    }

    /// Waits out a lost connection.
    pub async fn bytes(&self, name: &str) -> api::Result<Vec<u8>> {
        loop {
            match api::bytes(&self.url(name)).await {
                // A preview's files go when its job ends, and the news of that is on its way.
                Err(error) if error.is_passing() || self.provisional => TimeoutFuture::new(RETRY_MS).await,
                answer => return answer,
            }
        }
    }

    async fn json<T: DeserializeOwned>(&self, name: &str) -> api::Result<T> {
        serde_json::from_slice(&self.bytes(name).await?).map_err(api::Error::unreadable)
    }

    async fn binary<T: DeserializeOwned>(&self, name: &str) -> api::Result<T> {
        shared::binary::decode(&self.bytes(name).await?).map_err(api::Error::unreadable)
    }
}

fn preview(episode: &Episode) -> Option<&Preview> {
    let Some(Job::Running { preview: Some(preview), .. }) = &episode.job else { return None };
    // Without Media Source Extensions, as on an iPhone, only a finished video plays.
    Some(preview).filter(|preview| preview.pieces > 0 && window().get("MediaSource").is_some())
}

/// What must be at hand before anything can be shown.
#[derive(Clone)]
pub struct Basics {
    pub source: Source,
    pub manifest: Arc<Manifest>,
    /// Left and right.
    pub meshes: Arc<[HandMesh; 2]>,
}

impl Basics {
    pub async fn load(source: Source) -> api::Result<Self> {
        let (manifest, right): (Manifest, HandMesh) =
            futures::future::try_join(source.json(files::MANIFEST), source.binary(files::HAND_MESH)).await?;
        Ok(Self { source, manifest: Arc::new(manifest), meshes: Arc::new([right.clone().mirrored(), right]) })
    }
}

#[derive(Clone, Copy)]
pub struct Footage {
    basics: StoredValue<Basics>,
    /// How many frames can be played so far.
    pub playable: Memo<usize>,
    /// The frame on screen, which trails the playhead during a seek.
    pub shown: RwSignal<Option<usize>>,
    pub tracks: RwSignal<Tracks>,
    /// In a preview, it grows piece by piece.
    pub overview: RwSignal<Overview>,
    pub report: RwSignal<Option<Report>>,
    pub map: RwSignal<Vec<MapPoint>>,
}

impl Footage {
    pub fn stream(basics: Basics, live: Live, controls: Controls) -> Self {
        let source = basics.source.clone();
        let count = basics.manifest.frame_count;
        let cameras = basics.manifest.rig.cameras.len();
        let provisional = source.provisional;
        let playable = Memo::new(move |before: Option<&usize>| {
            let done = preview(&live.episode.read()).map(|preview| preview.pieces as usize * PIECE_FRAMES);
            if provisional { done.max(before.copied()).unwrap_or(1).min(count) } else { count }
        });
        controls.go_to(untrack(|| controls.address().within(playable.get(), cameras)));
        controls.marks.set(None);
        let footage = Self {
            basics: StoredValue::new(basics),
            playable,
            shown: RwSignal::new(None),
            tracks: RwSignal::default(),
            overview: RwSignal::new(Overview::empty(count)),
            report: RwSignal::new(None),
            map: RwSignal::default(),
        };
        footage.follow_playhead(controls.frame);
        if !provisional {
            spawn_local_scoped_with_cancellation(async move {
                footage.load_whole_clip(&source).await.unwrap_or_else(toast_error)
            });
        }
        footage
    }

    pub fn source(self) -> Source {
        self.basics.read_value().source.clone()
    }

    pub fn manifest(self) -> Arc<Manifest> {
        self.basics.read_value().manifest.clone()
    }

    pub fn meshes(self) -> Arc<[HandMesh; 2]> {
        self.basics.read_value().meshes.clone()
    }

    pub fn is_provisional(self) -> bool {
        self.basics.read_value().source.provisional
    }

    pub fn frame_count(self) -> usize {
        self.manifest().frame_count
    }

    pub fn frame_rate_hz(self) -> f64 {
        self.manifest().frame_rate_hz
    }

    /// Something about the frame on screen.
    pub fn of_shown<T>(self, read: impl FnOnce(&Frame) -> Option<T>) -> Option<T> {
        read(self.tracks.read().frame(self.shown.get()?)?)
    }

    /// The pieces that should be at hand now, the most urgent first.
    pub fn pieces_around(self, frame: usize) -> impl Iterator<Item = usize> {
        pieces_around(frame, self.playable.get().div_ceil(PIECE_FRAMES))
    }

    /// One after another, to leave the connection to the first picture.
    async fn load_whole_clip(self, source: &Source) -> api::Result<()> {
        self.report.set(Some(source.json(files::REPORT).await?));
        self.overview.set(source.binary(files::OVERVIEW).await?);
        self.map.set(source.binary(files::MAP).await?);
        Ok(())
    }

    /// A preview has no overview, so each of its pieces is also fetched once, when nothing is more urgent, to sum it up.
    fn follow_playhead(self, playhead: RwSignal<usize>) {
        let summed = RwSignal::new(0);
        let unsummed = move || {
            Some(summed.get()).filter(|piece| self.is_provisional() && piece * PIECE_FRAMES < self.playable.get())
        };
        let wanted = move || {
            self.pieces_around(playhead.get()).find(|&piece| !self.tracks.read().has_piece(piece)).or_else(unsummed)
        };
        work_on(wanted, async move |piece| {
            let bytes = self.source().bytes(&files::track_piece(piece)).await;
            let loaded = bytes.and_then(|bytes| self.manifest().decode_piece(&bytes).map_err(api::Error::unreadable));
            // A damaged piece is taken as empty, so that the video still plays.
            let frames: Vec<Frame> = loaded.inspect_err(|error| toast_error(error)).unwrap_or_default();
            if untrack(unsummed) == Some(piece) {
                self.overview.write().add_piece(piece, &frames, &self.meshes());
                summed.set(piece + 1);
            }
            self.tracks.write().insert(piece, frames, playhead.get_untracked(), self.shown.get_untracked());
        });
    }
}
