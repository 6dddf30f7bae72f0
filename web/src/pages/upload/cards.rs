//! What became of each recording, in words for a collector.

use js_sys::Date;
use leptos::prelude::*;
use shared::api::{Job, Status, Submission, WITHDRAW, pages, time_left};
use shared::episode::Verdict;
use shared::finding::Severity;
use shared::progress::seconds_left;

use super::Outbox;
use super::transfer::{Phase, Transfer};
use crate::api::call;
use crate::pages::parts::{Fetched, notice, words};
use crate::pages::rig_drawing::rig_and_streams;
use crate::ui::{Button, FindingNotice, attempt};

pub fn is_under_way(submission: &Submission) -> bool {
    matches!(submission.status, Status::Checking | Status::Processing(_))
}

pub fn list(outbox: Outbox, submissions: Fetched<Vec<Submission>>) -> AnyView {
    let arrived = Memo::new(move |_| {
        let travelling: Vec<_> =
            outbox.transfers.read().iter().filter_map(|transfer| transfer.submission.get()).collect();
        let stale = |each: &Submission| {
            matches!(each.status, Status::Receiving { .. }) && outbox.settled.read_value().contains(&each.id)
        };
        submissions
            .items()
            .into_iter()
            .filter(|each| !travelling.contains(&each.id) && !stale(each))
            .collect::<Vec<_>>()
    });
    let none = move || outbox.transfers.read().is_empty() && arrived.read().is_empty();
    let section = NodeRef::<leptos::html::Section>::new();
    // On a phone, what was just sent would be below the fold.
    Effect::new(move |before: Option<usize>| {
        let now = outbox.transfers.read().len();
        if let Some(section) = section.get_untracked().filter(|_| before.is_some_and(|before| now > before)) {
            request_animation_frame(move || section.scroll_into_view());
        }
        now
    });
    view! {
        <section class="stack" hidden=none node_ref=section>
            <h2>"Your recordings"</h2>
            <For each=move || outbox.transfers.get() key=|transfer| transfer.key children=move |transfer| travelling(transfer, outbox) />
            <For each=move || arrived.get() key=|each| each.id.clone() children=move |first| on_the_server(first, arrived, outbox) />
        </section>
    }
    .into_any()
}

fn card(name: String, detail: String, button: AnyView, body: AnyView) -> AnyView {
    view! {
        <article class="card stack sent">
            <div class="row">
                <div class="grow"><h3>{name}</h3><p class="soft small">{detail}</p></div>
                {button}
            </div>
            {body}
        </article>
    }
    .into_any()
}

fn bar(fraction: f64, words: String) -> AnyView {
    view! { <div class="stack tight"><progress value=fraction aria-label="Progress"></progress><p class="soft figures">{words}</p></div> }.into_any()
}

fn travelling(transfer: Transfer, outbox: Outbox) -> AnyView {
    let name = transfer.title.clone();
    let size = transfer.size;
    let transfer = StoredValue::new(transfer);
    let progress = move || {
        let Transfer { sent, since, phase, .. } = transfer.get_value();
        let sent = sent.get();
        let (since_ms, before) = since.get();
        let done = sent.saturating_sub(before) as f32 / size.saturating_sub(before).max(1) as f32;
        let left = seconds_left((Date::now() - since_ms) / 1e3, done).filter(|_| phase.get() == Phase::Sending);
        let so_far = format!("{} of {}", words::size(sent), words::size(size));
        bar(sent as f64 / size.max(1) as f64, words::joined(&[&so_far, &left.map(time_left).unwrap_or_default()]))
    };
    let phase = Memo::new(move |_| transfer.read_value().phase.get());
    let state = move || match phase.get() {
        Phase::Waiting => view! { <p>"Waiting for the one before it."</p> }.into_any(),
        Phase::Sending => view! { <p>"Sending. Keep this page open."</p> }.into_any(),
        Phase::Offline => {
            notice("warn", "warning", "The connection is lost", "Sending goes on by itself when it is back.")
        }
        Phase::Stopped(error) => view! {
            <FindingNotice finding=error.finding />
            <Button label="Try again" icon="retry" on:click=move |_| outbox.start(&transfer.get_value()) />
        }
        .into_any(),
    };
    let cancel =
        view! { <Button label="Cancel" look="quiet" on:click=move |_| outbox.cancel(&transfer.get_value()) /> };
    card(
        name,
        words::size(size),
        cancel.into_any(),
        view! { <div class="stack" role="status">{state}</div>{progress} }.into_any(),
    )
}

