//! The panel beside the stage: the report, comments, clips, and the reviewer's decision.

mod clips;
mod comments;
mod decision;
mod report;

use std::ops::Range;

use leptos::prelude::*;
use viewing::words;

pub use self::clips::split_here;
pub use self::comments::start_comment;
use super::Desk;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Report,
    Comments,
    Clips,
}

#[component]
pub fn Panel(desk: Desk) -> impl IntoView {
    let chosen = desk.controls.tab;
    let clips = desk.live.part(|episode| episode.clips.len());
    let tab = move |tab: Tab, name: &'static str, count: Signal<usize>| {
        view! {
            <button type="button" aria-pressed=move || (chosen.get() == tab).to_string() on:click=move |_| chosen.set(tab)>
                {name}
                <span class="badge" hidden=move || count.get() == 0>{count}</span>
            </button>
        }
    };
    let unless = move |tab: Tab| move || chosen.get() != tab;
    // Tabs are hidden and not removed, so that a half-written comment survives a look at the report.
    view! {
        <aside class="panel" aria-label="Review" class:closed=move || !desk.controls.panel_open.get()>
            <div class="tabs">
                {tab(Tab::Report, "Report", 0.into())}
                {tab(Tab::Comments, "Comments", Signal::derive(move || desk.live.comments.read().len()))}
                {tab(Tab::Clips, "Clips", clips.into())}
            </div>
            <div class="sheet" hidden=unless(Tab::Report)><report::ReportSheet desk /></div>
            <div class="sheet" hidden=unless(Tab::Comments)><comments::Comments desk /></div>
            <div class="sheet" hidden=unless(Tab::Clips)><clips::Clips desk /></div>
            <decision::DecisionBar desk />
        </aside>
        <decision::DecisionDialog desk />
    }
}

/// The times of some frames, as a button that goes to them.
#[component]
fn Moment(desk: Desk, frames: Range<usize>) -> impl IntoView {
    let text = words::times(&frames, desk.footage.frame_rate_hz());
    view! { <button type="button" class="moment figures" on:click=move |_| desk.show(frames.clone())>{text}</button> }
}
