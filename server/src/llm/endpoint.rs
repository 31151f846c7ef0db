//! Where a provider is, and how a request gets there with its key.

use std::sync::OnceLock;
use std::time::Duration;

use ambit_shared::api::ProviderApi;
use reqwest::{Client, Method, RequestBuilder, Response};
use url::{Host, Url};

use super::ModelError;
use crate::config::{ApiKey, ProviderConfig, check_base_url};

const DEFAULT_SILENCE_SECONDS: u32 = 180;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const ERROR_BODY_BYTES: usize = 64 << 10;

pub struct Endpoint {
    /// The provider's. Empty for an endpoint that is only being tested.
    pub name: String,
    pub api: ProviderApi,
    /// The URL that the format's own paths are added to, with no slash at its end.
    pub root: String,
    pub key: Option<ApiKey>,
    /// The environment variable that the key comes from, or should have come from.
    pub key_variable: Option<String>,
    pub silence: Duration,
    url: Url,
}

impl Endpoint {
    /// With no key yet.
    pub fn new(name: &str, config: &ProviderConfig) -> Result<Self, String> {
        let url = check_base_url(&config.base_url)?;
        Ok(Self {
            name: name.to_owned(),
            api: config.api,
            root: root(config.api, &url),
            key: None,
            key_variable: config.api_key_env.clone(),
            silence: Duration::from_secs(config.silence_timeout.unwrap_or(DEFAULT_SILENCE_SECONDS).into()),
            url,
        })
    }

    /// Whether `base_url` names the same scheme, host and port.
    pub fn is_at(&self, base_url: &str) -> bool {
        Url::parse(base_url).is_ok_and(|other| other.origin() == self.url.origin())
    }

    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
            Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
            None => false,
        }
    }

    pub fn request(&self, method: Method, url: &str) -> Result<RequestBuilder, ModelError> {
        let request = self.client()?.request(method, url);
        Ok(match (&self.key, self.api) {
            (None, _) => request,
            (Some(key), ProviderApi::AnthropicMessages) => request.header("x-api-key", key.expose()),
            (Some(key), ProviderApi::GoogleGenerativeAi) => request.header("x-goog-api-key", key.expose()),
            (Some(key), _) => request.bearer_auth(key.expose()),
        })
    }

    /// Any answer but a success is an error.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, ModelError> {
        let mut response = self.unless_silent(request.send()).await?;
        if response.status().is_success() {
            return Ok(response);
        }
        let body = self.read(&mut response, ERROR_BODY_BYTES).await.unwrap_or_default();
        Err(self.refused(response.status(), response.headers(), &String::from_utf8_lossy(&body)))
    }

    /// The whole body, which may be no longer than `limit`.
    pub async fn read(&self, response: &mut Response, limit: usize) -> Result<Vec<u8>, ModelError> {
        let mut body = Vec::new();
        while let Some(chunk) = self.unless_silent(response.chunk()).await? {
            if body.len() + chunk.len() > limit {
                return Err(self.too_large(limit));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    pub async fn unless_silent<T>(&self, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, ModelError> {
        let outcome = tokio::time::timeout(self.silence, step).await.map_err(|_| self.silent())?;
        outcome.map_err(|error| self.disconnected(error))
    }

    /// Clients are shared, and built on first use. Loading the system's certificates takes tens of milliseconds,
    /// so the one for plain http goes without.
    fn client(&self) -> Result<&'static Client, ModelError> {
        static CLIENTS: [[OnceLock<Result<Client, String>>; 2]; 2] = [const { [const { OnceLock::new() }; 2] }; 2];
        let direct = self.is_loopback();
        let tls = self.url.scheme() == "https" || (!direct && has_https_proxy());
        let client = CLIENTS[usize::from(direct)][usize::from(tls)].get_or_init(|| {
            // A redirect would carry the key's header to wherever it points.
            let mut builder = crate::net::client_builder()
                .redirect(reqwest::redirect::Policy::none())
                .connect_timeout(CONNECT_TIMEOUT)
                .pool_max_idle_per_host(16);
            if direct {
                builder = builder.no_proxy();
            }
            if !tls {
                builder = builder.tls_certs_only([]);
            }
            builder.build().map_err(|error| format!("{:#}", anyhow::Error::from(error)))
        });
        client.as_ref().map_err(|why| {
            self.fatal(format!("cannot be reached: {why}. Check that this system has root certificates installed."))
        })
    }
}

fn has_https_proxy() -> bool {
    let variables = ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"];
    variables.into_iter().any(|name| std::env::var(name).is_ok_and(|proxy| proxy.starts_with("https:")))
}

/// People copy a base URL with or without its version, and sometimes with the whole route.
fn root(api: ProviderApi, url: &Url) -> String {
    let given = url.as_str().trim_end_matches('/');
    let suffixes: &[&str] = match api {
        ProviderApi::AnthropicMessages => &["/v1/messages", "/v1"],
        ProviderApi::GoogleGenerativeAi => &["/v1beta/models", "/v1beta", "/v1"],
        _ if url.path() == "/" => return format!("{given}/v1"),
        _ => &["/chat/completions", "/responses"],
    };
    suffixes.iter().find_map(|suffix| given.strip_suffix(suffix)).unwrap_or(given).to_owned()
}

#[cfg(test)]
mod tests {
    use ProviderApi::*;

    use super::*;

    #[test]
    fn a_base_url_works_with_or_without_its_version() {
        for (api, path, expected) in [
            (AnthropicMessages, "", ""),
            (AnthropicMessages, "/v1/", ""),
            (AnthropicMessages, "/gateway/v1/messages", "/gateway"),
            (GoogleGenerativeAi, "/", ""),
            (GoogleGenerativeAi, "/v1beta", ""),
            (OpenaiCompletions, "", "/v1"),
            (OpenaiCompletions, "/v1/", "/v1"),
            (OpenaiCompletions, "/api/paas/v4", "/api/paas/v4"),
            (OpenaiCompletions, "/chat/completions", ""),
            (OpenaiResponses, "/v1/responses", "/v1"),
        ] {
            let url = Url::parse(&format!("https://models.test{path}")).unwrap();
            assert_eq!(root(api, &url), format!("https://models.test{expected}"), "{api:?} {path}");
        }
    }
}
