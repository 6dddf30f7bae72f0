//! The address by which people reach the server, and what follows from it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Result, ensure};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, COOKIE};
use url::{Host, Url};

/// A cookie holds 4 kB.
const MAX_KEYS: usize = 64;
/// The longest that browsers allow. Each key has an expiry of its own on the server.
const COOKIE_LIFE_S: u32 = 400 * 86_400;

pub struct Address(Url);

impl Address {
    pub fn new(public_url: Option<Url>, listening: SocketAddr) -> Result<Self> {
        let Some(url) = public_url else {
            let ip = if listening.ip().is_unspecified() { on_the_local_network()? } else { listening.ip() };
            return Ok(Self(format!("http://{}", SocketAddr::new(ip, listening.port())).parse()?));
        };
        let bare = url.as_str() == format!("{}/", url.origin().ascii_serialization());
        let wanted = "--public-url takes a scheme, a host and no path, such as https://hands.example.org";
        ensure!(bare && matches!(url.scheme(), "http" | "https"), wanted);
        Ok(Self(url))
    }

    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// We speak only HTTP, so this also means that a proxy stands in front.
    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(ip)) => ip.is_loopback(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            Some(Host::Domain(name)) => name.rsplit('.').next() == Some("localhost"),
            None => false,
        }
    }

    /// Any other name may be a stranger's, pointed at this machine so that their pages can call it.
    pub fn answers_to(&self, host_header: &str) -> bool {
        Url::parse(&format!("http://{host_header}")).is_ok_and(|url| match url.domain() {
            Some(name) => name == "localhost" || self.0.domain() == Some(name),
            None => true,
        })
    }

    /// Cookies take no notice of ports, so the name does: two servers on one machine then keep apart.
    fn cookie_name(&self) -> String {
        let prefix = if self.is_https() { "__Host-" } else { "" };
        format!("{prefix}megovista-{}", self.0.port_or_known_default().unwrap_or_default())
    }

    /// The value of a `Set-Cookie` header.
    pub fn cookie(&self, keys: &[&str]) -> String {
        let life_s = if keys.is_empty() { 0 } else { COOKIE_LIFE_S };
        let keys = &keys[..keys.len().min(MAX_KEYS)];
        let secure = if self.is_https() { "; Secure" } else { "" };
        format!(
            "{}={}; Path=/; Max-Age={life_s}; HttpOnly; SameSite=Strict{secure}",
            self.cookie_name(),
            keys.join(".")
        )
    }

    /// The bearer's key, or else the cookie's.
    pub fn keys_in<'a>(&self, headers: &'a HeaderMap) -> Vec<&'a str> {
        let values = |name| headers.get_all(name).iter().filter_map(|value| str::from_utf8(value.as_bytes()).ok());
        let mut authorisations = values(AUTHORIZATION).filter_map(|value| value.split_once(' '));
        if let Some((_, key)) = authorisations.find(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            return vec![key.trim()];
        }
        let ours = self.cookie_name();
        let cookies = values(COOKIE).flat_map(|value| value.split(';')).filter_map(|pair| pair.trim().split_once('='));
        cookies.filter(|(name, _)| *name == ours).flat_map(|(_, keys)| keys.split('.')).take(MAX_KEYS).collect()
    }
}

/// The address that others nearby are most likely to reach: Wi-Fi or Ethernet before a container's bridge or a VPN.
fn on_the_local_network() -> Result<IpAddr> {
    let mut interfaces = if_addrs::get_if_addrs()?;
    interfaces.retain(|each| each.ip().is_ipv4() && !each.is_loopback() && !each.is_link_local());
    let physical = |name: &str| ["en", "eth", "wl"].iter().any(|start| name.starts_with(start));
    let best = interfaces.iter().min_by_key(|each| (!each.is_oper_up(), !physical(&each.name)));
    Ok(best.map_or(Ipv4Addr::LOCALHOST.into(), if_addrs::Interface::ip))
}
