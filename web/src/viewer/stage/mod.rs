//! The cameras and the 3D view: panes laid over one canvas, which one video feeds.

mod engine;
mod pane;
mod player;
mod preview;
mod screen;
mod stills;
mod toolbar;

use std::sync::Arc;

use leptos::html;
use leptos::prelude::*;
use viewing::layout::{Pane, Rect, arrange, panes};
use viewing::orbit::Subject;
use viewing::scenery::Room;
use viewing::words;

use self::stills::Stills;
use super::Desk;
use super::watch::size_px;
use crate::ui::Icon;

/// What the stage's parts share, beyond the desk.
#[derive(Clone, Copy)]
struct Studio {
    desk: Desk,
    size_px: Signal<[f64; 2]>,
    panes: Memo<Vec<(Pane, Rect)>>,
    /// The head's segment and what the 3D view looks at; both hold while the head is missing.
    segment: Memo<Option<u16>>,
    subject: Memo<Subject>,
    room: Memo<Option<Arc<Room>>>,
    stills: Stills,
    graphics: RwSignal<Graphics>,
    /// Whether the picture is behind the playhead.
    waiting: RwSignal<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Graphics {
    Working,
    Absent,
    Lost,
    NoVideo,
}

impl Studio {
    fn new(desk: Desk, size_px: Signal<[f64; 2]>) -> Self {
        let Desk { footage, controls, .. } = desk;
        let enlarged = controls.part(|view| view.enlarged);
        let viewpoint = controls.part(|view| view.viewpoint);
        let segment =
            Memo::new(move |last: Option<&Option<u16>>| footage.of_shown(|frame| Some(frame.head?.segment)).or(*last?));
        let subject = Memo::new(move |last: Option<&Subject>| {
            let manifest = footage.manifest();
            let overview = footage.overview.read();
            let tracks = footage.tracks.read();
            let now = footage
                .shown
                .get()
                .and_then(|frame| Subject::of(viewpoint.get(), &manifest, &overview, &tracks, frame));
            now.or(last.copied()).unwrap_or_default()
        });
        let room =
            move |_: Option<&_>| Room::of(&footage.overview.read(), &footage.map.read(), segment.get()?).map(Arc::new);
        Self {
            desk,
            size_px,
            panes: Memo::new(move |_| arrange(&footage.manifest(), size_px.get(), enlarged.get())),
            segment,
            subject,
            room: Memo::new_with_compare(room, |_, _| true),
            stills: Stills::fetch_when_paused(desk),
            graphics: RwSignal::new(Graphics::Working),
            waiting: RwSignal::new(true),
        }
    }
}

#[component]
pub fn Stage(desk: Desk) -> impl IntoView {
    let stage = NodeRef::<html::Div>::new();
    let canvas = NodeRef::<html::Canvas>::new();
    let video = NodeRef::<html::Video>::new();
    let studio = Studio::new(desk, size_px(stage));
    let manifest = desk.footage.manifest();
    Effect::new(move |_| {
        canvas.get().zip(video.get()).map(|(canvas, video)| untrack(|| engine::run(studio, canvas, video)))
    });
    let plain = Memo::new(move |_| studio.graphics.get() != Graphics::Working);
    let remark = Memo::new(move |_| desk.footage.of_shown(words::absence));
    let tiles_height = manifest.review.tiles.iter().map(|tile| tile.corner_px[1] + tile.size_px[1]).max().unwrap_or(1);
    view! {
        <toolbar::Toolbar studio attr:hidden=plain />
        {move || trouble(studio.graphics.get()).map(|text| view! { <p class="notice warn" role="alert"><Icon name="warning" />{text}</p> })}
        <div class="stage" class:plain=plain class:waiting=studio.waiting node_ref=stage data-shown=move || desk.footage.shown.get()>
            <div class="backdrops">{panes(&manifest).into_iter().map(|pane| pane::backdrop(studio, pane)).collect_view()}</div>
            <canvas node_ref=canvas aria-hidden="true"></canvas>
            <div class="tiles" style:--aspect=(f64::from(manifest.review.size_px[0]) / f64::from(tiles_height)).to_string()>
                <video node_ref=video playsinline preload="auto" disablepictureinpicture aria-label="All cameras"></video>
            </div>
            <div class="panes">{panes(&manifest).into_iter().map(|pane| view! { <pane::PaneFrame studio pane /> }).collect_view()}</div>
            <p class="chip remark" hidden=move || remark.read().is_none()>{remark}</p>
            <p class="chip wait"><span class="spinner"></span>"Waiting for video"</p>
        </div>
    }
}

fn trouble(graphics: Graphics) -> Option<&'static str> {
    Some(match graphics {
        Graphics::Working => return None,
        Graphics::Absent => {
            "This browser has no WebGL2, so the video plays without hands or the 3D view. Turn on hardware acceleration in \
             its settings, or use another browser."
        }
        Graphics::Lost => {
            "The browser took WebGL away, so the video plays without hands or the 3D view. They return by themselves if it \
             comes back; if not, reload the page."
        }
        Graphics::NoVideo => "This browser cannot play H.264 video. Install its media codecs, or use another browser.",
    })
}
