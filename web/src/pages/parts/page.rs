//! The frame of a page, and the pieces that fill one.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use shared::api::SIGN_OUT;

use crate::api::{call, session};
use crate::ui::{Button, Icon, Menu, Title, TopBar, attempt};

type Place = (&'static str, &'static str, &'static str);

/// Address, name and icon.
const PLACES: [Place; 5] = [
    ("/", "Library", "grid"),
    ("/upload", "Upload", "upload"),
    ("/collections", "Collections", "folder"),
    ("/links", "Links", "link"),
    ("/members", "Members", "people"),
];
const OWN_PLACES: [Place; 2] = [("/downloads", "Downloads", "download"), ("/account", "Account and tokens", "key")];

#[component]
pub fn Page(#[prop(into)] title: Signal<String>, #[prop(optional)] width: &'static str, children: Children) -> AnyView {
    let session = session();
    let member = Memo::new(move |_| session.read().member.as_ref().map(|member| member.name.clone()));
    let bar = move || match member.get() {
        Some(name) => view! { <TopBar>{navigation(name)}</TopBar> }.into_any(),
        None => view! { <TopBar /> }.into_any(),
    };
    view! {
        <Title text=title />
        {bar}
        <main class=format!("page stack loose {width}")>{children()}</main>
    }
    .into_any()
}

fn navigation(name: String) -> AnyView {
    let here = use_location().pathname;
    let links = move |places: &[Place]| {
        let link = |&(address, name, icon): &Place| {
            let current = move || (*here.read() == address).then_some("page");
            view! { <a class="button quiet" href=address aria-current=current><Icon name=icon /><span>{name}</span></a> }
        };
        places.iter().map(link).collect_view()
    };
    // A new page, so that nothing of the last person's stays in this one.
    let sign_out = |_| attempt(async { call(SIGN_OUT, &[], &()).await.map(|()| _ = location().set_href("/")) });
    view! {
        <nav class="places grow" aria-label="Pages">{links(&PLACES)}</nav>
        <Menu label="Menu" icon="person" compact=true>
            <div class="more-places">{links(&PLACES[2..])}<hr /></div>
            <h3 class="one-line">{name}</h3>
            {links(&OWN_PLACES)}
            <Button label="Sign out" icon="sign-out" on:click=sign_out />
        </Menu>
    }
    .into_any()
}

/// `children` are its buttons.
#[component]
pub fn Heading(
    #[prop(into)] text: Signal<String>,
    #[prop(optional, into)] about: Option<Signal<String>>,
    /// Of a section, not of the page.
    #[prop(optional)]
    minor: bool,
    #[prop(optional)] children: Option<Children>,
) -> AnyView {
    view! {
        <div class="heading">
            {if minor { view! { <h2>{text}</h2> }.into_any() } else { view! { <h1>{text}</h1> }.into_any() }}
            {about.map(|about| view! { <p class="soft">{about}</p> })}
            {children.map(|children| view! { <div class="row wrap end">{children()}</div> })}
        </div>
    }
    .into_any()
}

/// One line of a list. `children` are its buttons.
#[component]
pub fn Entry(
    icon: &'static str,
    title: String,
    detail: String,
    #[prop(optional)] address: Option<String>,
    children: Children,
) -> AnyView {
    view! {
        <li>
            <Icon name=icon />
            <div class="grow">
                <a class="name" href=address>{title}</a>
                <p class="soft small">{detail}</p>
            </div>
            <div class="row">{children()}</div>
        </li>
    }
    .into_any()
}

pub fn badge(tone: &'static str, icon: Option<&'static str>, text: impl Into<String>) -> AnyView {
    view! { <span class=format!("badge {tone}")>{icon.map(|name| view! { <Icon name /> })}{text.into()}</span> }
        .into_any()
}

pub fn notice(tone: &'static str, icon: &'static str, gist: impl Into<String>, more: impl IntoAny) -> AnyView {
    fn erased(tone: &'static str, icon: &'static str, gist: String, more: AnyView) -> AnyView {
        view! {
            <div class=format!("notice {tone}")>
                <Icon name=icon />
                <div class="grow">
                    <p><strong>{gist}</strong></p>
                    <p>{more}</p>
                </div>
            </div>
        }
        .into_any()
    }
    erased(tone, icon, gist.into(), more.into_any())
}
