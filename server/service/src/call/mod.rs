//! A request that has passed its gate: what a handler is given.

mod address;
pub mod download;
mod frames;
mod server;

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use axum::body::Body;
use axum::http::HeaderMap;

pub use self::address::Address;
pub use self::frames::{Cached, Frames};
pub use self::server::{Assets, Labels, Server};
use crate::access::{Caller, Gate};
use crate::app::App;
use crate::db::Db;
use crate::refusal::missing;

pub struct Call {
    pub server: Arc<Server>,
    pub caller: Caller,
    pub gate: Gate,
    pub parameters: HashMap<String, String>,
    pub headers: HeaderMap,
    pub peer: IpAddr,
    pub body: Mutex<Body>,
}

impl Call {
    pub fn app(&self) -> &App {
        &self.server.app
    }

    pub fn db(&self) -> &Db {
        &self.server.app.db
    }

    pub fn address(&self) -> &Address {
        &self.server.address
    }

    pub fn id(&self) -> &str {
        self.parameters.get("id").map_or("", String::as_str)
    }

    pub fn parameter<T: FromStr>(&self, name: &str) -> Result<T> {
        self.parameters.get(name).and_then(|value| value.parse().ok()).ok_or_else(|| missing(name))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn take_body(&self) -> Body {
        std::mem::take(&mut self.body.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// For work that outlasts the moment of the request: fails once the caller would be turned away.
    pub async fn admit_again(&mut self) -> Result<()> {
        self.caller = self.caller.afresh(self.db()).await?;
        self.gate.admit(self.db(), &self.caller, self.id()).await
    }

    /// What limits on rates count against. Only the last forwarded address is our proxy's own word.
    pub fn client_address(&self) -> String {
        let forwarded =
            self.headers.get_all("x-forwarded-for").iter().next_back().filter(|_| self.address().is_https());
        let forwarded = forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        match forwarded.unwrap_or(self.peer).to_canonical() {
            IpAddr::V4(ip) => ip.to_string(),
            // One subscriber has a whole /64.
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).to_string(),
        }
    }
}
