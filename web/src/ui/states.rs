//! What stands in for content that is absent, on its way or refused.

use leptos::prelude::*;
use shared::finding::{Finding, Severity};

use super::{Button, Icon};
use crate::api;

/// `children` say what to do.
#[component]
pub fn Empty(icon: &'static str, #[prop(into)] title: String, children: Children) -> impl IntoView {
    view! {
        <div class="state">
            <Icon name=icon />
            <h2>{title}</h2>
            {children()}
        </div>
    }
}

/// Reads "Loading {what}…".
#[component]
pub fn Loading(what: &'static str) -> impl IntoView {
    view! {
        <div class="state" role="status">
            <span class="spinner"></span>
            <p>{format!("Loading {what}…")}</p>
        </div>
    }
}

/// A failed call, in place of what it would have shown.
#[component]
pub fn Problem(error: api::Error, #[prop(optional, into)] retry: Option<Callback<()>>) -> impl IntoView {
    let icon = if matches!(error.status, Some(401 | 403)) { "lock" } else { "warning" };
    let retry = retry.filter(|_| error.is_passing());
    view! {
        <Empty icon title=error.finding.message attr:role="alert">
            <p>{error.finding.advice}</p>
            {retry.map(|retry| view! { <Button label="Try again" icon="retry" on:click=move |_| retry.run(()) /> })}
        </Empty>
    }
}

#[component]
pub fn FindingNotice(finding: Finding) -> impl IntoView {
    let (tone, icon) = match finding.severity {
        Severity::Note => ("", "info"),
        Severity::Warning => ("warn", "warning"),
        Severity::Error => ("bad", "error"),
    };
    view! {
        <div class=format!("notice {tone}")>
            <Icon name=icon />
            <div class="grow">
                <p>{finding.message}</p>
                <p class="soft">{finding.advice}</p>
            </div>
        </div>
    }
}
