//! Getting files from the visitor: by a button, or dropped anywhere on the page.

use js_sys::{Array, Function, Promise};
use leptos::prelude::*;
use leptos::{ev, html};
use leptos_router::hooks::{use_location, use_navigate};
use shared::api::pages;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DragEvent, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry, HtmlInputElement};

use super::Outbox;
use super::recording::{Picked, Recording};
use crate::pages::parts::files::unreadable;
use crate::pages::parts::{Entry, words};
use crate::ui::{Button, Icon, IconButton, attempt};

pub fn picker(outbox: Outbox, needed: &'static str) -> AnyView {
    let take = move |event: ev::Event| {
        let input: HtmlInputElement = event_target(&event);
        let files =
            input.files().into_iter().flat_map(|list| (0..list.length()).filter_map(move |index| list.get(index)));
        let path = |file: &File| {
            js_sys::Reflect::get(file, &"webkitRelativePath".into()).ok()?.as_string().and_then(words::given)
        };
        outbox.add(files.map(|file| Picked { path: path(&file).unwrap_or_else(|| file.name()), file }).collect());
        // Or choosing the same files again would be no change.
        input.set_value("");
    };
    let chooser = move |label: &'static str, icon: &'static str, folder: bool| {
        let input = NodeRef::<html::Input>::new();
        let field = view! { <input type="file" multiple hidden node_ref=input on:change=take /> }
            .attr("webkitdirectory", folder);
        view! { {field} <Button label icon on:click=move |_| input.get().into_iter().for_each(|input| input.click()) /> }
    };
    let chosen = move || {
        let recordings = outbox.chosen();
        let label =
            if let [_] = &recordings[..] { "Send".into() } else { format!("Send {} recordings", recordings.len()) };
        (!recordings.is_empty()).then(|| {
            view! {
                <ul class="entries plain-list">{recordings.into_iter().map(|recording| entry(recording, outbox)).collect_view()}</ul>
                <Button label icon="upload" look="primary large" submit=true />
            }
        })
    };
    view! {
        <div class="drop-zone stack">
            <p><strong>"Add a recording"</strong><span class="wide-only">" by dropping it here, or:"</span></p>
            <div class="row wrap">{chooser("Choose files", "file", false)}{chooser("Choose a folder", "folder", true)}</div>
            <p class="soft small">{needed}</p>
        </div>
        {chosen}
    }
    .into_any()
}

fn entry(recording: Recording, outbox: Outbox) -> AnyView {
    const NAMED: usize = 8;
    let names = recording.files.iter().map(|picked| picked.path.as_str());
    let files =
        if names.len() <= NAMED { names.collect::<Vec<_>>().join(", ") } else { words::count(names.len(), "file") };
    let title = recording.title();
    let detail = format!("{} · {files}", words::size(recording.size()));
    let indices = recording.indices;
    let label = format!("Leave out {title}");
    view! { <Entry icon="camera" title detail><IconButton icon="close" label on:click=move |_| outbox.leave_out(&indices) /></Entry> }.into_any()
}

/// While it is on the page, the whole window takes dropped files, and leads to the upload page.
pub fn drop_target() -> AnyView {
    let outbox = expect_context::<Outbox>();
    let navigate = use_navigate();
    let here = use_location().pathname;
    let hovering = RwSignal::new(false);
    let has_files =
        |event: &DragEvent| event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
    let welcome = move |event: DragEvent| {
        if has_files(&event) {
            event.prevent_default();
            hovering.set(true);
        }
    };
    let entered = window_event_listener(ev::dragenter, welcome);
    let over = window_event_listener(ev::dragover, welcome);
    let left = window_event_listener(ev::dragleave, move |event| {
        hovering.set(hovering.get() && event.related_target().is_some())
    });
    let dropped = window_event_listener(ev::drop, move |event| {
        let Some(items) = event.data_transfer().filter(|_| has_files(&event)).map(|data| data.items()) else { return };
        event.prevent_default();
        hovering.set(false);
        // The browser empties the list as soon as this handler returns.
        let mut entries = Vec::new();
        let mut files = Vec::new();
        for item in (0..items.length()).filter_map(|index| items.get(index)) {
            match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
                Some(folder) => entries.push(folder),
                None => files.extend(item.get_as_file().ok().flatten().map(|file| Picked { path: file.name(), file })),
            }
        }
        attempt(async move {
            files.extend(walk(entries).await.map_err(|_| unreadable("A folder"))?);
            outbox.add(files);
            Ok(())
        });
        if here.get_untracked() != pages::UPLOAD {
            navigate(pages::UPLOAD, Default::default());
        }
    });
    on_cleanup(move || [entered, over, left, dropped].into_iter().for_each(|listener| listener.remove()));
    view! {
        <div class="drop-veil" hidden=move || !hovering.get()>
            <Icon name="upload" />
            <p>"Drop to add"</p>
        </div>
    }
    .into_any()
}

async fn walk(mut entries: Vec<FileSystemEntry>) -> Result<Vec<Picked>, JsValue> {
    let promised = |mut start: &mut dyn FnMut(Function, Function)| JsFuture::from(Promise::new(&mut start));
    let mut files = Vec::new();
    while let Some(entry) = entries.pop() {
        if entry.is_file() {
            let file: &FileSystemFileEntry = entry.unchecked_ref();
            let file = promised(&mut |give, fail| file.file_with_callback_and_callback(&give, &fail)).await?;
            files.push(Picked { path: entry.full_path().trim_start_matches('/').into(), file: file.unchecked_into() });
            continue;
        }
        // A reader gives a hundred entries at a time, then none.
        let reader = entry.unchecked_ref::<FileSystemDirectoryEntry>().create_reader();
        loop {
            let batch =
                promised(&mut |give, fail| _ = reader.read_entries_with_callback_and_callback(&give, &fail)).await?;
            let batch: Array = batch.unchecked_into();
            if batch.length() == 0 {
                break;
            }
            entries.extend(batch.iter().map(JsCast::unchecked_into));
        }
    }
    Ok(files)
}
