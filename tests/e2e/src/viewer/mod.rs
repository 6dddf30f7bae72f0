//! The viewer in a real browser.

#[cfg(test)]
mod tests;

use std::net::SocketAddr;

use shared::api::{KEY_FRAGMENT, pages};

use crate::browser::Browser;
use crate::server::key_of;

/// An expression for the number of the frame on screen, as text.
pub const SHOWN: &str = "document.querySelector('.stage')?.dataset.shown";

/// The address of an episode at `host`, with the key of `link`.
pub fn address(host: SocketAddr, episode: &str, query: &str, link: &str) -> String {
    format!("http://{host}{}?{query}{KEY_FRAGMENT}{}", pages::episode(episode), key_of(link))
}

/// Waits until the frame on screen meets a condition, such as `== 40` or `> 100`, and gives it.
#[track_caller]
pub fn wait_for_frame(browser: &Browser, condition: &str) -> usize {
    let found = browser.wait_until(&format!("Number({SHOWN}) {condition} && {SHOWN}"));
    found.as_str().and_then(|frame| frame.parse().ok()).expect("it is a number")
}

/// Where on the timeline to click for a frame, while all of them show.
pub fn timeline_px(browser: &Browser, frame: usize, frame_count: usize) -> [f64; 2] {
    let [left, top, width, height] = browser.bounds_px(".track");
    [left + width * (frame as f64 + 0.5) / frame_count as f64, top + height / 2.0]
}

/// The size of each of the page's files as the server sends it, added up.
pub fn compressed_bytes(client: &crate::server::Client) -> usize {
    let files = std::fs::read_dir(crate::in_checkout("dist")).expect("the page is built").flatten();
    let names = files.map(|file| file.file_name().to_string_lossy().into_owned()).filter(|name| !name.ends_with(".gz"));
    names.map(|name| client.send("GET", &format!("/{name}"), &[("accept-encoding", "gzip")], &[]).bytes().len()).sum()
}
