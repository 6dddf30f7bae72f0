//! A real browser with a fresh profile: Firefox, or Chromium when `MEGOVISTA_BROWSER=chromium`.
//!
//! Everything that looks for something on the page waits for it, and panics with the page's text if it never comes.

mod input;
mod launch;
mod session;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use base64::Engine as _;
use serde_json::{Value, json};

pub use input::key;
use session::Session;

/// A name for loopback that browsers do not trust as they trust `localhost`.
pub const OTHER_HOST: &str = "megovista.test";
pub const LAPTOP: [u32; 2] = [1440, 900];
pub const PHONE: [u32; 2] = [390, 844];
/// Generous, because tests share a few cores with the server and its jobs.
const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Firefox,
    Chromium,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub engine: Engine,
    pub size_px: [u32; 2],
    pub dark: bool,
    pub webgl: bool,
}

impl Default for Options {
    fn default() -> Self {
        let chromium = std::env::var("MEGOVISTA_BROWSER").is_ok_and(|name| name == "chromium");
        Self {
            engine: if chromium { Engine::Chromium } else { Engine::Firefox },
            size_px: LAPTOP,
            dark: false,
            webgl: true,
        }
    }
}

pub struct Browser {
    session: Session,
    tab: Value,
    home: tempfile::TempDir,
}

impl Browser {
    pub fn start(options: Options) -> Self {
        let home = tempfile::tempdir().expect("there is room for a profile");
        let session = Session::start(launch::start(&options, home.path()));
        let tab = session.ask("browsingContext.getTree", json!({}))["contexts"][0]["context"].take();
        session.ask("session.subscribe", json!({"events": ["log.entryAdded"]}));
        let browser = Self { session, tab, home };
        browser.resize(options.size_px);
        browser.before_each_page(
            "addEventListener('securitypolicyviolation', e => console.error('blocked:', e.violatedDirective, e.blockedURI))",
        );
        browser
    }

    pub fn resize(&self, [width, height]: [u32; 2]) {
        let viewport = json!({"width": width, "height": height});
        self.session.ask("browsingContext.setViewport", json!({"context": self.tab, "viewport": viewport}));
    }

    /// Runs `script` in every page opened from now on, before the page's own code.
    pub fn before_each_page(&self, script: &str) {
        self.session.ask("script.addPreloadScript", json!({"functionDeclaration": format!("() => {{ {script} }}")}));
    }

    #[track_caller]
    pub fn open(&self, url: &str) {
        self.session.post("url", json!({"url": url})).unwrap_or_else(|error| panic!("{url}: {error}"));
    }

    pub fn reload(&self) {
        self.session.post("refresh", json!({})).expect("the page loads again");
    }

    pub fn address(&self) -> String {
        self.run("return location.href").as_str().unwrap_or_default().into()
    }

    /// Runs the body of an async function in the page, and gives what it returns.
    #[track_caller]
    pub fn run(&self, script: &str) -> Value {
        self.try_run(script).unwrap_or_else(|error| panic!("{error}\nin: {script:.400}"))
    }

    fn try_run(&self, script: &str) -> Result<Value, String> {
        self.session
            .post("execute/sync", json!({"script": format!("return (async () => {{ {script}\n}})()"), "args": []}))
    }

    /// Waits until a JavaScript expression is truthy, and gives its value.
    #[track_caller]
    pub fn wait_until(&self, expression: &str) -> Value {
        let script = format!("return ({expression}) || null");
        self.patiently(expression, || {
            self.try_run(&script).and_then(|value| if value.is_null() { Err("not so".into()) } else { Ok(value) })
        })
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_until(&format!("document.body.innerText.includes({})", json!(text)));
    }

    /// The text of the first element that matches a CSS selector, or its value if it is a field.
    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        let found = format!("[document.querySelector({})].map(e => e && [e.value || e.innerText])[0]", json!(selector));
        self.wait_until(&found)[0].as_str().unwrap_or_default().into()
    }

    /// All the text that shows now.
    pub fn page_text(&self) -> String {
        self.try_run("return document.body.innerText")
            .map_or_else(|error| error, |text| text.as_str().unwrap_or_default().into())
    }

    #[track_caller]
    fn patiently<T>(&self, what: &str, attempt: impl Fn() -> Result<T, String>) -> T {
        let start = Instant::now();
        loop {
            match attempt() {
                Ok(value) => return value,
                Err(error) if start.elapsed() > PATIENCE => {
                    panic!("{what}: {error}\nconsole: {:?}\npage:\n{}", self.console_errors(), self.page_text())
                }
                Err(_) => std::thread::sleep(Duration::from_millis(50)),
            }
        }
    }

    /// A PNG of the window.
    pub fn screenshot(&self) -> Vec<u8> {
        let shot = self.session.ask("browsingContext.captureScreenshot", json!({"context": self.tab}));
        base64::prelude::BASE64_STANDARD
            .decode(shot["data"].as_str().unwrap_or_default())
            .expect("WebDriver sends base64")
    }

    /// Where files that the page saves end up.
    pub fn downloads(&self) -> PathBuf {
        self.home.path().join("downloads")
    }

    /// The process from which all the browser's processes descend.
    pub fn process_id(&self) -> u32 {
        self.session.driver_id()
    }

    /// Errors logged, thrown or blocked by the content security policy since the last call.
    pub fn console_errors(&self) -> Vec<String> {
        let errors = self.session.take_events().into_iter().filter(|entry| entry["level"] == "error");
        errors.map(|entry| entry["text"].as_str().unwrap_or_default().into()).collect()
    }

    /// What axe-core finds serious or critical in the page as it is now.
    pub fn accessibility_faults(&self) -> Vec<String> {
        if self.run("return !window.axe") == true {
            let axe = read(&launch::environment().join("axe/node_modules/axe-core/axe.min.js"));
            let target = json!({"context": self.tab});
            self.session
                .ask("script.evaluate", json!({"expression": axe + ";0", "target": target, "awaitPromise": false}));
        }
        let faults = self.run(
            "const found = await axe.run({resultTypes: ['violations'], preload: false});
             return found.violations.filter(fault => ['serious', 'critical'].includes(fault.impact))
                 .flatMap(fault => fault.nodes.map(node => `${fault.id} at ${node.target}: ${node.failureSummary}`))",
        );
        serde_json::from_value(faults).expect("the script gives strings")
    }

    /// No console error, no serious accessibility fault, and nothing wider than the window.
    #[track_caller]
    pub fn assert_sound(&self) {
        assert_eq!(self.accessibility_faults(), [""; 0], "at {}", self.address());
        assert_eq!(self.console_errors(), [""; 0], "at {}", self.address());
        let overflow = self.run("return document.documentElement.scrollWidth - document.documentElement.clientWidth");
        assert_eq!(overflow, 0, "the page scrolls sideways at {}", self.address());
    }
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path)
        .unwrap_or_else(|error| panic!("{}: {error}; `./run test` installs it", path.display()))
}
