//! The handle that fetches. Every hop is judged and approved before anything leaves the machine.

mod markdown;
mod page;
mod resolver;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ambit_shared::event::{Effect, Scope};
use reqwest::header::{ACCEPT, LOCATION};
use reqwest::{Client, Response, StatusCode};
use tokio::time::{Instant, timeout_at};
use url::Url;

pub use self::page::Page;
use self::resolver::{NotPublic, PublicOnly};
use super::{Supervisor, stopped};
use crate::config::FetchConfig;
use crate::policy::Failure;
use crate::policy::address::{Clearance, FetchRules, host_of, not_public};

/// For all of a fetch's hops and its body. Waiting for the user does not count.
const FETCH_TIME: Duration = Duration::from_secs(30);
const REDIRECTS: usize = 10;

#[derive(Clone)]
pub struct Web(Arc<Clients>);

struct Clients {
    rules: FetchRules,
    public: OnceLock<Result<Client, Failure>>,
    private: OnceLock<Result<Client, Failure>>,
}

impl Web {
    pub fn new(config: &FetchConfig, own_port: u16) -> anyhow::Result<Self> {
        let rules = FetchRules::new(config, own_port)?;
        Ok(Self(Arc::new(Clients { rules, public: OnceLock::new(), private: OnceLock::new() })))
    }

    pub async fn get(&self, url: &str, session: &dyn Supervisor) -> Result<Page, Failure> {
        let mut url = Url::parse(url).map_err(|error| {
            Failure::Failed(format!("That is not a URL ({error}). Give a whole one, such as https://example.org/page."))
        })?;
        let (mut reached, mut time_left) = (Vec::new(), FETCH_TIME);
        for _ in 0..=REDIRECTS {
            let clearance = self.0.rules.judge(&url)?;
            let host = host_of(&url);
            if !reached.contains(&host) {
                if !clearance.listed {
                    session.approve(Scope::Fetch { host: host.clone() }, url.as_str()).await?;
                } else if reached.is_empty() {
                    session.allowed_by("host in fetch.allow_hosts");
                }
                session.record(Effect::HostContacted { host: host.clone() });
                reached.push(host);
            }
            let deadline = Instant::now() + time_left;
            let cancel = session.cancel();
            let response =
                cancel.run_until_cancelled(self.send(&url, clearance, deadline)).await.ok_or_else(stopped)??;
            match redirect(&response)? {
                Some(next) => url = next,
                None => return cancel.run_until_cancelled(Page::read(response, deadline)).await.ok_or_else(stopped)?,
            }
            time_left = deadline.saturating_duration_since(Instant::now());
        }
        Err(Failure::Failed(format!("Gave up after {REDIRECTS} redirects, the last to {url}.")))
    }

    async fn send(&self, url: &Url, clearance: Clearance, deadline: Instant) -> Result<Response, Failure> {
        let request = self.client(clearance)?.get(url.clone()).header(ACCEPT, "text/markdown, text/*;q=0.9, */*;q=0.5");
        let late = |_| Failure::Failed(format!("{url} did not answer within {} seconds.", FETCH_TIME.as_secs()));
        timeout_at(deadline, request.send()).await.map_err(late)?.map_err(|error| {
            let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
            match causes.last() {
                Some(cause) if cause.is::<NotPublic>() => not_public(url),
                cause => Failure::Failed(format!("Could not fetch {url}: {}.", cause.unwrap_or(&error))),
            }
        })
    }

    /// Two clients, so that a connection to a private address is never reused for a host that may not have one.
    fn client(&self, clearance: Clearance) -> Result<Client, Failure> {
        let slot = if clearance.may_be_private { &self.0.private } else { &self.0.public };
        let build = || {
            let builder = if clearance.may_be_private { builder() } else { builder().dns_resolver(PublicOnly) };
            builder.build().map_err(|error| Failure::Failed(format!("Ambit cannot fetch on this machine: {error}.")))
        };
        slot.get_or_init(build).clone()
    }
}

/// A proxy would resolve the name itself, and so hide the address from the check.
fn builder() -> reqwest::ClientBuilder {
    crate::net::client_builder().no_proxy().redirect(reqwest::redirect::Policy::none())
}

fn redirect(response: &Response) -> Result<Option<Url>, Failure> {
    let status = response.status();
    let redirects = status.is_redirection() && status != StatusCode::NOT_MODIFIED;
    let Some(location) = response.headers().get(LOCATION).filter(|_| redirects) else { return Ok(None) };
    let next = response.url().join(&String::from_utf8_lossy(location.as_bytes()));
    next.map(Some).map_err(|error| Failure::Failed(format!("{} redirects to no valid URL: {error}.", response.url())))
}
