//! What goes out in an export: the task's name, the trim, and labelled clips.

use std::ops::Range;

use leptos::prelude::*;
use shared::api::{Clip, EpisodeChange, Right};
use viewing::clips;
use web_sys::{HtmlElement, KeyboardEvent};

use super::{Moment, Tab};
use crate::ui::{Button, IconButton, toast_error};
use crate::viewer::Desk;

impl Desk {
    fn kept(self) -> Range<usize> {
        self.live.episode.read().trim.clone().unwrap_or(0..self.footage.frame_count())
    }

    fn clips(self) -> Vec<Clip> {
        self.live.episode.read().clips.clone()
    }

    fn trim_to(self, kept: Range<usize>) {
        match kept.is_empty() {
            true => toast_error("That would keep nothing. Undo the trim first."),
            false => self.live.change(EpisodeChange { trim: Some(kept), ..EpisodeChange::default() }),
        }
    }
}

pub fn split_here(desk: Desk) {
    desk.controls.open_tab(Tab::Clips);
    match clips::split(&desk.clips(), desk.kept(), desk.controls.frame.get()) {
        Some(clips) => desk.live.set_clips(clips),
        None => toast_error("There is nothing to split here. Move the playhead inside a clip, past its first frame."),
    }
}

#[component]
pub fn Clips(desk: Desk) -> impl IntoView {
    let Desk { live, controls, footage } = desk;
    let task = live.part(|episode| episode.task.clone());
    let trim = live.part(|episode| episode.trim.clone());
    let all = live.part(|episode| episode.clips.clone());
    let locked = !live.may(Right::Edit);
    let frame = controls.frame;
    let no_range = move || controls.range.read().is_none();
    let rename =
        move |event| live.change(EpisodeChange { task: Some(event_target_value(&event)), ..EpisodeChange::default() });
    let kept = move || {
        match trim.get() {
        None => view! { <p class="soft">"All frames are kept."</p> }.into_any(),
        Some(frames) => view! {
            <div class="row">
                <span class="soft">"Keeps"</span>
                <Moment desk frames />
                <Button label="Undo trim" look="quiet" attr:hidden=locked on:click=move |_| desk.trim_to(0..footage.frame_count()) />
            </div>
        }
        .into_any(),
    }
    };
    let hint = move || match (all.read().is_empty(), locked) {
        (true, true) => "This episode has no clips.",
        (true, false) => "Split the episode into its steps, and label each.",
        (false, _) => "Exports hold these clips and nothing between them.",
    };
    view! {
        <div class="scrolling stack loose" on:keydown=leave_field>
            <label class="field">
                <span>"Task"</span>
                <input placeholder=if locked { "Not named" } else { "What is the wearer doing?" } readonly=locked prop:value=task on:change=rename />
            </label>
            <section class="stack snug">
                <h3>"Trim"</h3>
                {kept}
                <div class="row wrap" hidden=locked>
                    <Button label="Start here" icon="range-start" on:click=move |_| desk.trim_to(frame.get()..desk.kept().end) />
                    <Button label="End here" icon="range-end" on:click=move |_| desk.trim_to(desk.kept().start..frame.get() + 1) />
                </div>
            </section>
            <section class="stack snug">
                <h3>"Clips"</h3>
                <p class="soft">{hint}</p>
                <div class="row wrap" hidden=locked>
                    <Button label="Split here" icon="split" on:click=move |_| split_here(desk) />
                    <Button label="Clip the range" icon="add" attr:disabled=no_range on:click=move |_| controls.range.get().into_iter().for_each(|frames| live.set_clips(clips::add(&desk.clips(), frames))) />
                </div>
                <ol class="plain-list clip-list">
                    <For each=move || all.get() key=|clip| clip.frames.clone() let:clip>
                        <ClipRow desk frames=clip.frames locked />
                    </For>
                </ol>
            </section>
        </div>
    }
}

/// Enter saves a field and hands the keys back to the viewer.
fn leave_field(event: KeyboardEvent) {
    let target = event_target::<HtmlElement>(&event);
    if matches!(event.key().as_str(), "Enter" | "Escape") && !event.is_composing() && target.tag_name() == "INPUT" {
        _ = target.blur();
    }
}

#[component]
fn ClipRow(desk: Desk, frames: Range<usize>, locked: bool) -> impl IntoView {
    let start = frames.start;
    let index = desk.live.part(move |episode| episode.clips.iter().position(|clip| clip.frames.start == start));
    let label = desk.live.part(move |episode| {
        episode.clips.iter().find(|clip| clip.frames.start == start).map(|clip| clip.label.clone()).unwrap_or_default()
    });
    let edit = move |change: &dyn Fn(&mut Vec<Clip>, usize)| {
        if let Some(index) = index.get() {
            let mut clips = desk.clips();
            change(&mut clips, index);
            desk.live.set_clips(clips);
        }
    };
    view! {
        <li class="stack tight">
            <div class="row">
                <Moment desk frames />
                <div class="row end grow" hidden=locked>
                    <IconButton icon="join" label="Join with the clip before" attr:hidden=move || index.get() == Some(0) on:click=move |_| edit(&|clips, index| *clips = clips::join(clips, index)) />
                    <IconButton icon="delete" label="Remove the clip" on:click=move |_| edit(&|clips, index| _ = clips.remove(index)) />
                </div>
            </div>
            <input
                aria-label=move || format!("Label of clip {}", index.get().unwrap_or_default() + 1)
                placeholder=if locked { "No label" } else { "Label this step" }
                readonly=locked
                prop:value=label
                on:change=move |event| edit(&|clips, index| clips[index].label = event_target_value(&event))
            />
        </li>
    }
}
