//! The page: a single-page application that the server embeds.
#![cfg(target_arch = "wasm32")]

mod api;
mod pages;
mod routes;
mod ui;
mod viewer;

use leptos::prelude::*;
use leptos_router::components::Router;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    ui::restore_theme();
    if let Some(placeholder) = document().get_element_by_id("starting") {
        placeholder.remove();
    }
    mount_to_body(|| {
        view! {
            <api::WithSession>
                <Router>
                    <routes::Pages />
                </Router>
            </api::WithSession>
            <ui::Toasts />
        }
    });
}
