mod looking;
mod overlay;
mod reviewing;
mod streaming;

use shared::api::{self, Episode, Id};
use synthetic::Synthetic;

use super::{address, timeline_px, wait_for_frame};
use crate::browser::{Browser, Options};
use crate::server::{Server, scratch};

/// Software WebGL costs by the pixel, and this is the smallest window with the panel at the side.
fn small_window() -> Options {
    Options { size_px: [1000, 700], ..Options::default() }
}

/// A browser, signed in as the owner, with a made-up episode open.
struct Visit {
    browser: Browser,
    server: Server,
    id: Id,
}

fn small(frame_count: usize) -> Synthetic {
    Synthetic { rig: scene::example_rig([144, 116]), with_source: false, ..Synthetic::new(frame_count) }
}

fn import(server: &Server, scene: &Synthetic) -> Id {
    let folder = scratch();
    scene.write(folder.path()).unwrap();
    server.import(folder.path())
}

/// Else it could be read only in the instant after it is drawn.
fn keep_the_canvas(browser: &Browser) {
    browser.before_each_page(
        "const get = HTMLCanvasElement.prototype.getContext;
         HTMLCanvasElement.prototype.getContext = function (kind, options) {
             return get.call(this, kind, {...options, preserveDrawingBuffer: true});
         }",
    );
}

impl Visit {
    fn new(scene: &Synthetic, options: Options, query: &str) -> Self {
        let server = Server::start();
        let visit = Self { browser: Browser::start(options), id: import(&server, scene), server };
        keep_the_canvas(&visit.browser);
        visit.open(query);
        visit
    }

    fn open(&self, query: &str) {
        self.browser.open("about:blank");
        self.browser.open(&address(self.server.address, &self.id, query, &self.server.link));
        wait_for_frame(&self.browser, ">= 0");
    }

    fn episode(&self) -> Episode {
        self.server.owner().call(api::EPISODE, &[&self.id], &())
    }
}

/// Presses a key for each character.
fn keys(browser: &Browser, characters: &str) {
    characters.chars().for_each(|character| browser.press(&[&character.to_string()]));
}

/// The middle of an element.
fn middle_px(browser: &Browser, selector: &str) -> [f64; 2] {
    let [left, top, width, height] = browser.bounds_px(selector);
    [left + width / 2.0, top + height / 2.0]
}

#[test]
fn the_whole_app_is_at_most_one_and_a_half_megabytes() {
    let bytes = super::compressed_bytes(&Server::start().anyone());
    assert!((200_000..=1_500_000).contains(&bytes), "{bytes}");
}
