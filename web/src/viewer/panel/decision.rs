//! Approving or rejecting, and moving on.

use leptos::prelude::*;
use shared::api::{Decision, EpisodeChange, Right};
use web_sys::SubmitEvent;

use crate::ui::{Button, Dialog, Icon, IconButton, attempt, toast};
use crate::viewer::Desk;

const COMMON_REASONS: [&str; 4] =
    ["Hands out of view", "Hands tracked wrongly", "Wrong or unfinished task", "Too dark or blurred"];

fn change(decision: Decision, reason: String) -> EpisodeChange {
    EpisodeChange { decision: Some(decision), reason: Some(reason), ..EpisodeChange::default() }
}

#[component]
pub fn DecisionBar(desk: Desk) -> impl IntoView {
    let live = desk.live;
    let deciding = desk.controls.deciding;
    let made = live.part(|episode| (episode.decision, episode.reviewer.clone(), episode.reason.clone()));
    let verdict = move || {
        let (decision, reviewer, reason) = made.get();
        let (tone, icon, word) = match decision {
            Decision::Unreviewed => return None,
            Decision::Approved => ("good", "done", "Approved"),
            Decision::Rejected => ("bad", "error", "Rejected"),
        };
        let by = if reviewer.is_empty() { reviewer } else { format!(" by {reviewer}") };
        Some(
            view! { <div class=format!("notice {tone}")><Icon name=icon /><div class="grow"><strong>{word}</strong>{by}<p>{reason}</p></div></div> },
        )
    };
    let undecided = Memo::new(move |_| made.read().0 == Decision::Unreviewed);
    let buttons = move || {
        match undecided.get() {
        true => view! {
            <Button label="Reject" icon="close" look="danger grow" on:click=move |_| deciding.set(Some(Decision::Rejected)) />
            <Button label="Approve" icon="check" look="primary grow" on:click=move |_| deciding.set(Some(Decision::Approved)) />
            <IconButton icon="forward" label="Next unreviewed" on:click=move |_| desk.go_to_next_unreviewed() />
        }
        .into_any(),
        false => view! {
            <Button label="Undo" on:click=move |_| live.change(change(Decision::Unreviewed, String::new())) />
            <Button label="Next unreviewed" icon="forward" look="primary grow" on:click=move |_| desk.go_to_next_unreviewed() />
        }
        .into_any(),
    }
    };
    let may_decide = live.may(Right::Edit) && !desk.footage.is_provisional();
    view! {
        <div class="decision stack snug" hidden=move || undecided.get() && !may_decide>
            {verdict}
            {may_decide.then(|| view! { <div class="row">{buttons}</div> })}
        </div>
    }
}

#[component]
pub fn DecisionDialog(desk: Desk) -> impl IntoView {
    let deciding = desk.controls.deciding;
    let open = RwSignal::new(false);
    let reason = RwSignal::new(String::new());
    let rejecting = move || deciding.get() == Some(Decision::Rejected);
    deciding.set(None);
    Effect::new(move || {
        // There is no judging a result that is about to be replaced.
        open.set(deciding.read().is_some() && !desk.footage.is_provisional());
        reason.set(String::new());
    });
    let decide = move |event: SubmitEvent| {
        event.prevent_default();
        let go_on = event.submitter().is_some_and(|button| button.has_attribute("data-next"));
        let (word, decision) =
            if rejecting() { ("Rejected", Decision::Rejected) } else { ("Approved", Decision::Approved) };
        let saved = desk.live.save(desk.live.id(), change(decision, reason.get().trim().into()));
        attempt(async move {
            saved.await?;
            toast(word);
            if open.try_set(false).is_none() && go_on {
                desk.go_to_next_unreviewed();
            }
            Ok(())
        });
    };
    let verb = move || if rejecting() { "Reject" } else { "Approve" };
    let suggestion = move |text: &'static str| view! { <Button label=text look="suggestion" on:click=move |_| reason.set(text.into()) /> };
    view! {
        <Dialog open title=Signal::derive(move || format!("{} this episode", verb()))>
            <form class="stack" on:submit=decide>
                <label class="field">
                    <span>{move || if rejecting() { "Reason" } else { "Note" }}</span>
                    <input required=rejecting autocomplete="off" bind:value=reason />
                    <small>{move || if rejecting() { "A rejected episode is left out of every export." } else { "Optional." }}</small>
                </label>
                {move || rejecting().then(|| view! { <div class="row wrap">{COMMON_REASONS.map(suggestion).collect_view()}</div> })}
                <div class="row end">
                    <Button label=Signal::derive(move || verb().to_string()) look="primary" submit=true />
                    <Button label=Signal::derive(move || format!("{} and go to the next", verb())) submit=true attr:data-next="" />
                </div>
            </form>
        </Dialog>
    }
}
