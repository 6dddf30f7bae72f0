//! One episode in the library.

use leptos::prelude::*;
use shared::api::{Decision, EPISODE_FILE, Episode, Job, Right, pages};
use shared::episode::{Verdict, files};
use shared::finding::Code;

use super::{Library, actions};
use crate::pages::parts::{badge, words};
use crate::ui::Icon;

pub fn card(first: Episode, library: Library) -> AnyView {
    let id = StoredValue::new(first.id.clone());
    let may_edit = first.right == Right::Edit;
    // One that has left the list is about to go, and stays as it was until then.
    let episode = Memo::new(move |last: Option<&Episode>| {
        let listed =
            library.found.value.with(|page| page.as_ref()?.episodes.iter().find(|each| each.id == first.id).cloned());
        listed.unwrap_or_else(|| last.unwrap_or(&first).clone())
    });
    let revision = Memo::new(move |_| episode.read().outcome.as_ref().map(|outcome| outcome.revision.clone()));
    let picture = move || {
        match revision.get() {
        Some(revision) => view! { <img alt="" loading="lazy" src=EPISODE_FILE.path(&[&id.get_value(), &revision, files::THUMBNAIL]) /> }.into_any(),
        None => view! { <Icon name=Signal::derive(move || if episode.read().job.is_some() { "clock" } else { "warning" }) /> }.into_any(),
    }
    };
    let is_selected = Memo::new(move |_| library.selected.read().contains_key(&*id.read_value()));
    let select = move |event| {
        let mut selected = library.selected.write();
        _ = if event_target_checked(&event) {
            selected.insert(id.get_value(), episode.get())
        } else {
            selected.remove(&id.get_value())
        };
    };
    let name = move || episode.read().name.clone();
    let tick = may_edit.then(|| {
        view! { <label class="tick"><input type="checkbox" aria-label=move || format!("Select {}", name()) prop:checked=is_selected on:change=select /></label> }
    });
    view! {
        <li class="episode" class:selected=is_selected>
            <div class="picture">
                {picture}
                <span class="length figures">{move || words::length(episode.read().duration_s)}</span>
                {tick}
            </div>
            <div class="stack tight about">
                <div class="row">
                    <a class="name one-line grow" href=pages::episode(&id.get_value()) title=name>{name}</a>
                    {may_edit.then(|| actions::menu(episode, library))}
                </div>
                {move || details(episode.get(), library)}
            </div>
        </li>
    }
    .into_any()
}

fn details(episode: Episode, library: Library) -> AnyView {
    let mut badges = Vec::new();
    match episode.decision {
        Decision::Approved => badges.push(badge("good", Some("check"), "Approved")),
        Decision::Rejected => badges.push(badge("bad", Some("close"), "Rejected")),
        Decision::Unreviewed => {}
    }
    let mut remark = String::new();
    if let Some(outcome) = episode.outcome {
        match outcome.verdict {
            // A reviewer's word outranks it.
            Verdict::Keep => badges.extend((episode.decision == Decision::Unreviewed).then(|| badge("", None, "Keep"))),
            Verdict::RecordAgain { reason } => {
                badges.push(badge("warn", Some("warning"), "Record again"));
                remark = reason;
            }
        }
        badges.push(badge("", None, format!("Quality {:.0} %", outcome.quality * 100.0)));
    }
    match episode.failure {
        Some(failure) if failure.code == Code::Cancelled => badges.push(badge("", None, "Cancelled")),
        Some(failure) => {
            badges.push(badge("bad", Some("error"), "Failed"));
            remark = failure.message;
        }
        None => {}
    }
    let progress = episode.job.map(|job| {
        let fraction = if let Job::Running { fraction, .. } = job { fraction } else { 0.0 };
        view! { <progress value=fraction aria-label="Progress"></progress><p class="soft small">{job.in_words()}</p> }
    });
    let tag = move |tag: String| {
        let shown = format!("#{tag}");
        view! { <button type="button" class="tag small" on:click=move |_| library.filters.set("tag", tag.clone())>{shown}</button> }
    };
    let line = |class: &'static str, text: String| {
        words::given(text).map(|text| view! { <p class=class title=text.clone()>{text.clone()}</p> })
    };
    view! {
        {line("one-line", episode.task)}
        {line("soft small one-line", words::joined(&[&episode.collector, &episode.collection_name, &words::date(episode.created_ms)]))}
        <div class="row wrap badges">{badges}{episode.tags.into_iter().map(tag).collect_view()}</div>
        {line("soft small two-lines-at-most", remark)}
        {progress}
    }
    .into_any()
}
