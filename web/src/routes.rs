//! Which page each address shows.

use leptos::prelude::*;
use leptos_router::components::{Route, Routes};
use leptos_router::path;
use shared::api::{Grant, Session};

use crate::api::session;
use crate::pages::parts::{Dialogs, Page};
use crate::pages::{account, collections, downloads, library, links, members, sign_in, upload};
use crate::ui::Empty;
use crate::viewer::Viewer;

#[component]
pub fn Pages() -> impl IntoView {
    // Above the pages, so that an upload goes on while its sender looks at something else.
    provide_context(upload::Outbox::new());
    let member = |session: &Session| session.member.is_some();
    let anyone = |session: &Session| session.member.is_some() || !session.links.is_empty();
    let sender = |session: &Session| session.member.is_some() || upload::link_in(session).is_some();
    view! {
        <Routes fallback=NotFound>
            <Route path=path!("/") view=Home />
            <Route path=path!("/episodes/:id") view=move || only_if(anyone, || Viewer().into_any()) />
            <Route path=path!("/upload") view=move || only_if(sender, upload::page) />
            <Route path=path!("/collections") view=move || only_if(member, collections::page) />
            <Route path=path!("/links") view=move || only_if(member, links::page) />
            <Route path=path!("/members") view=move || only_if(member, members::page) />
            <Route path=path!("/downloads") view=move || only_if(member, downloads::page) />
            <Route path=path!("/account") view=move || only_if(member, account::page) />
            <Route path=path!("/sign-in") view=move || only_if(member, library::page) />
            <Route path=path!("/join") view=sign_in::join />
        </Routes>
        <Dialogs />
    }
}

/// Signing in takes the page's place, so that the address still holds afterwards.
fn only_if(admits: fn(&Session) -> bool, page: fn() -> AnyView) -> AnyView {
    let session = session();
    let admitted = Memo::new(move |_| session.with(admits));
    (move || untrack(if admitted.get() { page } else { sign_in::page })).into_any()
}

/// The most that the visitor's keys open.
#[component]
fn Home() -> impl IntoView {
    let session = session();
    let shows = |grant: &Grant| matches!(grant, Grant::Episode { .. } | Grant::Collection { .. });
    let views =
        move |session: &Session| session.member.is_some() || session.links.iter().any(|link| shows(&link.grant));
    let keys = Memo::new(move |_| session.with(|session| (views(session), upload::link_in(session).is_some())));
    move || match keys.get() {
        (true, _) => untrack(library::page),
        (_, true) => untrack(upload::page),
        _ => untrack(sign_in::page),
    }
}

#[component]
fn NotFound() -> impl IntoView {
    view! {
        <Page title="No such page">
            <Empty icon="search" title="There is no page at this address">
                <p>"Check that the whole link was copied."</p>
                <a class="button" href="/">"Go to the library"</a>
            </Empty>
        </Page>
    }
}
