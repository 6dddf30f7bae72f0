//! Comments pinned to a frame or a range.

use leptos::html;
use leptos::prelude::*;
use shared::api::{ADD_COMMENT, Comment, DELETE_COMMENT, NewComment, Right};
use viewing::words;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent, SubmitEvent};

use super::{Moment, Tab};
use crate::api;
use crate::pages::parts::words::date;
use crate::pages::parts::{confirm, work};
use crate::ui::{Button, Empty, IconButton, attempt};
use crate::viewer::Desk;

const FIELD_ID: &str = "new-comment";

pub fn start_comment(desk: Desk) {
    desk.controls.open_tab(Tab::Comments);
    // The field can take the focus only once its tab shows.
    request_animation_frame(|| {
        _ = document().get_element_by_id(FIELD_ID).map(|field| field.unchecked_into::<HtmlElement>().focus())
    });
}

#[component]
pub fn Comments(desk: Desk) -> impl IntoView {
    let comments = desk.live.comments;
    let may_comment = desk.live.may(Right::Comment);
    let hint = if may_comment {
        "Stop on a frame or select a range, and say what you see."
    } else {
        "This link lets you read comments, but not write them."
    };
    view! {
        <div class="scrolling">
            <Show when=move || comments.read().is_empty()>
                <Empty icon="comment" title="No comments yet"><p>{hint}</p></Empty>
            </Show>
            <ul class="plain-list comments" aria-live="polite">
                <For each=move || comments.get() key=|comment| comment.id.clone() let:comment>
                    <Entry desk comment />
                </For>
            </ul>
        </div>
        {may_comment.then(|| view! { <Composer desk /> })}
    }
}

#[component]
fn Entry(desk: Desk, comment: Comment) -> impl IntoView {
    let Comment { id, frames, text, author, guest, created_ms, may_delete } = comment;
    let here = frames.clone();
    let delete = move |_| {
        let episode = desk.live.id();
        let id = id.clone();
        let remove = work(move || {
            let episode = episode.clone();
            let id = id.clone();
            async move { api::call(DELETE_COMMENT, &[&episode, &id], &()).await }
        });
        confirm("Delete this comment?".into(), "It goes for everyone, and cannot be brought back.", "Delete", remove);
    };
    view! {
        <li class:here=move || here.contains(&desk.controls.frame.get())>
            <div class="row">
                <Moment desk frames />
                <strong class="one-line" >{author}</strong>
                {guest.then(|| view! { <span class="badge">"guest"</span> })}
                <span class="soft small date">{date(created_ms)}</span>
                {may_delete.then(|| view! { <IconButton icon="delete" label="Delete the comment" on:click=delete /> })}
            </div>
            <p>{text}</p>
        </li>
    }
}

#[component]
fn Composer(desk: Desk) -> impl IntoView {
    let controls = desk.controls;
    let form = NodeRef::<html::Form>::new();
    let text = controls.draft;
    let author = controls.guest_name;
    let sending = RwSignal::new(false);
    let frames = move || {
        controls
            .range
            .get()
            .filter(|range| range.contains(&controls.frame.get()))
            .unwrap_or(controls.frame.get()..controls.frame.get() + 1)
    };
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        let id = desk.live.id();
        let comment = NewComment { frames: frames(), text: text.get().trim().into(), author: author.get() };
        if !comment.text.is_empty() && !std::mem::replace(&mut *sending.write(), true) {
            attempt(async move {
                let sent = api::call(ADD_COMMENT, &[&id], &comment).await;
                sending.try_set(false);
                sent.map(|_| _ = text.try_set(String::new()))
            });
        }
    };
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Enter" if !event.shift_key() && !event.is_composing() => {
            event.prevent_default();
            form.get().map(|form| form.request_submit());
        }
        "Escape" => _ = event_target::<HtmlElement>(&event).blur(),
        _ => {}
    };
    let is_guest = api::session().read_untracked().member.is_none();
    view! {
        <form class="composer stack" node_ref=form on:submit=send>
            {is_guest.then(|| view! { <input aria-label="Your name" placeholder="Your name" autocomplete="name" required bind:value=author /> })}
            <textarea id=FIELD_ID rows="2" aria-label="Your comment" placeholder="Write a comment" required bind:value=text on:keydown=on_key on:focus=move |_| controls.playing.set(false)></textarea>
            <div class="row">
                <span class="soft small figures grow">"At "{move || words::times(&frames(), desk.footage.frame_rate_hz())}</span>
                <Button label="Post" submit=true attr:disabled=sending />
            </div>
        </form>
    }
}
