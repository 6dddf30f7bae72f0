//! The server: HTTP routes, access, the catalogue, storage and jobs.
//!
//! It decodes nothing itself. Whatever reads an uploaded file is a child process of the same binary.

mod access;
mod accounts;
mod app;
mod call;
mod catalogue;
mod child;
mod db;
mod http;
mod intake;
mod janitor;
mod jobs;
pub mod operator;
mod refusal;
mod scratch;
mod serve;
mod settings;
mod store;
mod text;
mod trash;
pub mod uploader;
mod worker;

pub use call::Assets;
pub use intake::fingerprint;
pub use serve::{serve, work};
pub use settings::{Listening, Location, Working};

/// Runs one of this crate's commands to its end.
pub fn block_on<T>(command: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    /// More than two cores have, so that a thread that waits on the disk holds up no request.
    const MIN_THREADS: usize = 4;
    // It fails only if there is one already.
    #[allow(deprecated, reason = "its successor would double the time that a cold build spends on TLS")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let threads = std::thread::available_parallelism().map_or(0, usize::from).max(MIN_THREADS);
    tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?.block_on(command)
}
