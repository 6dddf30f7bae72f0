//! The one dialog that the pages share.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;

use super::{Form, Work, work};
use crate::ui::Dialog;

type Content = Arc<dyn Fn() -> AnyView + Send + Sync>;

/// Not a context: a dialog is often closed by a call that outlives the button that began it.
static SHOWN: LazyLock<ArcRwSignal<Option<(String, Content)>>> = LazyLock::new(ArcRwSignal::default);

pub fn open_dialog(title: impl Into<String>, content: impl Fn() -> AnyView + Send + Sync + 'static) {
    SHOWN.set(Some((title.into(), Arc::new(content))));
}

pub fn close_dialog() {
    SHOWN.set(None);
}

/// Asks before something that cannot be undone.
pub fn confirm(question: String, consequence: &'static str, button: &'static str, act: Work) {
    open_dialog(question, move || {
        let act = act.clone();
        let submit = work(move || {
            let done = act();
            async move { done.await.map(|()| close_dialog()) }
        });
        view! { <Form button look="danger" submit><p>{consequence}</p></Form> }.into_any()
    });
}

#[component]
pub fn Dialogs() -> impl IntoView {
    // Going back leaves the page that the dialog was about.
    window_event_listener(leptos::ev::popstate, |_| close_dialog());
    move || {
        SHOWN.get().map(|(title, content)| {
            view! { <Dialog open=RwSignal::new(true) title>{untrack(|| content())}</Dialog> }.into_any()
        })
    }
}
