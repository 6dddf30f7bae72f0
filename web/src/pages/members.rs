//! Who is a member, and who has been invited.

use leptos::prelude::*;
use shared::api::{CREATE_LINK, Grant, Link, MEMBERS, Member, NewLink, REMOVE_MEMBER};

use super::links;
use super::parts::{Entry, Fetched, Field, Form, Heading, Page, badge, confirm, open_dialog, words, work};
use crate::api::{self, call, session};
use crate::ui::{Button, Menu, attempt};

pub fn page() -> AnyView {
    let is_owner = session().read_untracked().member.as_ref().is_some_and(|member| member.owner);
    let members = Fetched::new(|| call(MEMBERS, &[], &()));
    let invitations = links::fetch(None, |grant| matches!(grant, Grant::Invitation { .. }));
    let about = "Members see every recording, and can review, share, export and delete.";
    let invite = move |_| open_dialog("Invite a member", move || invitation_form(invitations));
    view! {
        <Page title="Members" width="medium">
            <Heading text="Members" about>
                {is_owner.then(|| view! { <Button label="Invite" icon="add" look="primary" on:click=invite /> })}
            </Heading>
            {members.list("the members", "", move |member| entry(member, is_owner, members, invitations))}
            {is_owner.then(|| view! {
                <section class="stack">
                    <Heading minor=true text="Open invitations" />
                    {links::list(invitations, "Nobody has an invitation waiting.")}
                </section>
            })}
        </Page>
    }
    .into_any()
}

fn entry(member: Member, manages: bool, members: Fetched<Vec<Member>>, invitations: Fetched<Vec<Link>>) -> AnyView {
    let id = StoredValue::new(member.id);
    let name = StoredValue::new(member.name.clone());
    let remove = move |_| {
        let act =
            work(move || async move { call(REMOVE_MEMBER, &[&id.get_value()], &()).await.map(|()| members.refresh()) });
        let consequence =
            "They are signed out, and their tokens and every link that they made stop working. Their comments stay.";
        confirm(format!("Remove {}?", name.get_value()), consequence, "Remove", act);
    };
    let reset = move |_| attempt(invite(Some(id.get_value()), name.get_value(), invitations));
    let end = match (member.owner, manages) {
        (true, _) => badge("accent", None, "Owner"),
        (_, true) => view! {
            <Menu label="More" icon="more" compact=true>
                <Button label="Reset password" icon="key" on:click=reset />
                <Button label="Remove" icon="delete" look="danger" on:click=remove />
            </Menu>
        }
        .into_any(),
        _ => ().into_any(),
    };
    view! { <Entry icon="person" title=member.name detail=format!("Joined {}", words::date(member.created_ms))>{end}</Entry> }.into_any()
}

fn invitation_form(invitations: Fetched<Vec<Link>>) -> AnyView {
    let label = RwSignal::default();
    view! {
        <Form button="Create invitation" submit=work(move || invite(None, label.get(), invitations))>
            <Field label="Who it is for" value=label required=true hint="They choose their own name and password." />
        </Form>
    }
    .into_any()
}

async fn invite(member: Option<String>, label: String, invitations: Fetched<Vec<Link>>) -> api::Result<()> {
    let title = format!("Send this to {label}");
    let created =
        call(CREATE_LINK, &[], &NewLink { grant: Grant::Invitation { member }, label, lifetime_s: None }).await?;
    invitations.refresh();
    open_dialog(title, move || links::created(created.clone()));
    Ok(())
}
