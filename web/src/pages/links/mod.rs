//! Links: the page that lists them, and the dialogs that make them.

mod created;
mod forms;

use leptos::prelude::*;
use shared::api::{Grant, Id, LINKS, Link, LinkQuery, REVOKE_LINK};

pub use created::{Secret, created};
pub use forms::{Lifetime, ShareDialog, ask_for_upload_link, share_collection, share_episode};

use super::parts::{Entry, Fetched, Heading, Page, confirm, words, work};
use crate::api::call;
use crate::ui::{Button, attempt, toast};

pub type Links = Fetched<Vec<Link>>;

pub fn fetch(subject: Option<Id>, wanted: fn(&Grant) -> bool) -> Links {
    Fetched::new(move || {
        let query = LinkQuery { subject: subject.clone() };
        async move { Ok(call(LINKS, &[], &query).await?.into_iter().filter(|link| wanted(&link.grant)).collect()) }
    })
}

fn is_share(grant: &Grant) -> bool {
    matches!(grant, Grant::Episode { .. } | Grant::Collection { .. })
}

pub fn page() -> AnyView {
    let uploads = fetch(None, |grant| matches!(grant, Grant::Upload { .. }));
    let shares = fetch(None, is_share);
    let none_shared = "Nothing is shared. Choose Share on an episode or a collection.";
    view! {
        <Page title="Links" width="medium">
            <Heading text="Links" about="Whoever has one needs no account. A link that you revoke stops working at once." />
            <section class="stack">
                <Heading minor=true text="Upload links" about="For collectors. They cannot watch any recording.">
                    <Button label="New upload link" icon="add" look="primary" on:click=move |_| ask_for_upload_link(None, Some(uploads)) />
                </Heading>
                {list(uploads, "There are none yet.")}
            </section>
            <section class="stack">
                <Heading minor=true text="Share links" about="For colleagues. Each opens one episode or one collection." />
                {list(shares, none_shared)}
            </section>
        </Page>
    }
    .into_any()
}

pub fn list(links: Links, none: &'static str) -> AnyView {
    links.list("the links", none, move |link| entry(link, links, true))
}

/// Inside a dialog there is no room for another that asks first.
fn entry(link: Link, links: Links, asks_first: bool) -> AnyView {
    let allows = |comment| if comment { "can comment" } else { "can view" };
    let (icon, what) = match link.grant {
        Grant::Episode { comment, .. } => ("play", allows(comment).into()),
        Grant::Collection { comment, .. } => ("folder", allows(comment).into()),
        Grant::Upload { .. } => ("upload", link.rig.map(|rig| format!("rig {rig}")).unwrap_or_default()),
        Grant::Invitation { member } => ("person", member.map_or("", |_| "new password").into()),
    };
    let (title, subject) =
        if link.label.is_empty() { (link.subject, String::new()) } else { (link.label, link.subject) };
    let made = format!("by {}, {}", link.created_by, words::date(link.created_ms));
    let detail =
        words::joined(&[if asks_first { &subject } else { "" }, &what, &made, &words::expiry(link.expires_ms)]);
    let id = StoredValue::new(link.id);
    let act = work(move || async move {
        call(REVOKE_LINK, &[&id.get_value()], &()).await?;
        links.refresh();
        toast("Link revoked");
        Ok(())
    });
    let question = format!("Revoke “{title}”?");
    let revoke = move |_| match asks_first {
        true => confirm(question.clone(), "It stops working at once, for everyone who has it.", "Revoke", act.clone()),
        false => attempt(act()),
    };
    view! { <Entry icon title detail><Button label="Revoke" look="quiet danger" on:click=revoke /></Entry> }.into_any()
}
