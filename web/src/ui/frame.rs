//! What surrounds a page: its title, the bar along the top, and the theme.

use gloo_storage::{LocalStorage, Storage};
use leptos::prelude::*;

use super::{Icon, IconButton};

const THEME_KEY: &str = "theme";

/// Names the browser's tab.
#[component]
pub fn Title(#[prop(into)] text: Signal<String>) -> impl IntoView {
    Effect::new(move || document().set_title(&format!("{} · MEgoVista", text.get())));
}

/// The product's name, then `children` in a row that fills the bar, then the theme's switch.
#[component]
pub fn TopBar(#[prop(optional)] children: Option<Children>) -> impl IntoView {
    view! {
        <header class="top-bar">
            <a class="brand" href="/" aria-label="MEgoVista">
                <Icon name="logo" />
                <span class:wide-only=children.is_some()>"MEgoVista"</span>
            </a>
            <div class="row grow">{children.map(|children| children())}</div>
            <IconButton icon="theme" label="Switch between light and dark" on:click=|_| switch_theme() />
        </header>
    }
}

/// The page follows the system's theme until someone chooses the other.
pub fn restore_theme() {
    // A browser that blocks storage throws on the mere mention of it.
    if matches!(window().local_storage(), Ok(Some(_))) {
        set_theme(&LocalStorage::get::<String>(THEME_KEY).unwrap_or_default());
    }
}

fn switch_theme() {
    let system_is_dark =
        window().match_media("(prefers-color-scheme: dark)").ok().flatten().is_some_and(|m| m.matches());
    let chosen = document().document_element().and_then(|root| root.get_attribute("data-theme")).unwrap_or_default();
    let other = if system_is_dark { "light" } else { "dark" };
    let theme = if chosen == other { "" } else { other };
    set_theme(theme);
    if matches!(window().local_storage(), Ok(Some(_))) {
        _ = LocalStorage::set(THEME_KEY, theme);
    }
}

fn set_theme(theme: &str) {
    if let Some(root) = document().document_element() {
        _ = root.set_attribute("data-theme", theme);
    }
}
