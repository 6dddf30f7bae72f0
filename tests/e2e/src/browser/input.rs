//! Using the page as a person does: by what controls are called, with a real pointer and keyboard.

use std::path::Path;

use serde_json::{Value, json};

use super::Browser;

/// WebDriver's characters for keys that type none.
pub mod key {
    pub const TAB: &str = "\u{e004}";
    pub const ENTER: &str = "\u{e007}";
    pub const SHIFT: &str = "\u{e008}";
    pub const CONTROL: &str = "\u{e009}";
    pub const ESCAPE: &str = "\u{e00c}";
    pub const END: &str = "\u{e010}";
    pub const HOME: &str = "\u{e011}";
    pub const LEFT: &str = "\u{e012}";
    pub const RIGHT: &str = "\u{e014}";
}

const PRESSABLE: &str = "button, a, summary, option, input[type=checkbox], input[type=radio]";

impl Browser {
    /// Clicks the button, link, option or check box that is called `name`.
    #[track_caller]
    pub fn click(&self, name: &str) {
        self.act_on(&named(PRESSABLE, name), "click", json!({}));
    }

    /// Clicks the first element that matches a CSS selector.
    #[track_caller]
    pub fn click_on(&self, selector: &str) {
        self.act_on(&format!("document.querySelector({})", json!(selector)), "click", json!({}));
    }

    /// Replaces the text of the field that is called `name`.
    #[track_caller]
    pub fn fill(&self, name: &str, text: &str) {
        let field = named("input, textarea", name);
        self.act_on(&field, "click", json!({}));
        self.press(&[key::CONTROL, "a"]);
        self.act_on(&field, "value", json!({"text": text}));
    }

    /// Picks files, or one folder, in the file input that matches a CSS selector.
    #[track_caller]
    pub fn choose_files(&self, selector: &str, paths: &[&Path]) {
        let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        self.act_on(
            &format!("document.querySelector({})", json!(selector)),
            "value",
            json!({"text": paths.join("\n")}),
        );
    }

    /// Presses keys together, as in `&[key::SHIFT, key::LEFT]`.
    pub fn press(&self, keys: &[&str]) {
        let down = keys.iter().map(|key| json!({"type": "keyDown", "value": key}));
        let up = keys.iter().rev().map(|key| json!({"type": "keyUp", "value": key}));
        self.perform("key", down.chain(up).collect());
    }

    /// Presses the mouse at the first point of the window, moves through the others and lets go. One point is a click.
    pub fn drag(&self, points_px: &[[f64; 2]]) {
        let mut actions: Vec<Value> = points_px
            .iter()
            .map(|[x, y]| json!({"type": "pointerMove", "x": x.round() as i64, "y": y.round() as i64}))
            .collect();
        actions.insert(1, json!({"type": "pointerDown", "button": 0}));
        actions.push(json!({"type": "pointerUp", "button": 0}));
        self.perform("pointer", actions);
    }

    pub fn turn_wheel(&self, [x, y]: [f64; 2], down_px: i32) {
        self.perform(
            "wheel",
            vec![json!({"type": "scroll", "x": x as i64, "y": y as i64, "deltaX": 0, "deltaY": down_px})],
        );
    }

    /// Left, top, width and height in the window of the first element that matches a CSS selector.
    #[track_caller]
    pub fn bounds_px(&self, selector: &str) -> [f64; 4] {
        let bounds =
            self.wait_until(&format!("document.querySelector({})?.getBoundingClientRect().toJSON()", json!(selector)));
        ["x", "y", "width", "height"].map(|name| bounds[name].as_f64().unwrap_or_default())
    }

    fn perform(&self, device: &str, actions: Vec<Value>) {
        let source = json!({"type": device, "id": device, "actions": actions});
        self.session.post("actions", json!({"actions": [source]})).unwrap_or_else(|error| panic!("{device}: {error}"));
    }

    /// Tries again while the element is absent, covered or being replaced.
    #[track_caller]
    fn act_on(&self, element: &str, command: &str, parameters: Value) {
        self.patiently(element, || {
            let found = self.try_run(&format!("return {element}"))?;
            let id = found["element-6066-11e4-a52e-4f735466cecf"].as_str().ok_or("it is not on the page")?;
            self.session.post(&format!("element/{id}/{command}"), parameters.clone())
        });
    }
}

/// An expression for the usable element of `kinds` whose label, or its first line, is `name`.
fn named(kinds: &str, name: &str) -> String {
    format!(
        "[...(document.querySelector('dialog[open]') ?? document).querySelectorAll({})].find(e =>
            (e.closest('select') ?? e).checkVisibility() && !e.disabled && [e.ariaLabel, e.labels?.[0]?.innerText, e.innerText]
                .some(label => label?.trim().split('\\n')[0] === {}))",
        json!(kinds),
        json!(name)
    )
}
