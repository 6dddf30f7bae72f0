//! The viewer.

use leptos::prelude::*;

use crate::ui::{Loading, TopBar};

#[component]
pub fn Viewer() -> impl IntoView {
    view! {
        <TopBar />
        <main class="page">
            <Loading what="the episode" />
        </main>
    }
}
