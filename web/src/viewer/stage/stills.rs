//! What the server works out for a paused frame: a camera at full size, and depth.

use std::sync::Arc;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use shared::api::{FRAME_DEPTH, FRAME_PICTURE};
use viewing::address::Layer;
use viewing::depth::Depth;
use viewing::layout::Pane;
use viewing::scenery::Cloud;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlImageElement;

use crate::api;
use crate::viewer::Desk;
use crate::viewer::watch::work_on;

/// Each still costs the server a decode, so none is asked for while someone steps through frames.
const SETTLE_MS: u32 = 200;
/// About the size at which depth is measured.
const DEPTH_WIDTH_PX: u32 = 800;

#[derive(Clone)]
pub struct Sharp {
    pub frame: usize,
    pub camera: usize,
    pub image: HtmlImageElement,
}

pub struct FrameDepth {
    pub frame: usize,
    pub camera: usize,
    pub size_px: [u32; 2],
    pub picture: Vec<u8>,
    pub cloud: Cloud,
}

#[derive(Clone, Copy)]
pub struct Stills {
    pub sharp: RwSignal<Option<Sharp>, LocalStorage>,
    pub depth: RwSignal<Option<Arc<FrameDepth>>>,
    pub sharp_status: Memo<Status>,
    pub depth_status: Memo<Status>,
}

#[derive(Clone, PartialEq)]
pub enum Status {
    Unwanted,
    Coming,
    Here,
    Failed(String),
}

impl Stills {
    pub fn fetch_when_paused(desk: Desk) -> Self {
        let Desk { controls, footage, .. } = desk;
        let sharp = RwSignal::new_local(None);
        let depth = RwSignal::new(None);
        let manifest = footage.manifest();
        let paused_at = move || footage.shown.get().filter(|_| !controls.playing.get() && !footage.is_provisional());
        let is_reduced =
            move |camera: usize| manifest.review.tiles[camera].size_px[0] < manifest.rig.cameras[camera].size_px[0];
        let sharp_wanted = move || match controls.view.get().enlarged {
            Some(Pane::Camera(camera)) if is_reduced(camera) => Some((paused_at()?, camera)),
            _ => None,
        };
        let depth_wanted = move || paused_at().filter(|_| controls.view.get().layers.has(Layer::Depth));
        Self {
            sharp,
            depth,
            sharp_status: fetch(desk, sharp_wanted, async move |(frame, camera)| {
                sharp.set(Some(load_sharp(desk, frame, camera).await?));
                Ok(())
            }),
            depth_status: fetch(desk, depth_wanted, async move |frame| {
                depth.set(Some(Arc::new(load_depth(desk, frame).await?)));
                Ok(())
            }),
        }
    }
}

fn fetch<Key: Copy + PartialEq + Send + Sync + 'static>(
    desk: Desk,
    wanted: impl Fn() -> Option<Key> + Send + Sync + 'static,
    load: impl AsyncFn(Key) -> Result<(), String> + 'static,
) -> Memo<Status> {
    let wanted = Memo::new(move |_| wanted());
    let last = RwSignal::new(None::<(Key, Status)>);
    let status = Memo::new(move |_| match (wanted.get(), last.get()) {
        (None, _) => Status::Unwanted,
        (Some(key), Some((done, status))) if key == done => status,
        _ => Status::Coming,
    });
    // What failed while the connection was down is worth another try.
    let offline = Memo::new(move |_| desk.live.offline.get());
    Effect::new(move || offline.with(|_| last.update(|last| _ = last.take_if(|(_, status)| *status != Status::Here))));
    work_on(
        move || wanted.get().filter(|_| status.get() == Status::Coming),
        async move |key| {
            TimeoutFuture::new(SETTLE_MS).await;
            if wanted.get_untracked() == Some(key) {
                last.set(Some((key, load(key).await.map_or_else(Status::Failed, |()| Status::Here))));
            }
        },
    );
    status
}

async fn load_sharp(desk: Desk, frame: usize, camera: usize) -> Result<Sharp, String> {
    let source = desk.footage.source();
    let failed = |_| "Full resolution is not available for this frame".to_string();
    let image = HtmlImageElement::new().map_err(failed)?;
    image.set_src(&FRAME_PICTURE.path(&[&source.episode, &source.revision, &frame.to_string(), &camera.to_string()]));
    JsFuture::from(image.decode()).await.map_err(failed)?;
    Ok(Sharp { frame, camera, image })
}

async fn load_depth(desk: Desk, frame: usize) -> Result<FrameDepth, String> {
    let source = desk.footage.source();
    let manifest = desk.footage.manifest();
    let head = desk.footage.tracks.read_untracked().frame(frame).and_then(|frame| frame.head);
    let path = FRAME_DEPTH.path(&[&source.episode, &source.revision, &frame.to_string()]);
    let file = api::bytes(&format!("{path}?width={DEPTH_WIDTH_PX}")).await;
    let depth = Depth::from_png(&file.map_err(|error| error.finding.message)?)?;
    let camera = manifest.rig.middle();
    let cloud = head.map(|head| depth.cloud(&manifest.rig.cameras[camera], &head.world_from_head)).unwrap_or_default();
    Ok(FrameDepth { frame, camera, size_px: depth.size_px, picture: depth.picture(), cloud })
}
