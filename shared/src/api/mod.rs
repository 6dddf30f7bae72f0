//! The HTTP API: its endpoints, and what they take and give.
//!
//! A `GET` takes its input as a query string and every other method as JSON. Every error is a
//! [`Finding`](crate::finding::Finding) as JSON. Times named `_ms` are milliseconds since 1970, in UTC.

mod access;
mod collections;
mod endpoints;
mod episodes;
mod exports;
mod grouping;
mod uploads;

pub use access::*;
pub use collections::*;
pub use endpoints::*;
pub use episodes::*;
pub use exports::*;
pub use grouping::*;
pub use uploads::*;

/// Random, and not a secret.
pub type Id = String;

/// A link is the address of a page, then this, then a secret key. Browsers send no fragment to any server, so
/// the key reaches no log and no referrer: the page hands it to [`PRESENT_KEY`] and drops it from the address.
pub const KEY_FRAGMENT: &str = "#key=";

/// The addresses of the pages that links open.
pub mod pages {
    pub const LIBRARY: &str = "/";
    pub const UPLOAD: &str = "/upload";
    pub const JOIN: &str = "/join";

    /// It names its link, since a browser may hold several, for different rigs.
    pub fn upload_through(link: &str) -> String {
        format!("{UPLOAD}?link={link}")
    }

    pub fn episode(id: &str) -> String {
        format!("/episodes/{id}")
    }

    pub fn collection(id: &str) -> String {
        format!("/?collection={id}")
    }
}
