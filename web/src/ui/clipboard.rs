use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlDocument, HtmlElement, HtmlTextAreaElement};

use super::{toast, toast_error};

/// Copies `text` and says so, as in "Link copied". Call it from a click or a key press.
pub fn copy(text: &str, what: &'static str) {
    let report = move |copied: bool| match copied {
        true => toast(format!("{what} copied")),
        false => toast_error("This browser would not copy. Select the text and copy it yourself."),
    };
    // The Clipboard API does not exist on plain http, which is how a local network is served.
    if window().is_secure_context() {
        let written = JsFuture::from(window().navigator().clipboard().write_text(text));
        leptos::task::spawn_local(async move { report(written.await.is_ok()) });
    } else {
        report(copy_by_selecting(text).unwrap_or(false));
    }
}

fn copy_by_selecting(text: &str) -> Result<bool, JsValue> {
    let page: HtmlDocument = document().unchecked_into();
    let focused = page.active_element();
    let area: HtmlTextAreaElement = page.create_element("textarea")?.unchecked_into();
    area.set_class_name("unseen");
    area.set_read_only(true);
    area.set_value(text);
    // Nothing outside an open dialog can be selected.
    let parent = page.query_selector("dialog[open]")?.or(page.body().map(Into::into)).ok_or(JsValue::NULL)?;
    parent.append_child(&area)?;
    area.select();
    let copied = page.exec_command("copy");
    area.remove();
    focused.map_or(Ok(()), |element| element.unchecked_ref::<HtmlElement>().focus())?;
    copied
}
