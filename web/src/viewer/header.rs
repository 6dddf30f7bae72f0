//! The bar above the viewer.

use leptos::prelude::*;
use shared::api::{Episode, Right, Selection, pages};

use super::controls::Controls;
use super::live::Live;
use crate::pages::parts::words;
use crate::pages::{DownloadMenu, ShareDialog};
use crate::ui::{Button, IconButton, TopBar, copy};

#[component]
pub fn Header(live: Live, controls: Controls) -> impl IntoView {
    let name = live.part(|episode| episode.name.clone());
    let about = live.part(about);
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
            {live.may(Right::Edit).then(|| view! { <Sharing live controls /> })}
            <IconButton icon="link" label="Copy the link to this frame" class:wide-only=live.may(Right::Edit) on:click=copy_link />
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

#[component]
fn Sharing(live: Live, controls: Controls) -> impl IntoView {
    let open = RwSignal::new(false);
    let no_result = live.part(|episode| episode.outcome.is_none());
    let share = move |_| {
        controls.playing.set(false);
        open.set(true);
    };
    view! {
        <Button label="Share this frame" icon="share" on:click=share />
        <ShareDialog open episode=live.id() query=Signal::derive(move || controls.address().to_string()) />
        <Show when=move || !no_result.get()>
            <DownloadMenu selection=Selection::Episodes(vec![live.id()]) />
        </Show>
    }
}

fn about(episode: &Episode) -> String {
    let length = if episode.duration_s > 0.0 { words::length(episode.duration_s) } else { String::new() };
    words::joined(&[&episode.task, &episode.collection_name, &episode.collector, &length])
}
