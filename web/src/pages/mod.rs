//! Which page each address shows.

use leptos::prelude::*;
use leptos_router::components::{Route, Routes};
use leptos_router::path;

use crate::ui::{Empty, Title, TopBar};
use crate::viewer::Viewer;

#[component]
pub fn Pages() -> impl IntoView {
    view! {
        <Routes fallback=NotFound>
            <Route path=path!("/episodes/:id") view=Viewer />
        </Routes>
    }
}

#[component]
fn NotFound() -> impl IntoView {
    view! {
        <Title text="No such page" />
        <TopBar />
        <main class="page">
            <Empty icon="search" title="There is no page at this address">
                <p>"Check that the whole link was copied."</p>
                <a class="button" href="/">"Go to the library"</a>
            </Empty>
        </main>
    }
}
