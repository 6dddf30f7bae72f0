//! Every page but the viewer, in a real browser.

mod collector;
mod team;

use crate::browser::OTHER_HOST;
use crate::server::Server;

/// As on a local network: plain http, under a name that browsers do not trust.
fn named_server() -> Server {
    Server::with(&["--public-url", &format!("http://{OTHER_HOST}:{{port}}")])
}
