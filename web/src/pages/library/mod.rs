//! The library: every episode that the visitor may see.

mod actions;
mod card;
mod filters;

use std::collections::BTreeMap;

use leptos::prelude::*;
use shared::api::{EPISODES, Episode, EpisodePage, EpisodeQuery, Id, pages};

use self::filters::Filters;
use super::parts::choices::{self, Collections};
use super::parts::{Fetched, Heading, Page, words};
use super::upload;
use crate::api::{call, session};
use crate::ui::{Button, Empty, Icon};

/// Fills whole rows of two, three or four.
const PAGE_SIZE: u32 = 48;
const WHILE_JOBS_RUN_MS: u32 = 1000;
const OTHERWISE_MS: u32 = 10_000;

#[derive(Clone, Copy)]
struct Library {
    filters: Filters,
    found: Fetched<EpisodePage>,
    /// Absent for a guest.
    collections: Option<Collections>,
    /// It may span pages.
    selected: RwSignal<BTreeMap<Id, Episode>>,
}

pub fn page() -> AnyView {
    let filters = Filters::in_address();
    let is_member = session().read_untracked().member.is_some();
    let fetch = move || {
        let query = EpisodeQuery { limit: Some(PAGE_SIZE), ..filters.query() };
        async move { call(EPISODES, &[], &query).await }
    };
    let pause = |page: &EpisodePage| {
        Some(if page.episodes.iter().any(|each| each.job.is_some()) { WHILE_JOBS_RUN_MS } else { OTHERWISE_MS })
    };
    let found = Fetched::polled(fetch, pause);
    let library =
        Library { filters, found, collections: is_member.then(choices::collections), selected: RwSignal::default() };
    let total = Memo::new(move |_| found.value.with(|page| page.as_ref().map(|page| page.total)));
    let is_new = Memo::new(move |_| total.get() == Some(0) && !filters.narrow());
    let about = Signal::derive(move || {
        total.get().filter(|_| !is_new.get()).map(|total| words::count(total, "episode")).unwrap_or_default()
    });
    let title = if is_member { "Library" } else { "Shared with you" };
    let main_button = move || match is_member {
        true => view! { <a class="button primary" href=pages::UPLOAD><Icon name="upload" />"Upload"</a> }.into_any(),
        false => view! { <a class="button quiet" href="/sign-in">"Sign in"</a> }.into_any(),
    };
    let content = move || match is_new.get() {
        true => welcome(is_member),
        false => view! { {filters.bar(library.collections)} {library.results()} }.into_any(),
    };
    view! {
        <Page title>
            <Heading text=title about>{actions::for_collection(library)}{main_button()}</Heading>
            {found.once_there("the library", move || content.into_any())}
            {is_member.then(|| (actions::selection_bar(library), upload::drop_target()))}
        </Page>
    }
    .into_any()
}

impl Library {
    fn episodes(self) -> Vec<Episode> {
        self.found.value.get().map(|page| page.episodes).unwrap_or_default()
    }

    fn results(self) -> AnyView {
        let filters = self.filters;
        let none = Memo::new(move |_| self.episodes().is_empty());
        let nothing = move || {
            none.get().then(|| {
                view! {
                    <Empty icon="search" title="No episode matches">
                        <p>"Try fewer words, or fewer filters."</p>
                        <Button label="Show all" on:click=move |_| filters.change(|query| *query = EpisodeQuery::default()) />
                    </Empty>
                }
            })
        };
        view! {
            {nothing}
            <ul class="episodes plain-list">
                <For each=move || self.episodes() key=|episode| episode.id.clone() children=move |episode| card::card(episode, self) />
            </ul>
            {move || self.pager()}
        }
        .into_any()
    }

    fn pager(self) -> Option<AnyView> {
        let total = self.found.value.with(|page| page.as_ref().map_or(0, |page| page.total as u32));
        let offset = self.filters.query().offset.unwrap_or(0);
        let link = |name: &'static str, to: Option<u32>| {
            to.map(|to| view! { <a class="button" href=self.filters.address_from(to)>{name}</a> })
        };
        (total > PAGE_SIZE).then(|| {
            view! {
                <nav class="row pager" aria-label="Pages of episodes">
                    {link("Previous", (offset > 0).then(|| offset.saturating_sub(PAGE_SIZE)))}
                    <span class="soft figures">{format!("{} to {} of {total}", offset + 1, total.min(offset + PAGE_SIZE))}</span>
                    {link("Next", Some(offset + PAGE_SIZE).filter(|&next| next < total))}
                </nav>
            }
            .into_any()
        })
    }
}

fn welcome(is_member: bool) -> AnyView {
    if !is_member {
        return view! { <Empty icon="folder" title="Nothing is here yet"><p>"Episodes appear as they are added."</p></Empty> }.into_any();
    }
    view! {
        <div class="card welcome">
            <Empty icon="upload" title="Start with a recording">
                <p>"Drop a folder, a zip or an MCAP anywhere on this page. Or watch a short sample go from video to head and hands."</p>
                {upload::try_the_sample("primary")}
            </Empty>
        </div>
    }
    .into_any()
}
