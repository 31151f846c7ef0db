//! The server's API, as the page calls it. Paths are relative to `api/`.

mod socket;

use ambit_shared::api::ErrorBody;
use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use socket::Socket;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, Blob, Headers, RequestInit, Response};

use crate::browser::{location, storage};

const TOKEN_KEY: &str = "ambit-token";
const TIMEOUT_MS: u32 = 120_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    /// What is wrong and what to do.
    pub message: String,
}

impl From<JsValue> for Failure {
    fn from(_: JsValue) -> Self {
        Self { message: "Ambit's server cannot be reached. Check that it is running, then try again.".to_owned() }
    }
}

#[derive(Clone, Copy)]
pub struct Client {
    pub token: RwSignal<Option<String>>,
    /// The server has refused the token, or the lack of one. Offline that is unknown, and the page works.
    pub signed_out: RwSignal<bool>,
}

impl Client {
    pub fn new() -> Self {
        let client = Self { token: RwSignal::new(storage::get(TOKEN_KEY)), signed_out: RwSignal::new(false) };
        client.take_token_from_address();
        storage::watch(move |key| {
            if let Some(token) = key.filter(|key| key == TOKEN_KEY).and_then(|key| storage::get(&key)) {
                client.adopt(token);
            }
        });
        client
    }

    pub fn take_token_from_address(self) {
        if let Some(token) = location::take_token() {
            self.sign_in(token);
        }
    }

    pub fn sign_in(self, token: String) {
        storage::put(TOKEN_KEY, Some(&token));
        self.adopt(token);
    }

    fn adopt(self, token: String) {
        self.token.set(Some(token));
        self.signed_out.set(false);
    }

    pub async fn get<T: DeserializeOwned>(self, path: &str) -> Result<T, Failure> {
        parse(&self.text("GET", path, None).await?)
    }

    pub async fn send<T: DeserializeOwned>(
        self,
        method: &str,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, Failure> {
        parse(&self.text(method, path, json(body)).await?)
    }

    /// For an answer that is not needed, or is parsed later. Make the body with [`json`].
    pub async fn text(self, method: &str, path: &str, body: Option<String>) -> Result<String, Failure> {
        text_of(&self.request(method, path, body).await?).await
    }

    pub async fn blob(self, path: &str) -> Result<Blob, Failure> {
        Ok(JsFuture::from(self.request("GET", path, None).await?.blob()?).await?.unchecked_into())
    }

    async fn request(self, method: &str, path: &str, body: Option<String>) -> Result<Response, Failure> {
        let (token, headers, init) = (self.token.get_untracked(), Headers::new()?, RequestInit::new());
        // A token that cannot be a header is left out, and so is refused like any other wrong one.
        _ = headers.set("authorization", &["Bearer ", token.as_deref().unwrap_or_default()].concat());
        if let Some(body) = body {
            headers.set("content-type", "application/json")?;
            init.set_body(&body.into());
        }
        init.set_method(method);
        init.set_headers(&headers);
        init.set_signal(Some(&AbortSignal::timeout_with_u32(TIMEOUT_MS)));
        let sent = window().fetch_with_str_and_init(&["api/", path].concat(), &init);
        let response: Response = JsFuture::from(sent).await?.unchecked_into();
        if response.ok() {
            return Ok(response);
        }
        if response.status() == 401 && self.token.get_untracked() == token {
            self.signed_out.set(true);
        }
        let message = match parse::<ErrorBody>(&text_of(&response).await?) {
            Ok(body) => body.error,
            Err(_) => format!("Ambit's server cannot be reached: a proxy answered with status {}.", response.status()),
        };
        Err(Failure { message })
    }
}

pub fn json(body: &impl Serialize) -> Option<String> {
    serde_json::to_string(body).ok()
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Failure> {
    serde_json::from_str(text)
        .map_err(|_| Failure { message: "This page does not understand the server's answer. Reload it.".to_owned() })
}

async fn text_of(response: &Response) -> Result<String, Failure> {
    Ok(JsFuture::from(response.text()?).await?.as_string().unwrap_or_default())
}
