//! Signing in, and accepting an invitation.

use leptos::prelude::*;
use leptos_router::hooks::use_navigate;
use shared::api::{Grant, JOIN, NameAndPassword, SIGN_IN};

use super::parts::{Field, Form, Heading, Page, work};
use crate::api::{call, session};
use crate::ui::Empty;

pub const PASSWORD_HINT: &str = "At least 10 characters. A few words will do.";

pub fn page() -> AnyView {
    let session = session();
    let name = RwSignal::default();
    let password = RwSignal::default();
    let submit = work(move || async move {
        session.set(call(SIGN_IN, &[], &NameAndPassword { name: name.get(), password: password.get() }).await?);
        Ok(())
    });
    view! {
        <Page title="Sign in" width="slim">
            <div class="card stack">
                <Heading text="Sign in" />
                <Form button="Sign in" submit>
                    <Field label="Name" value=name autocomplete="username" required=true />
                    <Field label="Password" value=password autocomplete="current-password" required=true />
                </Form>
            </div>
            <div class="stack soft small">
                <p><strong>"Were you sent a link? "</strong>"Open it again: it needs no account. If it has stopped working, ask for a new one."</p>
                <p>
                    <strong>"Is this your server? "</strong>"Open the link that it printed when it started, or get a new one with "
                    <code>"megovista sign-in-link"</code>"."
                </p>
            </div>
        </Page>
    }
    .into_any()
}

pub fn join() -> AnyView {
    let session = session();
    let navigate = StoredValue::new_local(use_navigate());
    let invitation =
        session.get_untracked().links.into_iter().find(|link| matches!(link.grant, Grant::Invitation { .. }));
    let Some(invitation) = invitation else {
        return view! {
            <Page title="Invitation">
                <Empty icon="lock" title="This invitation has been used, or has expired">
                    <p>"If you have accepted it, sign in. If not, ask the owner for a new one."</p>
                    <a class="button" href="/sign-in">"Sign in"</a>
                </Empty>
            </Page>
        }
        .into_any();
    };
    let (heading, button) =
        if invitation.subject.is_empty() { ("Join the team", "Join") } else { ("Choose a new password", "Save") };
    let name = RwSignal::new(invitation.subject);
    let password = RwSignal::default();
    let submit = work(move || async move {
        session.set(call(JOIN, &[], &NameAndPassword { name: name.get(), password: password.get() }).await?);
        navigate.try_with_value(|navigate| navigate("/", Default::default()));
        Ok(())
    });
    view! {
        <Page title=heading width="slim">
            <div class="card stack">
                <Heading text=heading about="You will sign in with this name and password." />
                <Form button submit>
                    <Field label="Name" value=name autocomplete="username" required=true hint="Colleagues see it on your comments." />
                    <Field label="Password" value=password autocomplete="new-password" required=true hint=PASSWORD_HINT />
                </Form>
            </div>
        </Page>
    }
    .into_any()
}
