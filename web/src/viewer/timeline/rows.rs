//! Lanes and plots, and beside them their values at the frame on screen.

use leptos::prelude::*;
use shared::episode::{Lane, Span};
use shared::hand::{JOINTS, Side};
use viewing::timeline::{Window, plot_top};
use viewing::words;

use crate::viewer::Desk;

struct LaneRow {
    name: &'static str,
    class: &'static str,
    hand: Option<Side>,
    lane_of: fn(&Span) -> Lane,
    /// A measurement less sure than this is drawn paler.
    sure_mm: f32,
}

const LANES: [LaneRow; 3] = [
    LaneRow { name: "Head", class: "head", hand: None, lane_of: |span| span.head, sure_mm: 5.0 },
    LaneRow { name: "Left", class: "left", hand: Some(Side::Left), lane_of: |span| span.hands[0], sure_mm: 20.0 },
    LaneRow { name: "Right", class: "right", hand: Some(Side::Right), lane_of: |span| span.hands[1], sure_mm: 20.0 },
];

struct PlotRow {
    name: &'static str,
    unit: &'static str,
    decimals: usize,
    /// In the unit.
    values_of: fn(&Span) -> [Option<f32>; 2],
    tops: &'static [f32],
}

const PLOTS: [PlotRow; 2] = [
    PlotRow {
        name: "Wrist speed",
        unit: "m/s",
        decimals: 2,
        values_of: |span| span.speed_m_s,
        tops: &[0.25, 0.5, 1.0, 2.0, 4.0],
    },
    PlotRow {
        name: "Grip opening",
        unit: "cm",
        decimals: 1,
        values_of: |span| span.grip_m.map(|grip_m| grip_m.map(|grip_m| grip_m * 100.0)),
        tops: &[10.0, 15.0, 20.0],
    },
];

#[component]
pub fn Labels(desk: Desk) -> impl IntoView {
    let footage = desk.footage;
    let now = Memo::new(move |_| {
        let tracks = footage.tracks.read();
        tracks.piece_at(footage.shown.get()?).map(|(piece, index)| Span::of_frame(piece, index, &footage.meshes()))
    });
    let lane = move |row: &'static LaneRow| {
        let value = move || now.read().as_ref().map(|span| words::lane((row.lane_of)(span)));
        let seen = Memo::new(move |_| footage.of_shown(|frame| frame.hands[row.hand? as usize]?.seen));
        let count = move || seen.get().map(|seen| format!("{}/{JOINTS}", seen.len()));
        view! {
            <div class="lane" title=move || seen.get().map(words::seen)>
                <span>{row.name}</span>
                <span class="seen" hidden=move || seen.get().is_none()>{count}<span>" seen"</span></span>
                <span class="value">{value}</span>
            </div>
        }
    };
    let plot = move |row: &'static PlotRow| {
        let value = move |side: Side| {
            let number = move || now.read().as_ref().and_then(|span| (row.values_of)(span)[side as usize]);
            let text = move || number().map_or("–".into(), |number| format!("{number:.*}", row.decimals));
            view! { <span class=format!("swatch {}", side.name())>{text}</span> }
        };
        view! { <div class="plot"><span>{row.name}</span><span class="value">{Side::BOTH.map(value).collect_view()}</span></div> }
    };
    let no_clips = desk.live.part(|episode| episode.clips.is_empty());
    view! {
        <div class="labels figures">
            <div class="ruler"></div>
            <div class="clips" hidden=no_clips>"Clips"</div>
            {LANES.iter().map(lane).collect_view()}
            {PLOTS.iter().map(plot).collect_view()}
        </div>
    }
}

#[component]
pub fn Graphs(desk: Desk, window: RwSignal<Window>) -> impl IntoView {
    let overview = desk.footage.overview;
    let columns = Memo::new(move |_| window.get().columns(&overview.read()));
    let lane = move |row: &'static LaneRow| {
        let paths = move || {
            let paths = columns.read().lane(row.lane_of, row.sure_mm).into_iter().zip(["sure", "unsure", "bridged"]);
            paths.map(|(path, class)| view! { <path class=class d=path /> }).collect_view()
        };
        view! { <div class=format!("lane {}", row.class)><svg viewBox="0 0 1 1" preserveAspectRatio="none">{paths}</svg></div> }
    };
    let plot = move |row: &'static PlotRow| {
        let top = Memo::new(move |_| plot_top(&overview.read(), row.values_of, row.tops));
        let line = move |side: Side| {
            let path = move || columns.read().plot(|span| (row.values_of)(span)[side as usize], top.get());
            view! { <path class=side.name() d=path /> }
        };
        view! {
            <div class="plot">
                <svg viewBox="0 0 1 1" preserveAspectRatio="none">{Side::BOTH.map(line).collect_view()}</svg>
                <span>{top}" "{row.unit}</span>
            </div>
        }
    };
    (LANES.iter().map(lane).collect_view(), PLOTS.iter().map(plot).collect_view())
}
