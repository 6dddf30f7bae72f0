//! Who may do what. Every session, token and link is a random key, of which only the hash is kept.

mod caller;
mod gate;
pub mod keys;
pub mod links;
pub mod members;
mod passwords;
pub mod sessions;

pub use caller::Caller;
pub use gate::Gate;

/// The id of the member who runs the server.
pub const OWNER: &str = "owner";
