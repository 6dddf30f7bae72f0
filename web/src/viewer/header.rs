//! The bar above the viewer.

use leptos::prelude::*;
use shared::api::{Episode, pages};
use viewing::words;

use super::controls::Controls;
use super::live::Live;
use crate::ui::{Button, IconButton, TopBar, copy};

#[component]
pub fn Header(live: Live, controls: Controls) -> impl IntoView {
    let (name, about) = (live.part(|episode| episode.name.clone()), live.part(about));
    let copy_link = move |_| {
        let origin = location().origin().unwrap_or_default();
        copy(&format!("{origin}{}?{}", pages::episode(&live.id()), controls.address()), "Link to this frame");
    };
    let Controls { panel_open, keys_open, .. } = controls;
    view! {
        <TopBar>
            <div class="episode-title grow">
                <h1 class="one-line">{name}</h1>
                <p class="soft small one-line">{about}</p>
            </div>
            <span role="status">
                <Show when=move || live.offline.get()>
                    <span class="badge warn">"Reconnecting…"</span>
                </Show>
            </span>
            <Button label="Copy link" icon="link" on:click=copy_link />
            <div class="row desktop-only">
                <IconButton icon="keyboard" label="Keys" on:click=move |_| keys_open.set(true) />
                <IconButton
                    icon="panel"
                    label="Side panel"
                    attr:aria-expanded=move || panel_open.get().to_string()
                    on:click=move |_| panel_open.set(!panel_open.get())
                />
            </div>
        </TopBar>
    }
}

fn about(episode: &Episode) -> String {
    let length = if episode.duration_s > 0.0 {
        words::time(episode.duration_s, usize::from(episode.duration_s < 10.0))
    } else {
        String::new()
    };
    let parts = [&episode.task, &episode.collection_name, &episode.collector, &length];
    parts.into_iter().filter(|part| !part.is_empty()).map(String::as_str).collect::<Vec<_>>().join(" · ")
}
