//! Short messages at the foot of the window.

use std::fmt::Display;
use std::sync::LazyLock;

use gloo_timers::callback::Timeout;
use leptos::html;
use leptos::prelude::*;

use super::Icon;
use crate::api;

#[derive(Clone, PartialEq)]
struct Toast {
    text: String,
    failed: bool,
}

/// Not a context: a message often comes after the page that caused it has gone.
static SHOWN: LazyLock<ArcRwSignal<Vec<Toast>>> = LazyLock::new(ArcRwSignal::default);

pub fn toast(text: impl Into<String>) {
    show(Toast { text: text.into(), failed: false }, 3000);
}

pub fn toast_error(error: impl Display) {
    show(Toast { text: error.to_string(), failed: true }, 8000);
}

/// Runs calls to the server in the background, and tells the user if they fail.
pub fn attempt(calls: impl Future<Output = api::Result<()>> + 'static) {
    leptos::task::spawn_local(async move { calls.await.unwrap_or_else(toast_error) });
}

fn show(toast: Toast, for_ms: u32) {
    if !SHOWN.read_untracked().contains(&toast) {
        SHOWN.write().push(toast.clone());
        Timeout::new(for_ms, move || SHOWN.write().retain(|shown| *shown != toast)).forget();
    }
}

#[component]
pub fn Toasts() -> impl IntoView {
    let region = NodeRef::<html::Div>::new();
    // Of popovers and dialogs, the last to open is on top.
    Effect::new(move |_| {
        SHOWN.track();
        region.get().map(|region| region.hide_popover().and(region.show_popover()))
    });
    let one = |Toast { text, failed }| {
        view! { <div class="toast" class:bad=failed><Icon name=if failed { "error" } else { "done" } />{text}</div> }
    };
    view! {
        <div class="toasts" popover="manual" role="status" node_ref=region>
            {move || SHOWN.get().into_iter().map(one).collect_view()}
        </div>
    }
}
