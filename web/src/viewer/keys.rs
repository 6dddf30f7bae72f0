//! The keyboard: one table both answers keys and lists them.

use leptos::ev;
use leptos::prelude::*;
use shared::api::{Decision, Right};
use viewing::address::{Layer, Overlay};
use viewing::layout::{Pane, panes};
use viewing::orbit::Viewpoint;
use web_sys::{Element, KeyboardEvent};

use super::{Desk, panel};
use crate::ui::Dialog;

struct Binding {
    /// As [`name_of`] gives them.
    keys: &'static [&'static str],
    does: &'static str,
    needs: Right,
    /// Given which of the keys it was.
    act: fn(Desk, usize),
}

const fn key(keys: &'static [&'static str], does: &'static str, act: fn(Desk, usize)) -> Binding {
    Binding { keys, does, needs: Right::View, act }
}

const fn needing(needs: Right, binding: Binding) -> Binding {
    Binding { needs, ..binding }
}

const STEPS: [isize; 2] = [-1, 1];

#[rustfmt::skip]
const GROUPS: [(&str, &[Binding]); 3] = [
    ("Play", &[
        key(&["Space"], "Play or pause", |desk, _| desk.toggle_play()),
        key(&["←", "→"], "One frame", |desk, way| desk.step(STEPS[way])),
        key(&["Shift ←", "Shift →"], "One second", |desk, way| desk.step(STEPS[way] * desk.footage.frame_rate_hz().round() as isize)),
        key(&["Home", "End"], "First or last frame", |desk, end| desk.seek([0, usize::MAX][end])),
        key(&["<", ">"], "Slower or faster", |desk, way| desk.controls.change_speed(STEPS[way])),
        key(&["N", "Shift N"], "Next or last doubt", |desk, way| desk.go_to_doubt(way == 1)),
        key(&["I", "O"], "Start or end a range", |desk, end| [Desk::start_range_here, Desk::end_range_here][end](desk)),
        key(&["X"], "Clear the range", |desk, _| desk.controls.range.set(None)),
        key(&["L"], "Loop", |desk, _| desk.controls.looping.update(|on| *on = !*on)),
    ]),
    ("Look", &[
        key(&["1", "2", "3", "4", "5", "6", "7", "8"], "Enlarge a camera", enlarge_camera),
        key(&["0"], "Enlarge the 3D view", |desk, _| desk.controls.toggle_enlarged(Pane::Scene)),
        key(&["Esc"], "Show all views", |desk, _| back_out(desk)),
        key(&["H"], "Mesh, skeleton or neither", |desk, _| desk.controls.view.update(|view| view.overlay = [Overlay::Skeleton, Overlay::Off, Overlay::Mesh][view.overlay as usize])),
        key(&["U"], "Undistort", |desk, _| desk.controls.toggle_undistorted()),
        key(&["D"], "Depth", |desk, _| desk.controls.toggle_layer(Layer::Depth)),
        key(&["B"], "Other people's hands", |desk, _| desk.controls.toggle_layer(Layer::Others)),
        key(&["V"], "Follow, orbit or eyes", |desk, _| desk.controls.view.update(|view| view.look_from([Viewpoint::Orbit, Viewpoint::Eyes, Viewpoint::Follow][view.viewpoint as usize]))),
        key(&["M"], "Measure", |desk, _| desk.controls.toggle_measuring()),
    ]),
    ("Review", &[
        needing(Right::Comment, key(&["C"], "Comment", |desk, _| panel::start_comment(desk))),
        needing(Right::Edit, key(&["S"], "Split here", |desk, _| panel::split_here(desk))),
        needing(Right::Edit, key(&["A"], "Approve", |desk, _| desk.controls.deciding.set(Some(Decision::Approved)))),
        needing(Right::Edit, key(&["R"], "Reject", |desk, _| desk.controls.deciding.set(Some(Decision::Rejected)))),
        needing(Right::Edit, key(&["G"], "Next unreviewed", |desk, _| desk.go_to_next_unreviewed())),
        key(&["P"], "Side panel", |desk, _| desk.controls.panel_open.update(|open| *open = !*open)),
        key(&["?"], "This list", |desk, _| desk.controls.keys_open.set(true)),
    ]),
];

