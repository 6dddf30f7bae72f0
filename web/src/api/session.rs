//! Who is looking, which every page needs to know first.

use leptos::prelude::*;
use shared::api::{KEY_FRAGMENT, PRESENT_KEY, PresentedKey, SESSION, Session};
use wasm_bindgen::JsValue;

use super::{Result, call};
use crate::ui::{Problem, TopBar};

/// Set it after signing in or out.
pub fn session() -> RwSignal<Session> {
    expect_context()
}

/// Shows `children` once the session is known, or why the link that was opened does not work.
#[component]
pub fn WithSession(children: ChildrenFn) -> impl IntoView {
    let session = RwSignal::new(Session::default());
    provide_context(session);
    let opened = LocalResource::new(move || async move { open().await.map(|found| session.set(found)) });
    // A link to the page that is already open changes only the fragment.
    window_event_listener(leptos::ev::hashchange, |_| _ = key_in_address().map(|_| location().reload()));
    move || match opened.get() {
        None => view! { <main class="starting"><span class="spinner" role="img" aria-label="Loading"></span></main> }
            .into_any(),
        Some(Ok(())) => untrack(|| children()),
        Some(Err(error)) => {
            view! { <TopBar /> <main class="page"><Problem error retry=move || opened.refetch() /></main> }.into_any()
        }
    }
}

async fn open() -> Result<Session> {
    let Some(key) = key_in_address() else { return call(SESSION, &[], &()).await };
    let answer = call(PRESENT_KEY, &[], &PresentedKey { key }).await;
    // The key stays only while it may be needed for another try.
    if !answer.as_ref().is_err_and(super::Error::is_passing) {
        let without_key = location().pathname().unwrap_or_default() + &location().search().unwrap_or_default();
        _ = window()
            .history()
            .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&without_key)));
    }
    answer
}

fn key_in_address() -> Option<String> {
    location().hash().ok()?.strip_prefix(KEY_FRAGMENT).map(Into::into)
}
