//! What the viewer says of an episode's job.

use leptos::prelude::*;
use shared::api::{Job, PROCESS_AGAIN, Right};

use super::Desk;
use super::live::Live;
use crate::api;
use crate::ui::{Button, Empty, attempt};

/// In place of the stage, while there is nothing to play.
#[component]
pub fn NoResult(live: Live) -> impl IntoView {
    let busy = live.part(|episode| episode.job.is_some());
    let failure = live.part(|episode| episode.failure.clone());
    let process_again = move |_| {
        let id = live.id();
        attempt(
            async move { api::call(PROCESS_AGAIN, &[&id], &()).await.map(|episode| _ = live.episode.try_set(episode)) },
        );
    };
    move || {
        match busy.get() {
        true => view! {
            <Empty icon="clock" title="This episode is on its way">
                <Progress live />
                <p>"It will start to play here as soon as its first seconds are done."</p>
            </Empty>
        }
        .into_any(),
        false => view! {
            <Empty icon="warning" title="This episode has no result">
                <p>{failure.get().map_or("Its processing failed or was cancelled.".into(), |why| format!("{} {}", why.message, why.advice))}</p>
                {live.may(Right::Edit).then(|| view! { <Button label="Process again" icon="retry" on:click=process_again /> })}
            </Empty>
        }
        .into_any(),
    }
    }
}

/// Above the stage, while what it shows is not the last word.
#[component]
pub fn Banner(desk: Desk) -> impl IntoView {
    let live = desk.live;
    let provisional = desk.footage.is_provisional();
    let busy = live.part(move |episode| provisional || episode.job.is_some());
    let (title, text) = match provisional {
        true => ("Provisional", "Head and hands are a first guess. The final result will replace them here."),
        false => ("Processing again", "This is the earlier result. The new one will replace it here."),
    };
    view! {
        <Show when=move || busy.get()>
            <div class="notice accent job">
                <p class="grow"><strong>{title}</strong>" "<span class="soft">{text}</span></p>
                <Progress live />
            </div>
        </Show>
    }
}

#[component]
fn Progress(live: Live) -> impl IntoView {
    let job = live.part(|episode| episode.job.clone());
    let text = move || job.get().map(|job| job.in_words());
    let fraction = move || if let Some(Job::Running { fraction, .. }) = job.get() { fraction } else { 0.0 };
    view! {
        <div class="stack tight job-progress">
            <span class="small figures one-line">{text}</span>
            <progress aria-label="Progress" value=fraction></progress>
        </div>
    }
}