fn on_the_server(first: Submission, all: Memo<Vec<Submission>>, outbox: Outbox) -> AnyView {
    let name = first.name.clone();
    let detail = words::joined(&[&first.task, &words::size(first.size), &words::date(first.created_ms)]);
    let id = StoredValue::new(first.id.clone());
    let now = Memo::new(move |last: Option<&Submission>| {
        all.read().iter().find(|each| each.id == first.id).unwrap_or(last.unwrap_or(&first)).clone()
    });
    let withdraw =
        move |_| attempt(async move { call(WITHDRAW, &[&id.get_value()], &()).await.map(|()| outbox.sent.notify()) });
    let offer = Memo::new(move |_| {
        (
            now.read().episode.clone(),
            matches!(now.read().status, Status::Receiving { .. } | Status::Refused(_) | Status::Failed(_)),
        )
    });
    let button = move || match offer.get() {
        (Some(episode), _) => view! { <a class="button" href=pages::episode(&episode)>"Open"</a> }.into_any(),
        (_, true) => view! { <Button label="Remove" look="quiet" on:click=withdraw /> }.into_any(),
        _ => ().into_any(),
    };
    let gist = Memo::new(move |_| gist(&now.read()));
    let progress = move || match &now.read().status {
        Status::Processing(job @ Job::Running { fraction, .. }) => Some(bar((*fraction).into(), job.in_words())),
        Status::Processing(job) => Some(bar(0.0, job.in_words())),
        _ => None,
    };
    let check = Memo::new(move |_| now.read().check.clone());
    let details = move || {
        let check = check.get()?;
        // The first error is the gist, and warnings are too important to fold away.
        let shown = |severe: bool| {
            let findings = check
                .findings
                .iter()
                .skip(usize::from(!check.ok))
                .filter(|finding| (finding.severity > Severity::Note) == severe);
            findings.cloned().map(|finding| view! { <FindingNotice finding /> }).collect_view()
        };
        let folded = rig_and_streams(&check).map(|rig| view! { <details><summary>"What was found in it"</summary><div class="stack">{rig}{shown(false)}</div></details> });
        Some(view! { {shown(true)}{folded} }.into_any())
    };
    let said = move || gist.with(|(tone, icon, gist, more)| notice(tone, icon, *gist, more.clone()));
    card(name, detail, button.into_any(), view! { <div role="status">{said}</div>{progress}{details} }.into_any())
}

/// A tone, an icon, a few words and a sentence or two.
fn gist(submission: &Submission) -> (&'static str, &'static str, &'static str, String) {
    let again = if submission.duplicate { "This recording had been sent already, and is kept once. " } else { "" };
    let readable = || {
        (
            "accent",
            "done",
            "Received and readable",
            format!("{again}You can wait here for the result, or close this page and come back."),
        )
    };
    match &submission.status {
        Status::Receiving { stored } => {
            let so_far = format!("{} of {} arrived.", words::size(*stored), words::size(submission.size));
            (
                "warn",
                "warning",
                "Not finished",
                format!("{so_far} Choose the same files again and press Send: it goes on from there."),
            )
        }
        Status::Checking if submission.check.as_ref().is_some_and(|check| check.ok) => readable(),
        Status::Checking => ("", "clock", "Received", "Checking that it can be read…".into()),
        Status::Refused(finding) => (
            "bad",
            "error",
            "This recording cannot be used",
            format!("{} {} Then send all of it again.", finding.message, finding.advice),
        ),
        Status::Processing(_) => readable(),
        Status::Failed(finding) => {
            ("bad", "error", "There is no result", format!("{} {}", finding.message, finding.advice))
        }
        Status::Done(Verdict::Keep) => {
            ("good", "done", "Keep", format!("{again}This recording is good. There is nothing more to do."))
        }
        Status::Done(Verdict::RecordAgain { reason }) => ("warn", "retry", "Record again", format!("{again}{reason}")),
    }
}
