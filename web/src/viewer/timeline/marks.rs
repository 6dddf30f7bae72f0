//! Stretches of time laid over the lanes.

use std::ops::Range;

use leptos::prelude::*;
use viewing::timeline::Window;

use super::percent;
use crate::viewer::Desk;

fn stretch(window: Window, class: &'static str, frames: &Range<usize>, text: &str) -> Option<impl IntoView + use<>> {
    let [left, width] = window.extent(frames)?;
    let text = text.to_owned();
    Some(
        view! { <div class=class style:left=percent(left) style:width=percent(width) title=text.clone()><span>{text.clone()}</span></div> },
    )
}

#[component]
pub fn Clips(desk: Desk, window: RwSignal<Window>) -> impl IntoView {
    let clips = desk.live.part(|episode| episode.clips.clone());
    let boxes = move || {
        clips.read().iter().filter_map(|clip| stretch(window.get(), "clip", &clip.frames, &clip.label)).collect_view()
    };
    view! { <div class="clips" hidden=move || clips.read().is_empty()>{boxes}</div> }
}

#[component]
pub fn Marks(desk: Desk, window: RwSignal<Window>) -> impl IntoView {
    let Desk { live, controls, footage } = desk;
    let trim = live.part(|episode| episode.trim.clone());
    let count = footage.frame_count();
    let doubts = move || {
        let doubts =
            footage.report.with(|report| report.as_ref().map(|report| report.doubts.clone())).unwrap_or_default();
        doubts.iter().filter_map(|doubt| stretch(window.get(), "doubt", &doubt.frames, &doubt.reason)).collect_view()
    };
    let comments = move || {
        live.comments
            .read()
            .iter()
            .filter_map(|comment| stretch(window.get(), "pin", &comment.frames, &comment.text))
            .collect_view()
    };
    let trimmed = move || {
        trim.get()
            .map(|kept| [0..kept.start, kept.end..count].map(|cut| stretch(window.get(), "veil", &cut, "Trimmed away")))
    };
    view! {
        <div class="marks">
            {doubts}
            {trimmed}
            {move || stretch(window.get(), "veil", &(footage.playable.get()..count), "Not processed yet")}
            {move || stretch(window.get(), "selected", &controls.range.get()?, "")}
            {comments}
        </div>
    }
}
