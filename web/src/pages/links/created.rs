//! A link just made: the only time that it can be shown.

use std::fmt::Write;

use leptos::prelude::*;
use qrcodegen::{QrCode, QrCodeEcc};
use shared::api::CreatedLink;

use crate::pages::parts::{notice, words};
use crate::ui::{Button, Icon, copy};

/// Blank modules around a QR code, which scanners need.
const QUIET_ZONE: i32 = 4;

pub fn created(CreatedLink { link, url, this_computer_only }: CreatedLink) -> AnyView {
    let code = qr_code(&url).filter(|_| !this_computer_only).map(|image| {
        view! {
            <div class="qr">
                <img src=image.clone() alt="The link as a QR code" />
                <div class="stack">
                    <p>"A phone's camera opens the link from this code."</p>
                    <a class="button" download="megovista-link.svg" href=image><Icon name="download" />"Save the QR code"</a>
                </div>
            </div>
        }
    });
    let port = words::given(location().port().unwrap_or_default()).unwrap_or("8420".into());
    let what_to_do = view! {
        "For phones and colleagues on your network, start the server again with " <code>{format!("--listen 0.0.0.0:{port}")}</code>
        ", open the link that it prints, and make this link there. For the internet, see " <code>"--public-url"</code> "."
    };
    view! {
        <div class="stack">
            {this_computer_only.then(|| notice("warn", "warning", "This link opens on this computer only", what_to_do))}
            <Secret text=url what="Link" />
            {code}
            <p class="soft small">{format!("Copy it now: it is not shown again. Anyone who has it can use it, and it {}.", words::expiry(link.expires_ms))}</p>
        </div>
    }
    .into_any()
}

#[component]
pub fn Secret(text: String, what: &'static str) -> AnyView {
    let select = |event: leptos::ev::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! {
        <div class="row">
            <input class="grow secret" readonly aria-label=what value=text.clone() on:focus=select />
            <Button label="Copy" icon="copy" look="primary" on:click=move |_| copy(&text, what) />
        </div>
    }
    .into_any()
}

/// The address of an SVG image.
fn qr_code(text: &str) -> Option<String> {
    let code = QrCode::encode_text(text, QrCodeEcc::Medium).ok()?;
    let mut path = String::new();
    let side = code.size() + 2 * QUIET_ZONE;
    for (x, y) in
        (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y))).filter(|&(x, y)| code.get_module(x, y))
    {
        write!(path, "M{} {}h1v1h-1z", x + QUIET_ZONE, y + QUIET_ZONE).ok()?;
    }
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {side} {side}' shape-rendering='crispEdges'>\
         <path d='M0 0h{side}v{side}H0z' fill='white'/><path d='{path}'/></svg>"
    );
    Some(format!("data:image/svg+xml,{}", js_sys::encode_uri_component(&svg)))
}
