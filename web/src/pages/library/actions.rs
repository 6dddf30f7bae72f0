//! What a member can do to one episode, to a selection, or to the collection on show.

use std::sync::Arc;

use leptos::prelude::*;
use shared::api::{CANCEL_JOB, CHANGE_EPISODE, DELETE_EPISODE, Episode, EpisodeChange, PROCESS_AGAIN, Selection};

use super::Library;
use crate::api::{self, call};
use crate::pages::parts::{Field, Form, Select, Work, choices, close_dialog, confirm, open_dialog, words, work};
use crate::pages::{DownloadMenu, links};
use crate::ui::{Button, IconButton, Menu, attempt};

pub fn menu(episode: Memo<Episode>, library: Library) -> AnyView {
    let has_job = Memo::new(move |_| episode.read().job.is_some());
    let job = move || {
        match has_job.get() {
        true => {
            let cancel = move |_| attempt(for_each(vec![episode.get()], library, async |each| call(CANCEL_JOB, &[&each.id], &()).await.map(drop))());
            view! { <Button label="Cancel processing" icon="close" on:click=cancel /> }.into_any()
        }
        false => view! { <Button label="Process again" icon="retry" on:click=move |_| process_again(vec![episode.get()], library) /> }.into_any(),
    }
    };
    view! {
        <Menu label="More" icon="more" compact=true>
            <Button label="Rename or tag" icon="edit" on:click=move |_| edit(episode.get(), library) />
            <Button label="Share" icon="share" on:click=move |_| links::share_episode(episode.get().id, &episode.read().name) />
            {job}
            <Button label="Delete" icon="delete" look="danger" on:click=move |_| delete(vec![episode.get()], library) />
        </Menu>
    }
    .into_any()
}

pub fn selection_bar(library: Library) -> AnyView {
    let Library { selected, .. } = library;
    let any = Memo::new(move |_| !selected.read().is_empty());
    let all = move || selected.get().into_values().collect::<Vec<_>>();
    let selection = Signal::derive(move || Selection::Episodes(selected.get().into_keys().collect()));
    let select_page =
        move |_| selected.write().extend(library.episodes().into_iter().map(|each| (each.id.clone(), each)));
    let bar = move || {
        view! {
            <div class="selection row" role="group" aria-label="Selection">
                <IconButton icon="close" label="Select none" on:click=move |_| selected.write().clear() />
                <strong class="grow" role="status">{move || format!("{} selected", selected.read().len())}</strong>
                <DownloadMenu selection />
                <Menu label="More for the selection" icon="more" compact=true>
                    <Button label="Select all on this page" icon="check" on:click=select_page />
                    <Button label="Tag or move" icon="tag" on:click=move |_| tag_or_move(all(), library) />
                    <Button label="Process again" icon="retry" on:click=move |_| process_again(all(), library) />
                    <Button label="Delete" icon="delete" look="danger" on:click=move |_| delete(all(), library) />
                </Menu>
            </div>
        }
    };
    (move || any.get().then(bar)).into_any()
}

pub fn for_collection(library: Library) -> AnyView {
    let shown = Memo::new(move |_| {
        let id = library.filters.query().collection?;
        library.collections?.items().into_iter().find(|each| each.id == id).map(|each| (each.id, each.name))
    });
    let buttons = |(id, name): (String, String)| {
        view! {
            <DownloadMenu selection=Selection::ApprovedIn(id.clone()) label="Download approved" />
            <Button label="Share" icon="share" on:click=move |_| links::share_collection(id.clone(), &name) />
        }
    };
    (move || shown.get().map(buttons)).into_any()
}

/// Each leaves the selection once it is done, so that after a failure only the rest are still in it.
fn for_each(
    episodes: Vec<Episode>,
    library: Library,
    act: impl AsyncFn(&Episode) -> api::Result<()> + Send + Sync + 'static,
) -> Work {
    let shared = Arc::new((episodes, act));
    work(move || {
        let shared = shared.clone();
        async move {
            let mut outcome = Ok(());
            for episode in &shared.0 {
                outcome = shared.1(episode).await;
                if outcome.is_err() {
                    break;
                }
                library.selected.try_update(|selected| selected.remove(&episode.id));
            }
            library.found.refresh();
            outcome.map(|()| close_dialog())
        }
    })
}

fn process_again(episodes: Vec<Episode>, library: Library) {
    attempt(for_each(episodes, library, async |each| call(PROCESS_AGAIN, &[&each.id], &()).await.map(drop))());
}

fn delete(episodes: Vec<Episode>, library: Library) {
    let what = if let [only] = &episodes[..] {
        format!("“{}”", only.name)
    } else {
        words::count(episodes.len(), "episode")
    };
    let consequence = "The recording, its result, comments, links and exports are removed from the server for good.";
    let act = for_each(episodes, library, async |each| call(DELETE_EPISODE, &[&each.id], &()).await);
    confirm(format!("Delete {what}?"), consequence, "Delete", act);
}

fn split_tags(text: &str) -> Vec<String> {
    text.split(',').map(|tag| tag.trim().trim_start_matches('#').into()).collect()
}

fn edit(episode: Episode, library: Library) {
    open_dialog("Rename or tag", move || {
        let [name, task, tags, collection] =
            [&episode.name, &episode.task, &episode.tags.join(", "), &episode.collection]
                .map(|text| RwSignal::new(text.clone()));
        let submit = for_each(vec![episode.clone()], library, async move |each| {
            let name = Some(name.get());
            let task = Some(task.get());
            let tags = Some(split_tags(&tags.get()));
            let change = EpisodeChange { name, task, tags, collection: Some(collection.get()), ..Default::default() };
            call(CHANGE_EPISODE, &[&each.id], &change).await.map(drop)
        });
        let options = library.collections.map(choices::collection_options).unwrap_or_default();
        view! {
            <Form button="Save" submit>
                <Field label="Name" value=name required=true />
                <Field label="Task" value=task />
                <Field label="Tags" value=tags hint="With commas between them." />
                <Select label="Collection" options value=collection choose=move |id| collection.set(id) />
            </Form>
        }
        .into_any()
    });
}

fn tag_or_move(episodes: Vec<Episode>, library: Library) {
    open_dialog(format!("Tag or move {}", words::count(episodes.len(), "episode")), move || {
        let tags = RwSignal::<String>::default();
        let collection = RwSignal::<String>::default();
        let episodes = episodes.clone();
        let submit = work(move || {
            let added = split_tags(&tags.get());
            let collection = words::given(collection.get());
            let change = async move |each: &Episode| {
                // Their tags may have changed since they were selected.
                let tags = Some([call(shared::api::EPISODE, &[&each.id], &()).await?.tags, added.clone()].concat());
                let change = EpisodeChange { tags, collection: collection.clone(), ..Default::default() };
                call(CHANGE_EPISODE, &[&each.id], &change).await.map(drop)
            };
            for_each(episodes.clone(), library, change)()
        });
        let options = library.collections.map(choices::collection_options).unwrap_or_default();
        let options =
            Signal::derive(move || [words::options(&[("", "Leave them where they are")]), options.get()].concat());
        view! {
            <Form button="Save" submit>
                <Field label="Add tags" value=tags hint="With commas between them." />
                <Select label="Move to" options value=collection choose=move |id| collection.set(id) />
            </Form>
        }
        .into_any()
    });
}
