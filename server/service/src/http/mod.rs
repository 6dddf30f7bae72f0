//! From a request to its handler, and back.

mod address;
mod call;
pub mod download;
mod guard;
mod metrics;
mod openapi;
mod page;
mod routes;
mod table;

use std::sync::Arc;

pub use address::Address;
use axum::middleware::from_fn_with_state;
pub use call::Call;
use tokio_util::sync::CancellationToken;

use crate::app::App;
use crate::catalogue::frames::Frames;
use crate::child::Launcher;
use crate::serve::Assets;

pub struct Server {
    pub app: Arc<App>,
    pub address: Address,
    pub assets: Assets,
    pub launcher: Launcher,
    pub frames: Arc<Frames>,
    pub max_upload_bytes: u64,
    pub metrics: metrics::Metrics,
    /// Ends the answers that would never end by themselves.
    pub stopping: CancellationToken,
}

pub fn router(server: Arc<Server>) -> axum::Router {
    let routes = routes::all().into_router().fallback(page::serve).with_state(server.clone());
    // Around the whole router, since the guard may change the method that it routes by.
    axum::Router::new().fallback_service(routes).layer(from_fn_with_state(server, guard::guard))
}