/// Counted from the left, as they are laid out.
fn enlarge_camera(desk: Desk, place: usize) {
    if let Some(&pane @ Pane::Camera(_)) = panes(&desk.footage.manifest()).get(place) {
        desk.controls.toggle_enlarged(pane);
    }
}

fn back_out(desk: Desk) {
    if desk.controls.marks.write().take().is_none() {
        desk.controls.view.update(|view| view.enlarge(None));
    }
}

/// Answers keys, and holds the dialog that lists them.
#[component]
pub fn Keys(desk: Desk) -> impl IntoView {
    // Space presses a button that Tab has reached, but plays after a button was merely clicked.
    let tabbed = StoredValue::new(false);
    let clicks = window_event_listener(ev::pointerdown, move |_| tabbed.set_value(false));
    let presses = window_event_listener(ev::keydown, move |event| {
        tabbed.update_value(|tabbed| *tabbed |= event.key() == "Tab");
        if !is_taken(&event, tabbed.get_value()) {
            answer(desk, &event);
        }
    });
    on_cleanup(move || [clicks, presses].into_iter().for_each(WindowListenerHandle::remove));
    let group = move |(title, bindings): (&'static str, &'static [Binding])| {
        let rows = bindings.iter().filter(|binding| desk.live.may(binding.needs)).map(|binding| {
            let keys = if binding.keys.len() > 2 { &["1–8"] } else { binding.keys };
            view! { <div><dt>{binding.does}</dt><dd>{keys.iter().map(|key| view! { <kbd>{*key}</kbd> }).collect_view()}</dd></div> }
        });
        view! { <section><h3>{title}</h3><dl>{rows.collect_view()}</dl></section> }
    };
    view! {
        <Dialog open=desk.controls.keys_open title="Keys" wide=true>
            <div class="keys">{GROUPS.map(group).collect_view()}</div>
            <p class="soft small">
                "Drag a view to move or turn it, with Shift to pan in 3D, and scroll to zoom. Or reach it with Tab, and use the \
                 arrows, + and −. On the timeline, scroll to zoom and drag with Shift to select a range."
            </p>
        </Dialog>
    }
}

/// Whether the key is the browser's, a field's, a dialog's or a focused control's.
fn is_taken(event: &KeyboardEvent, tabbed: bool) -> bool {
    let inside = |selector| event_target::<Element>(event).closest(selector).is_ok_and(|found| found.is_some());
    let covered = document().query_selector("dialog[open], .menu:popover-open").is_ok_and(|found| found.is_some());
    let pressing = tabbed && event.key() == " " && inside("button, summary");
    event.ctrl_key()
        || event.meta_key()
        || event.alt_key()
        || event.default_prevented()
        || covered
        || pressing
        || inside("input, textarea")
}

fn answer(desk: Desk, event: &KeyboardEvent) {
    let name = name_of(event);
    for binding in GROUPS.iter().flat_map(|(_, bindings)| *bindings).filter(|binding| desk.live.may(binding.needs)) {
        if let Some(which) = binding.keys.iter().position(|key| *key == name) {
            event.prevent_default();
            (binding.act)(desk, which);
        }
    }
}

/// Shift is named only where it does not change the character.
fn name_of(event: &KeyboardEvent) -> String {
    let shifted = |name: &str| if event.shift_key() { format!("Shift {name}") } else { name.into() };
    match event.key().as_str() {
        " " => "Space".into(),
        "Escape" => "Esc".into(),
        "ArrowLeft" => shifted("←"),
        "ArrowRight" => shifted("→"),
        letter if letter.len() == 1 && letter.chars().all(char::is_alphabetic) => shifted(&letter.to_ascii_uppercase()),
        other => other.into(),
    }
}
