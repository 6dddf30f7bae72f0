//! Making share links and upload links.

use leptos::prelude::*;
use shared::api::{CREATE_LINK, Grant, Id, KEY_FRAGMENT, NewLink};

use super::{Links, created, entry, fetch, is_share};
use crate::api::call;
use crate::pages::parts::{Field, Form, Select, choices, open_dialog, words, work};
use crate::ui::Dialog;

const DAY_S: u32 = 86_400;
/// A link that is forgotten should not show someone's home for ever.
const SHARED_FOR_S: u32 = 30 * DAY_S;

#[component]
pub fn Lifetime(seconds: RwSignal<Option<u32>>) -> AnyView {
    let options = words::options(&[
        ("1", "After a day"),
        ("7", "After a week"),
        ("30", "After 30 days"),
        ("365", "After a year"),
        ("", "Never"),
    ]);
    let value = Signal::derive(move || seconds.get().map(|seconds| (seconds / DAY_S).to_string()).unwrap_or_default());
    let choose = move |days: String| seconds.set(days.parse().ok().map(|days: u32| days * DAY_S));
    view! { <Select label="Expires" options value choose /> }.into_any()
}

/// `query` says what the link opens on, such as `frame=12&camera=1`.
#[component]
pub fn ShareDialog(open: RwSignal<bool>, episode: Id, #[prop(into)] query: Signal<String>) -> AnyView {
    let content =
        move || share(episode.clone(), |episode, comment| Grant::Episode { episode, comment }, query.get_untracked());
    view! { <Dialog open title="Share this frame">{untrack(&content)}</Dialog> }.into_any()
}

pub fn share_episode(id: Id, name: &str) {
    open_dialog(format!("Share “{name}”"), move || {
        share(id.clone(), |episode, comment| Grant::Episode { episode, comment }, String::new())
    });
}

pub fn share_collection(id: Id, name: &str) {
    let grant = |collection, comment| Grant::Collection { collection, comment };
    open_dialog(format!("Share all of “{name}”"), move || share(id.clone(), grant, String::new()));
}

fn share(subject: Id, grant: fn(Id, bool) -> Grant, query: String) -> AnyView {
    let links = fetch(Some(subject.clone()), is_share);
    let label = RwSignal::default();
    let allows = RwSignal::new("view".to_owned());
    let lifetime_s = RwSignal::new(Some(SHARED_FOR_S));
    let made = RwSignal::new(None);
    let fixed = StoredValue::new((subject, query));
    let submit = work(move || async move {
        let (subject, query) = fixed.get_value();
        let new = NewLink {
            grant: grant(subject, allows.get() == "comment"),
            label: label.get(),
            lifetime_s: lifetime_s.get(),
        };
        let mut link = call(CREATE_LINK, &[], &new).await?;
        if let Some(query) = words::given(query.trim_start_matches('?').into()) {
            link.url = link.url.replace(KEY_FRAGMENT, &format!("?{query}{KEY_FRAGMENT}"));
        }
        made.try_set(Some(link));
        Ok(())
    });
    let options = || words::options(&[("view", "View"), ("comment", "View and comment")]);
    let earlier = move || {
        let entries: Vec<AnyView> = links.items().into_iter().map(|link| entry(link, links, false)).collect();
        (!entries.is_empty())
            .then(|| view! { <h3>"Links that work now"</h3><ul class="entries plain-list">{entries}</ul> })
    };
    let form = move || {
        view! {
            <Form button="Create link" submit=submit.clone()>
                <p class="soft">"Anyone with the link sees the video, the hands and the comments, with no account."</p>
                <Field label="Who it is for" value=label hint="Optional. It helps you to find the link later." />
                <div class="pair">
                    <Select label="They can" options=options() value=allows choose=move |chosen| allows.set(chosen) />
                    <Lifetime seconds=lifetime_s />
                </div>
            </Form>
            {earlier}
        }
        .into_any()
    };
    (move || made.get().map_or_else(|| untrack(&form), created)).into_any()
}

pub fn ask_for_upload_link(collection: Option<Id>, listed_in: Option<Links>) {
    open_dialog("New upload link", move || {
        let collections = choices::collections();
        let rigs = choices::rigs();
        let label = RwSignal::default();
        let chosen = RwSignal::new(collection.clone());
        let rig = RwSignal::<String>::default();
        let collection = Signal::derive(move || {
            chosen.get().or_else(|| Some(collections.items().first()?.id.clone())).unwrap_or_default()
        });
        let lifetime_s = RwSignal::new(None);
        let submit = work(move || async move {
            let grant = Grant::Upload { collection: collection.get(), rig: words::given(rig.get()) };
            let link =
                call(CREATE_LINK, &[], &NewLink { grant, label: label.get(), lifetime_s: lifetime_s.get() }).await?;
            listed_in.into_iter().for_each(Links::refresh);
            open_dialog("Send this to your collectors", move || created(link.clone()));
            Ok(())
        });
        collections.once_there("the collections", move || {
            view! {
                <Form button="Create link" submit=submit.clone()>
                    <Field label="Who it is for" value=label hint="Optional. It helps you to find the link later." />
                    <Select label="Collection" options=choices::collection_options(collections) value=collection choose=move |id| chosen.set(Some(id)) />
                    <Select label="Calibration" options=choices::rig_options(rigs) value=rig choose=move |id| rig.set(id) />
                    <Lifetime seconds=lifetime_s />
                </Form>
            }
            .into_any()
        })
    });
}
