//! Who may come in: the Host and Origin checks for every request, and the token for the API.

use std::net::IpAddr;
use std::sync::Arc;

use ambit_shared::api::TOKEN_PROTOCOL;
use anyhow::Context;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, header};
use axum::middleware::Next;
use axum::response::Response;
use subtle::ConstantTimeEq;

use crate::problem::{Problem, ProblemKind};

pub struct Door {
    token: String,
    /// The token as a browser's socket offers it.
    token_protocol: String,
    listens_on: IpAddr,
    hostname: String,
    /// With no port, a name stands for all of its ports.
    allowed_hosts: Vec<Authority>,
}

impl Door {
    pub fn new(token: String, listens_on: IpAddr, hostname: &str, allowed_hosts: &[String]) -> anyhow::Result<Self> {
        let parse = |host: &String| {
            host.parse()
                .with_context(|| format!("allowed_hosts has {host:?}; give only a name, and a port if you like"))
        };
        let allowed_hosts = allowed_hosts.iter().map(parse).collect::<anyhow::Result<_>>()?;
        let token_protocol = token.bytes().fold(TOKEN_PROTOCOL.to_owned(), |hex, byte| format!("{hex}{byte:02x}"));
        Ok(Self { token, token_protocol, listens_on, hostname: hostname.to_owned(), allowed_hosts })
    }

    /// A name that someone else controls can be pointed at this machine, and an address cannot.
    fn is_own_host(&self, host: &Authority) -> bool {
        let own = match host.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || address == self.listens_on || self.listens_on.is_unspecified(),
            Err(_) => ["localhost", &self.hostname].iter().any(|name| name.eq_ignore_ascii_case(host.host())),
        };
        own || self.lists(host)
    }

    fn lists(&self, site: &Authority) -> bool {
        self.allowed_hosts.iter().any(|allowed| {
            allowed.host().eq_ignore_ascii_case(site.host())
                && allowed.port_u16().is_none_or(|port| site.port_u16() == Some(port))
        })
    }

    fn has_token(&self, headers: &HeaderMap) -> bool {
        let same = |given: &str, wanted: &str| bool::from(given.trim().as_bytes().ct_eq(wanted.as_bytes()));
        let bearer = text(headers, header::AUTHORIZATION)
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        bearer.is_some_and(|(_, token)| same(token, &self.token))
            || text(headers, header::SEC_WEBSOCKET_PROTOCOL).split(',').any(|offer| same(offer, &self.token_protocol))
    }
}

pub async fn require_own_site(
    State(door): State<Arc<Door>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let headers = request.headers();
    let refusal = |what: &str, name: HeaderName| {
        let value = text(headers, name);
        Problem::forbidden(format!(
            "The {what} {value:?} is not this server's. If it is yours, add its name to allowed_hosts in the config."
        ))
    };
    let host = text(headers, header::HOST)
        .parse::<Authority>()
        .ok()
        .filter(|host| !host.as_str().contains('@') && door.is_own_host(host));
    let host = host.ok_or_else(|| refusal("Host", header::HOST))?;
    if headers.contains_key(header::ORIGIN) {
        let origin = text(headers, header::ORIGIN);
        let site = origin
            .strip_prefix("http://")
            .or(origin.strip_prefix("https://"))
            .and_then(|site| site.parse::<Authority>().ok());
        site.filter(|site| *site == host || door.lists(site)).ok_or_else(|| refusal("Origin", header::ORIGIN))?;
    }
    Ok(next.run(request).await)
}

pub async fn require_token(State(door): State<Arc<Door>>, request: Request, next: Next) -> Result<Response, Problem> {
    if !door.has_token(request.headers()) {
        let message =
            "The token is missing or wrong. Open the link that Ambit printed, or send `Authorization: Bearer TOKEN`.";
        return Err(Problem::new(ProblemKind::Unauthorized, message));
    }
    Ok(next.run(request).await)
}

/// Empty if the header is missing or is not text.
pub fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
