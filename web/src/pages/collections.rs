//! Collections and stored rigs.

use leptos::prelude::*;
use shared::api::{CREATE_COLLECTION, Collection, DELETE_COLLECTION, Id, Naming, RENAME_COLLECTION, Selection, pages};

use super::parts::choices::{self, Collections};
use super::parts::{Entry, Field, Form, Heading, Page, close_dialog, confirm, open_dialog, words, work};
use super::{DownloadMenu, links, rigs};
use crate::api::call;
use crate::ui::{Button, Menu};

pub fn page() -> AnyView {
    let collections = choices::collections();
    let create = move |_| open_dialog("New collection", move || naming_form(None, String::new(), collections));
    view! {
        <Page title="Collections" width="medium">
            <Heading text="Collections" about="Each holds the episodes of one project, site or data set.">
                <Button label="New collection" icon="add" look="primary" on:click=create />
            </Heading>
            {collections.list("the collections", "", move |collection| entry(collection, collections))}
            {rigs::section()}
        </Page>
    }
    .into_any()
}

fn entry(collection: Collection, collections: Collections) -> AnyView {
    let Collection { id, name: title, episodes, approved, duration_s } = collection;
    let detail = match episodes {
        0 => "Empty".into(),
        _ => format!("{} · {} · {approved} approved", words::count(episodes, "episode"), words::length(duration_s)),
    };
    let address = pages::collection(&id);
    let selection = Selection::ApprovedIn(id.clone());
    let id = StoredValue::new(id);
    let name = StoredValue::new(title.clone());
    let rename =
        move |_| open_dialog("Rename", move || naming_form(Some(id.get_value()), name.get_value(), collections));
    let delete = move |_| {
        let act = work(move || async move {
            call(DELETE_COLLECTION, &[&id.get_value()], &()).await.map(|()| collections.refresh())
        });
        confirm(
            format!("Delete “{}”?", name.get_value()),
            "Its links stop working. It must be empty first.",
            "Delete",
            act,
        );
    };
    view! {
        <Entry icon="folder" title detail address>
            {(approved > 0).then(|| view! { <DownloadMenu selection label="Download approved" compact=true /> })}
            <Menu label="More" icon="more" compact=true>
                <Button label="New upload link" icon="upload" on:click=move |_| links::ask_for_upload_link(Some(id.get_value()), None) />
                <Button label="Share" icon="share" on:click=move |_| links::share_collection(id.get_value(), &name.get_value()) />
                <Button label="Rename" icon="edit" on:click=rename />
                <Button label="Delete" icon="delete" look="danger" on:click=delete />
            </Menu>
        </Entry>
    }
    .into_any()
}

fn naming_form(id: Option<Id>, name: String, collections: Collections) -> AnyView {
    let button = if id.is_some() { "Rename" } else { "Create" };
    let id = StoredValue::new(id);
    let name = RwSignal::new(name);
    let submit = work(move || async move {
        let naming = Naming { name: name.get() };
        match id.get_value() {
            Some(id) => call(RENAME_COLLECTION, &[&id], &naming).await?,
            None => drop(call(CREATE_COLLECTION, &[], &naming).await?),
        }
        collections.refresh();
        close_dialog();
        Ok(())
    });
    view! { <Form button submit><Field label="Name" value=name required=true /></Form> }.into_any()
}
