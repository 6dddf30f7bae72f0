//! Stored rigs.

use leptos::html;
use leptos::prelude::*;
use shared::api::{DELETE_RIG, NewRig, STORE_RIG, StoredRig};

use super::parts::choices::{self, Rigs};
use super::parts::files::read;
use super::parts::{Entry, Field, Form, Heading, confirm, open_dialog, words, work};
use super::rig_drawing::understood;
use crate::api::call;
use crate::ui::{Button, IconButton};

/// More than the server takes, so that a video picked by mistake is refused without being read whole.
const MAX_BYTES: u64 = 1 << 20;

pub fn section() -> AnyView {
    let rigs = choices::rigs();
    let about = "Store a rig's calibration and name it in an upload link: collectors then send only videos and IMU.";
    view! {
        <section class="stack">
            <Heading minor=true text="Stored rigs" about>
                <Button label="Store a rig" icon="add" on:click=move |_| open_dialog("Store a rig", move || form(rigs)) />
            </Heading>
            {rigs.list("the rigs", "No rig is stored.", move |rig| entry(rig, rigs))}
        </section>
    }
    .into_any()
}

fn show(rig: StoredRig) {
    open_dialog(rig.name, move || understood(&rig.check));
}

fn entry(rig: StoredRig, rigs: Rigs) -> AnyView {
    let about = rig
        .check
        .calibration
        .as_ref()
        .map(|found| format!("{} · {}", words::count(found.rig.cameras.len(), "camera"), found.file));
    let title = rig.name.clone();
    let detail = words::joined(&[&about.unwrap_or_default(), &words::date(rig.created_ms)]);
    let rig = StoredValue::new(rig);
    let delete = move |_| {
        let act =
            work(move || async move { call(DELETE_RIG, &[&rig.get_value().id], &()).await.map(|()| rigs.refresh()) });
        confirm(
            format!("Delete “{}”?", rig.read_value().name),
            "Episodes keep the calibration that they were made with.",
            "Delete",
            act,
        );
    };
    view! {
        <Entry icon="camera" title detail>
            <IconButton icon="eye" label="Show the rig" on:click=move |_| show(rig.get_value()) />
            <IconButton icon="delete" label="Delete the rig" on:click=delete />
        </Entry>
    }
    .into_any()
}

fn form(rigs: Rigs) -> AnyView {
    let name = RwSignal::default();
    let input = NodeRef::<html::Input>::new();
    let submit = work(move || async move {
        let Some(file) = input.get().and_then(|input| input.files()?.get(0)) else { return Ok(()) };
        let name = name.get();
        let bytes = read(&file, 0..MAX_BYTES).await?;
        let new = NewRig { name, file_name: file.name(), calibration: bytes };
        show(call(STORE_RIG, &[], &new).await?);
        rigs.refresh();
        Ok(())
    });
    view! {
        <Form button="Check and store" submit>
            <Field label="Name" value=name placeholder="Helmet 3" required=true />
            <label class="field">
                <span>"Calibration file"</span>
                <input type="file" required node_ref=input />
                <small>"Such as a Kalibr camchain. Each unit of a rig needs its own."</small>
            </label>
        </Form>
    }
    .into_any()
}
