//! The viewer: one episode's cameras, 3D view and timeline, and the tools to review it.

mod controls;
mod footage;
mod gestures;
mod header;
mod job;
mod keys;
mod live;
mod panel;
mod stage;
mod timeline;
mod watch;

use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_params_map};
use shared::api::{EPISODE, Episode};
use viewing::address::Address;

use self::controls::Controls;
use self::footage::{Basics, Footage, Source};
use self::live::Live;
use crate::api;
use crate::ui::{Loading, Problem, Title, TopBar};

/// Everything that a part of the viewer may need.
#[derive(Clone, Copy)]
struct Desk {
    live: Live,
    controls: Controls,
    footage: Footage,
}

/// Here and for each result, a keyed list of one gives new elements where Leptos would patch the old: a canvas
/// and a video cannot be handed on.
#[component]
pub fn Viewer() -> impl IntoView {
    let parameters = use_params_map();
    let location = use_location();
    let id = Memo::new(move |_| parameters.read().get("id").unwrap_or_default());
    view! {
        <For each=move || [id.get()] key=String::clone let:id>
            <Opening id address=Address::parse(&location.search.get_untracked()) />
        </For>
    }
}

#[component]
fn Opening(id: String, address: Address) -> impl IntoView {
    let found = LocalResource::new(move || {
        let id = id.clone();
        async move { api::call(EPISODE, &[&id], &()).await }
    });
    let closed = RwSignal::new(None);
    move || match closed.get().map(Err).or_else(|| found.get()) {
        Some(Ok(episode)) => view! { <Opened episode address=address.clone() closed /> }.into_any(),
        Some(Err(error)) => view! {
            <Title text="Episode" />
            <TopBar />
            <main class="page">
                <Problem error retry=move || found.refetch() />
                <p class="row centre"><a href="/">"Go to the library, or sign in"</a></p>
            </main>
        }
        .into_any(),
        None => view! { <TopBar /> <main class="page"><Loading what="the episode" /></main> }.into_any(),
    }
}

/// The controls outlive the footage, so a finished result takes a preview's place at the same frame and view.
#[component]
fn Opened(episode: Episode, address: Address, closed: RwSignal<Option<api::Error>>) -> impl IntoView {
    let live = Live::follow(episode, closed);
    let controls = Controls::new(address);
    let source = Memo::new(move |_| Source::of(&live.episode.read()));
    let basics = LocalResource::new(move || {
        let source = source.get();
        async move { Some(Basics::load(source?).await) }
    });
    let loaded = move || basics.get().flatten().and_then(Result::ok);
    let instead = move || match (basics.get().flatten(), source.read().is_some()) {
        (Some(Ok(_)), _) => ().into_any(),
        (Some(Err(error)), _) => view! { <Problem error retry=move || basics.refetch() /> }.into_any(),
        (None, true) => view! { <Loading what="the episode" /> }.into_any(),
        (None, false) => view! { <job::NoResult live /> }.into_any(),
    };
    view! {
        <Title text=Memo::new(move |_| live.episode.read().name.clone()) />
        <div class="viewer" style:--left=css_colour(shared::palette::HANDS[0]) style:--right=css_colour(shared::palette::HANDS[1])>
            <header::Header live controls />
            <main>
                <For each=loaded key=|basics| basics.source.revision.clone() let:basics>
                    <Review live controls basics />
                </For>
                {instead}
            </main>
        </div>
    }
}

#[component]
fn Review(live: Live, controls: Controls, basics: Basics) -> impl IntoView {
    let desk = Desk { live, controls, footage: Footage::stream(basics, live, controls) };
    desk.keep_in_address();
    view! {
        <div class="desk">
            <job::Banner desk />
            <stage::Stage desk />
            <timeline::Timeline desk />
        </div>
        <panel::Panel desk />
        <keys::Keys desk />
    }
}

fn css_colour([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
