//! Exports: the menu that starts one, its progress, and the list of those that are ready.

use leptos::prelude::*;
use shared::api::{
    DELETE_EXPORT, EXPORT, EXPORT_FILE, EXPORTS, Export, ExportFormat, ExportStatus, NewExport, START_EXPORT, Selection,
};

use super::parts::{Entry, Fetched, Heading, Page, close_dialog, notice, open_dialog, words};
use crate::api::call;
use crate::ui::{Button, FindingNotice, Icon, IconButton, Menu, attempt};

const FORMATS: [(ExportFormat, &str, &str); 8] = [
    (ExportFormat::Lerobot, "LeRobot", "One data set to train on, with video"),
    (ExportFormat::Mcap, "MCAP", "For Foxglove and ROS tools"),
    (ExportFormat::Mp4, "Video", "MP4 with the hands drawn on"),
    (ExportFormat::Gltf, "glTF", "Animated hands for 3D tools"),
    (ExportFormat::Npz, "NumPy", "Poses and joints as arrays"),
    (ExportFormat::Csv, "CSV", "Tables for a spreadsheet"),
    (ExportFormat::Tum, "TUM", "The head's path"),
    (ExportFormat::Colmap, "COLMAP", "Keyframes and the map"),
];
const POLL_MS: u32 = 500;

fn name_of(format: ExportFormat) -> &'static str {
    FORMATS.iter().find(|(each, ..)| *each == format).map_or("", |(_, name, _)| name)
}

fn is_under_way(export: &Export) -> bool {
    matches!(export.status, ExportStatus::Waiting | ExportStatus::Running { .. })
}

#[component]
pub fn DownloadMenu(
    #[prop(into)] selection: Signal<Selection>,
    #[prop(default = "Download")] label: &'static str,
    /// Shows the icon alone.
    #[prop(optional)]
    compact: bool,
) -> AnyView {
    let choice = move |(format, name, about)| {
        let start = move |_| {
            let new = NewExport { format, selection: selection.get() };
            attempt(async move {
                let export = call(START_EXPORT, &[], &new).await?;
                open_dialog(format!("{} as {name}", export.name), move || progress(export.id.clone()));
                Ok(())
            });
        };
        view! { <button type="button" class="button two-lines" on:click=start><span>{name}</span><small>{about}</small></button> }
    };
    view! { <Menu label icon="download" compact>{FORMATS.map(choice)}</Menu> }.into_any()
}

fn progress(id: String) -> AnyView {
    let id = StoredValue::new(id);
    let fetch = move || async move { call(EXPORT, &[&id.get_value()], &()).await };
    let export = Fetched::polled(fetch, |export| is_under_way(export).then_some(POLL_MS));
    let status = Memo::new(move |_| export.value.get().map(|export| export.status));
    let fraction = move || if let Some(ExportStatus::Running { fraction }) = status.get() { fraction } else { 0.0 };
    let ended = Memo::new(move |_| {
        status.get().filter(|status| matches!(status, ExportStatus::Ready { .. } | ExportStatus::Failed(_)))
    });
    let cancel =
        move |_| attempt(async move { call(DELETE_EXPORT, &[&id.get_value()], &()).await.map(|()| close_dialog()) });
    let show = move || {
        match ended.get() {
        Some(ExportStatus::Ready { file_name, size }) => {
            let link = NodeRef::<leptos::html::A>::new();
            link.on_load(|link| link.click());
            view! {
                {notice("good", "done", "Your download has started", format!("{file_name} · {}", words::size(size)))}
                <div class="row end"><a class="button" download="" href=EXPORT_FILE.path(&[&id.get_value()]) node_ref=link>"Download again"</a></div>
            }
            .into_any()
        }
        Some(ExportStatus::Failed(finding)) => view! { <FindingNotice finding /> }.into_any(),
        _ => view! {
            <p role="status">{move || if status.get() == Some(ExportStatus::Waiting) { "Waiting for its turn…" } else { "Preparing…" }}</p>
            <progress value=fraction aria-label="Progress"></progress>
            <p class="soft">"You can close this. The file will be under Downloads, in the menu at the top of the library."</p>
            <div class="row end"><Button label="Cancel the export" on:click=cancel /></div>
        }
        .into_any(),
    }
    };
    export.once_there("the export", move || show.into_any())
}

pub fn page() -> AnyView {
    let exports = Fetched::polled(
        || call(EXPORTS, &[], &()),
        |all: &Vec<Export>| all.iter().any(is_under_way).then_some(4 * POLL_MS),
    );
    let none = "Nothing here. Choose Download on an episode, a selection or a collection.";
    view! {
        <Page title="Downloads" width="medium">
            <Heading text="Downloads" about="Each export is kept for a day." />
            {exports.list("the downloads", none, move |export| entry(export, exports))}
        </Page>
    }
    .into_any()
}

fn entry(export: Export, exports: Fetched<Vec<Export>>) -> AnyView {
    let state = match &export.status {
        ExportStatus::Waiting => "waiting".into(),
        ExportStatus::Running { fraction } => format!("{:.0} %", fraction * 100.0),
        ExportStatus::Ready { size, .. } => words::size(*size),
        ExportStatus::Failed(finding) => format!("failed: {} {}", finding.message, finding.advice),
    };
    let detail = words::joined(&[
        name_of(export.format),
        &words::count(export.episodes, "episode"),
        &words::date(export.created_ms),
        &state,
    ]);
    let address = matches!(export.status, ExportStatus::Ready { .. }).then(|| EXPORT_FILE.path(&[&export.id]));
    let delete = move |_| {
        let id = export.id.clone();
        attempt(async move { call(DELETE_EXPORT, &[&id], &()).await.map(|()| exports.refresh()) });
    };
    view! {
        <Entry icon="file" title=export.name detail>
            {address.map(|address| view! { <a class="button" download="" href=address><Icon name="download" />"Save"</a> })}
            <IconButton icon="delete" label="Delete the export" on:click=delete />
        </Entry>
    }
    .into_any()
}
