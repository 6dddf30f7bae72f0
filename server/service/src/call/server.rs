//! What all requests to one server share.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use include_dir::Dir;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use tokio_util::sync::CancellationToken;

use super::{Address, Frames};
use crate::app::App;
use crate::child::Launcher;

pub struct Server {
    pub app: Arc<App>,
    pub address: Address,
    pub assets: Assets,
    pub launcher: Launcher,
    pub frames: Arc<Frames>,
    pub max_upload_bytes: u64,
    pub requests: Requests,
    /// Ends the answers that would never end by themselves.
    pub stopping: CancellationToken,
}

/// The folders that the binary carries.
#[derive(Clone, Copy)]
pub struct Assets {
    pub page: &'static Dir<'static>,
    pub sample: &'static Dir<'static>,
}

pub type Labels = Vec<(&'static str, String)>;

/// How long each route takes to answer.
pub struct Requests(pub Family<Labels, Histogram, fn() -> Histogram>);

impl Default for Requests {
    fn default() -> Self {
        Self(Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.002, 4.0, 7))))
    }
}

impl Requests {
    pub fn observe(&self, method: &str, route: &str, status: StatusCode, took: Duration) {
        let labels = vec![("method", method.into()), ("route", route.into()), ("status", status.as_str().into())];
        self.0.get_or_create(&labels).observe(took.as_secs_f64());
    }
}
