//! The server, through its API and its commands.

mod access;
mod backup;
mod cluster;
pub(crate) mod fixtures;
mod jobs;
mod kills;
mod library;
mod routes;
pub(crate) mod services;
mod uploads;
