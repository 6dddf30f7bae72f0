//! The upload page, for members and for collectors.

mod cards;
mod outbox;
mod picking;
mod recording;
mod sample;
mod transfer;

use gloo_storage::{LocalStorage, Storage};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use shared::api::{Grant, HeldLink, NewSubmission, SUBMISSIONS, Session, Submission, SubmissionQuery};

pub use outbox::Outbox;
pub use picking::drop_target;
pub use sample::try_the_sample;

use super::links;
use super::parts::{Fetched, Field, Heading, Page, Select, choices, words};
use crate::api::{call, session};
use crate::ui::Button;

const WHILE_UNDER_WAY_MS: u32 = 1000;
const OTHERWISE_MS: u32 = 15_000;

/// The latest upload link that the visitor opened.
pub fn link_in(session: &Session) -> Option<&HeldLink> {
    session.links.iter().find(|link| matches!(link.grant, Grant::Upload { .. }))
}

pub fn page() -> AnyView {
    let session = session().get_untracked();
    let outbox = expect_context::<Outbox>();
    let named = use_query_map().read_untracked().get("link");
    let link = match &named {
        Some(id) => session.links.iter().find(|link| link.id == *id).cloned(),
        None => link_in(&session).filter(|_| session.member.is_none()).cloned(),
    };
    // It must not fall back on another link, which may be for another rig.
    if named.is_some() && link.is_none() {
        return super::sign_in::page();
    }
    let is_collector = link.is_some();
    let collector = remembered("collector");
    if let Some(member) = session.member.filter(|_| !is_collector && collector.read_untracked().is_empty()) {
        collector.set(member.name);
    }
    let task = remembered("task");
    let collection = RwSignal::<String>::default();
    let rig = RwSignal::<String>::default();
    let link_id = StoredValue::new(link.as_ref().map(|link| link.id.clone()));
    let send = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let collection = words::given(collection.get());
        let rig = words::given(rig.get());
        outbox.send(NewSubmission {
            collector: collector.get(),
            task: task.get(),
            link: link_id.get_value(),
            collection,
            rig,
            ..Default::default()
        });
    };
    let fetch = move || {
        outbox.sent.track();
        // Several collectors may share a link, and each wants to see their own.
        let query = SubmissionQuery { link: link_id.get_value(), collector: is_collector.then(|| collector.get()) };
        async move {
            let mut sent = call(SUBMISSIONS, &[], &query).await?;
            sent.retain(|_| query.collector.as_ref().is_none_or(|name| !name.trim().is_empty()));
            Ok(sent)
        }
    };
    let pause = |all: &Vec<Submission>| {
        Some(if all.iter().any(cards::is_under_way) { WHILE_UNDER_WAY_MS } else { OTHERWISE_MS })
    };
    let submissions = Fetched::polled(fetch, pause);
    let (about, needed) = introduction(link.as_ref());
    let invite = move |_| links::ask_for_upload_link(words::given(collection.get()), None);
    view! {
        <Page title="Send recordings" width="narrow">
            <Heading text="Send recordings" about />
            <form class="card stack" on:submit=send>
                <Field label=if is_collector { "Your name" } else { "Recorded by" } value=collector autocomplete="name" required=is_collector />
                <Field label="Task" value=task placeholder="What was done, such as “make tea”" required=is_collector />
                {(!is_collector).then(|| destination(collection, rig))}
                {picking::picker(outbox, needed)}
            </form>
            {cards::list(outbox, submissions)}
            {(!is_collector).then(|| view! {
                <div class="row wrap">
                    <Button label="Make a link for collectors" icon="link" look="quiet" on:click=invite />
                    {try_the_sample("quiet")}
                </div>
            })}
            {drop_target()}
        </Page>
    }
    .into_any()
}

/// Where recordings go, and which files make one.
fn introduction(link: Option<&HeldLink>) -> (String, &'static str) {
    let all = "Its videos, IMU table and calibration; or one zip or MCAP. You can add several recordings.";
    match link {
        None => ("Each is checked as it arrives, then processed.".into(), all),
        Some(HeldLink { subject, rig: None, .. }) => (format!("They go to “{subject}”."), all),
        Some(HeldLink { subject, rig: Some(rig), .. }) => (
            format!("They go to “{subject}”. Use this link only for the rig “{rig}”."),
            "Its videos and IMU table; or one zip or MCAP. You can add several recordings.",
        ),
    }
}

fn destination(collection: RwSignal<String>, rig: RwSignal<String>) -> AnyView {
    let collections = choices::collection_options(choices::collections());
    let rigs = choices::rig_options(choices::rigs());
    view! {
        <div class="pair">
            <Select label="Collection" options=collections value=collection choose=move |id| collection.set(id) />
            <Select label="Calibration" options=rigs value=rig choose=move |id| rig.set(id) />
        </div>
    }
    .into_any()
}

/// A field that is as it was left when the page is opened again, if the browser lets us keep it.
fn remembered(key: &'static str) -> RwSignal<String> {
    let allowed = matches!(window().local_storage(), Ok(Some(_)));
    let value = RwSignal::new(allowed.then(|| LocalStorage::get(key).ok()).flatten().unwrap_or_default());
    Effect::new(move |_| allowed.then(|| LocalStorage::set(key, value.get()).is_ok()));
    value
}
