//! Members, and the sessions, tokens and links that they are given and give out.

pub mod links;
pub mod members;
mod passwords;
pub mod sessions;
