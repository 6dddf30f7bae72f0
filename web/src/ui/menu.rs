use std::sync::atomic::{AtomicUsize, Ordering};

use leptos::html;
use leptos::prelude::*;
use web_sys::{Element, HtmlElement, MouseEvent};

use super::Icon;

/// A button that opens a list of `.button`s and of labelled check boxes, with `<h3>` and `<hr>` between them.
/// Pressing a button closes it, as do Escape and a click elsewhere.
#[component]
pub fn Menu(
    label: &'static str,
    icon: &'static str,
    /// Shows the icon alone.
    #[prop(optional)]
    compact: bool,
    children: Children,
) -> impl IntoView {
    static MENUS: AtomicUsize = AtomicUsize::new(0);
    let id = format!("menu-{}", MENUS.fetch_add(1, Ordering::Relaxed));
    let opener = NodeRef::<html::Button>::new();
    let list = NodeRef::<html::Div>::new();
    // The list has a size only once the browser has opened it, which it does after this handler.
    let place = move |_| {
        if let (Some(opener), Some(list)) = (opener.get(), list.get()) {
            request_animation_frame(move || place_beside(&list, &opener));
        }
    };
    let close_on_choice = move |event: MouseEvent| {
        if let (Ok(Some(_)), Some(Some(list))) = (event_target::<Element>(&event).closest(".button"), list.try_get()) {
            _ = list.hide_popover();
        }
    };
    let class = if compact { "button quiet square" } else { "button" };
    view! {
        <button type="button" class=class node_ref=opener popovertarget=id.clone() aria-label=label title=label on:click=place>
            <Icon name=icon />
            {(!compact).then(|| view! { <span>{label}</span> })}
        </button>
        <div class="menu" id=id popover="auto" role="group" aria-label=label node_ref=list on:click=close_on_choice>
            {children()}
        </div>
    }
}

/// Under the opener with their right edges level, or as near to that as the window allows.
fn place_beside(list: &HtmlElement, opener: &Element) {
    const GAP_PX: f64 = 6.0;
    let size = list.get_bounding_client_rect();
    let anchor = opener.get_bounding_client_rect();
    let window_height = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(f64::MAX);
    let fits_below = anchor.bottom() + size.height() + 2.0 * GAP_PX <= window_height;
    let top = if fits_below { anchor.bottom() + GAP_PX } else { anchor.top() - size.height() - GAP_PX };
    for (side, px) in [("top", top), ("left", anchor.right() - size.width())] {
        _ = HtmlElement::style(list).set_property(side, &format!("{}px", px.max(GAP_PX)));
    }
}
