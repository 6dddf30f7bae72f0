//! A member's own name, password and API tokens.

use leptos::prelude::*;
use shared::api::{AccountChange, CHANGE_ACCOUNT, CREATE_TOKEN, NewToken, REVOKE_TOKEN, TOKENS, Token};

use super::links::{Lifetime, Secret};
use super::parts::{Entry, Fetched, Field, Form, Heading, Page, confirm, open_dialog, words, work};
use super::sign_in::PASSWORD_HINT;
use crate::api::{call, session};
use crate::ui::{Button, toast};

pub fn page() -> AnyView {
    let tokens = Fetched::new(|| call(TOKENS, &[], &()));
    view! {
        <Page title="Account" width="medium">
            <Heading text="Account" />
            <div class="card">{account_form()}</div>
            <section class="stack">
                <Heading minor=true text="API tokens" about="A script that holds one acts as you.">
                    <Button label="New token" icon="add" on:click=move |_| open_dialog("New token", move || token_form(tokens)) />
                </Heading>
                {tokens.list("the tokens", "You have no tokens.", move |token| token_entry(token, tokens))}
            </section>
        </Page>
    }
    .into_any()
}

fn account_form() -> AnyView {
    let session = session();
    let member = move || session.get().member;
    let name = RwSignal::new(untrack(member).map(|member| member.name).unwrap_or_default());
    let old = RwSignal::<String>::default();
    let new = RwSignal::<String>::default();
    let submit = work(move || async move {
        let change = AccountChange {
            name: name.get(),
            new_password: words::given(new.get()),
            old_password: words::given(old.get()),
        };
        session.set(call(CHANGE_ACCOUNT, &[], &change).await?);
        [old, new].into_iter().for_each(|field| _ = field.try_set(String::new()));
        toast("Saved");
        Ok(())
    });
    let old_field = move || match member() {
        Some(member) if member.has_password => {
            let hint = if member.owner {
                "Not needed if you came by the server's own link."
            } else {
                "Needed only to change it."
            };
            view! { <Field label="Current password" value=old autocomplete="current-password" hint /> }.into_any()
        }
        _ => view! { <p class="soft">"Set a password to sign in on other devices without the server's link."</p> }
            .into_any(),
    };
    view! {
        <Form button="Save" submit>
            <Field label="Name" value=name autocomplete="username" required=true hint="You sign in with it, and colleagues see it." />
            {old_field}
            <Field label="New password" value=new autocomplete="new-password" hint=PASSWORD_HINT />
        </Form>
    }
    .into_any()
}

fn token_entry(Token { id, label, created_ms, expires_ms }: Token, tokens: Fetched<Vec<Token>>) -> AnyView {
    let detail = format!("Made {} · {}", words::date(created_ms), words::expiry(expires_ms));
    let id = StoredValue::new(id);
    let question = format!("Revoke “{label}”?");
    let act = work(move || async move { call(REVOKE_TOKEN, &[&id.get_value()], &()).await.map(|()| tokens.refresh()) });
    let revoke = move |_| confirm(question.clone(), "Scripts that use it stop working at once.", "Revoke", act.clone());
    view! { <Entry icon="key" title=label detail><Button label="Revoke" look="quiet danger" on:click=revoke /></Entry> }
        .into_any()
}

fn token_form(tokens: Fetched<Vec<Token>>) -> AnyView {
    let label = RwSignal::default();
    let lifetime_s = RwSignal::new(None);
    let submit = work(move || async move {
        let key = call(CREATE_TOKEN, &[], &NewToken { label: label.get(), lifetime_s: lifetime_s.get() }).await?.key;
        tokens.refresh();
        open_dialog("Your new token", move || {
            view! {
                <Secret text=key.clone() what="Token" />
                <p class="soft">"Copy it now: it is not shown again. Send it as " <code>"Authorization: Bearer …"</code> "."</p>
            }
            .into_any()
        });
        Ok(())
    });
    view! {
        <Form button="Create token" submit>
            <Field label="What it is for" value=label placeholder="Nightly export" required=true />
            <Lifetime seconds=lifetime_s />
        </Form>
    }
    .into_any()
}
