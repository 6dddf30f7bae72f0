//! From a request to its handler, and back.

mod guard;
mod metrics;
mod openapi;
mod page;
mod routes;
mod table;

use std::sync::Arc;

use axum::middleware::from_fn_with_state;

use crate::call::Server;

pub fn router(server: Arc<Server>) -> axum::Router {
    let routes = routes::all().into_router().fallback(page::serve).with_state(server.clone());
    // Around the whole router, since the guard may change the method that it routes by.
    axum::Router::new().fallback_service(routes).layer(from_fn_with_state(server, guard::guard))
}
