//! The row of buttons above the lanes.

use leptos::prelude::*;
use viewing::timeline::Window;
use viewing::words;

use crate::ui::{Button, IconButton};
use crate::viewer::Desk;
use crate::viewer::controls::{Controls, SPEEDS};

#[component]
pub fn Transport(desk: Desk, window: RwSignal<Window>) -> impl IntoView {
    let footage = desk.footage;
    let Controls { frame, playing, speed, looping, range, .. } = desk.controls;
    let rate_hz = footage.frame_rate_hz();
    let is_playing = Memo::new(move |_| playing.get());
    let zoom = move |doublings| {
        window.update(|window| *window = window.zoomed(doublings, window.share(frame.get() as f64).clamp(0.0, 1.0)))
    };
    let speed_option = move |option: f64| view! { <option value=option prop:selected=move || speed.get() == option>{format!("{option}×")}</option> };
    let range_button = move || {
        range.get().map(|frames| {
            view! { <Button label=words::times(&frames, rate_hz) icon="close" look="quiet range figures" attr:title="Clear the range" on:click=move |_| range.set(None) /> }
        })
    };
    view! {
        <div class="transport">
            <div class="row play">
                <IconButton icon="step-back" label="Previous frame" on:click=move |_| desk.step(-1) />
                <IconButton
                    icon=Signal::derive(move || if is_playing.get() { "pause" } else { "play" })
                    label=Signal::derive(move || if is_playing.get() { "Pause" } else { "Play" }.to_string())
                    on:click=move |_| desk.toggle_play()
                />
                <IconButton icon="step-forward" label="Next frame" on:click=move |_| desk.step(1) />
            </div>
            <p class="clock figures">
                <strong>{move || words::time(frame.get() as f64 / rate_hz, 2)}</strong>
                <span class="soft small">"frame "{frame}</span>
            </p>
            <select aria-label="Speed" on:change=move |event| speed.set(event_target_value(&event).parse().unwrap_or(1.0))>
                {SPEEDS.map(speed_option).collect_view()}
            </select>
            <div class="row ranging">
                <IconButton icon="loop" label="Loop" attr:aria-pressed=move || looping.get().to_string() on:click=move |_| looping.set(!looping.get()) />
                <IconButton icon="range-start" label="Start the range here" on:click=move |_| desk.start_range_here() />
                <IconButton icon="range-end" label="End the range here" on:click=move |_| desk.end_range_here() />
                {range_button}
            </div>
            <Doubts desk />
            <div class="row zooming wide-only">
                <IconButton icon="zoom-out" label="Show more time" attr:disabled=move || window.get().is_whole() on:click=move |_| zoom(-1.0) />
                <IconButton icon="zoom-in" label="Show less time" on:click=move |_| zoom(1.0) />
            </div>
        </div>
    }
}

/// Why the playhead's stretch is doubtful, and the way to the next one.
#[component]
fn Doubts(desk: Desk) -> impl IntoView {
    let report = desk.footage.report;
    let reason = Memo::new(move |_| {
        let frame = desk.controls.frame.get();
        report
            .read()
            .as_ref()?
            .doubts
            .iter()
            .find(|doubt| doubt.frames.contains(&frame))
            .map(|doubt| doubt.reason.clone())
    });
    let none = move || report.read().as_ref().is_none_or(|report| report.doubts.is_empty());
    view! {
        <p class="doubt-here small one-line grow wide-only" title=reason>{reason}</p>
        <Button label="Next doubt" icon="warning" look="quiet next-doubt" attr:hidden=none on:click=move |_| desk.go_to_doubt(false) />
    }
}
