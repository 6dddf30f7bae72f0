//! The timeline: transport, lanes and plots, and the marks laid over them.

mod marks;
mod rows;
mod transport;

use leptos::html;
use leptos::prelude::*;
use viewing::timeline::Window;
use viewing::words;

use super::Desk;
use super::gestures::{Gesture, on_gestures};
use super::watch::size_px;

/// Room for a tick's label.
const TICK_PX: f64 = 56.0;

#[component]
pub fn Timeline(desk: Desk) -> impl IntoView {
    let Desk { controls, footage, .. } = desk;
    let track = NodeRef::<html::Div>::new();
    let window = RwSignal::new(Window::whole(footage.frame_count()));
    let size_px = size_px(track);
    let rate_hz = footage.frame_rate_hz();
    Effect::new(move || {
        let frame = controls.frame.get();
        window.maybe_update(|window| std::mem::replace(window, window.showing(frame)) != *window);
    });
    scrub(desk, track, window, size_px);
    let ticks = move || {
        let ticks: Vec<_> = window.get().ticks(rate_hz, (size_px.get()[0] / TICK_PX) as usize).collect();
        let decimals = usize::from(ticks.iter().any(|(_, time_s)| time_s.fract() > 1e-3));
        let tick = |(share, time_s)| view! { <span style:left=percent(share)>{words::time(time_s, decimals)}</span> };
        ticks.into_iter().map(tick).collect_view()
    };
    // A screen reader would otherwise be told of every frame that plays.
    let resting =
        Memo::new(move |last| last.copied().filter(|_| controls.playing.get()).unwrap_or_else(|| controls.frame.get()));
    view! {
        <section class="timeline" aria-label="Timeline">
            <transport::Transport desk window />
            <div class="rows">
                <rows::Labels desk />
                <div
                    class="track"
                    node_ref=track
                    role="slider"
                    tabindex="0"
                    aria-label="Frame"
                    aria-valuemin="0"
                    aria-valuemax=footage.frame_count() - 1
                    aria-valuenow=resting
                >
                    <div class="ruler">{ticks}</div>
                    <marks::Clips desk window />
                    <rows::Graphs desk window />
                    <marks::Marks desk window />
                    <div class="playhead" style:translate=move || percent(window.get().share(controls.frame.get() as f64 + 0.5))></div>
                </div>
            </div>
        </section>
    }
}

/// A drag moves the playhead, and with Shift it also selects the range that it covers.
fn scrub(desk: Desk, track: NodeRef<html::Div>, window: RwSignal<Window>, size_px: Signal<[f64; 2]>) {
    let anchor = StoredValue::new(0);
    on_gestures(track, move |gesture| {
        let share = |[x, _]: [f64; 2]| x / size_px.get()[0].max(1.0);
        let frame_at = |at_px| window.get().frame_at(share(at_px).clamp(0.0, 0.9999));
        match gesture {
            Gesture::Press { at_px } => {
                anchor.set_value(frame_at(at_px));
                desk.seek(frame_at(at_px));
            }
            Gesture::Drag { at_px, aside, .. } => {
                let (from, to) = (anchor.get_value(), frame_at(at_px));
                desk.controls.playing.set(desk.controls.playing.get() && from == to);
                desk.seek(to);
                if aside {
                    desk.controls.range.set(Some(from.min(to)..from.max(to) + 1));
                }
            }
            Gesture::Slide { by_px } => window.set(window.get().slid(-share(by_px))),
            Gesture::Zoom { doublings, about_px } => window.set(window.get().zoomed(doublings, share(about_px))),
            Gesture::Tap { .. } => {}
        }
    });
}

fn percent(share: f64) -> String {
    format!("{:.3}%", share * 100.0)
}
