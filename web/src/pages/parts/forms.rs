//! Forms, and their fields.

use std::sync::Arc;

use futures::future::{FutureExt, LocalBoxFuture};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api;
use crate::ui::{Button, FindingNotice};

/// Calls to the server that a press of a button starts.
pub type Work = Arc<dyn Fn() -> LocalBoxFuture<'static, api::Result<()>> + Send + Sync>;

pub fn work<F: Future<Output = api::Result<()>> + 'static>(start: impl Fn() -> F + Send + Sync + 'static) -> Work {
    Arc::new(move || start().boxed_local())
}

/// Its fields, then why it was refused if it was, then its one button.
#[component]
pub fn Form(
    #[prop(into)] button: String,
    #[prop(default = "primary")] look: &'static str,
    submit: Work,
    children: Children,
) -> AnyView {
    let busy = RwSignal::new(false);
    let refusal = RwSignal::new(None);
    let send = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        if !busy.get() {
            busy.set(true);
            let done = submit();
            spawn_local(async move {
                refusal.try_set(done.await.err());
                busy.try_set(false);
            });
        }
    };
    let why =
        move || refusal.get().map(|api::Error { finding, .. }| view! { <FindingNotice finding attr:role="alert" /> });
    view! {
        <form class="stack form" on:submit=send aria-busy=move || busy.get().to_string()>
            {children()}
            {why}
            <div class="row end">
                <Button label=button look submit=true />
            </div>
        </form>
    }
    .into_any()
}

#[component]
pub fn Field(
    label: &'static str,
    value: RwSignal<String>,
    #[prop(optional)] hint: Option<&'static str>,
    #[prop(optional)] placeholder: &'static str,
    /// For a browser that fills forms in. One that ends in `password` also hides what is typed.
    #[prop(default = "off")]
    autocomplete: &'static str,
    #[prop(optional)] required: bool,
) -> AnyView {
    let kind = if autocomplete.ends_with("password") { "password" } else { "text" };
    view! {
        <label class="field">
            <span>{label}</span>
            <input type=kind autocomplete=autocomplete placeholder=placeholder required=required bind:value=value />
            {hint.map(|hint| view! { <small>{hint}</small> })}
        </label>
    }
    .into_any()
}

/// `options` are values and their names.
#[component]
pub fn Select(
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] choose: Callback<(String,)>,
    /// Shows no label.
    #[prop(optional)]
    bare: bool,
) -> AnyView {
    let option = move |(own, name): (String, String)| {
        let chosen = own.clone();
        view! { <option value=own prop:selected=move || *value.read() == chosen>{name}</option> }
    };
    view! {
        <label class="field">
            <span class:unseen=bare>{label}</span>
            <select on:change=move |event| choose.run((event_target_value(&event),))>
                {move || options.get().into_iter().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}
