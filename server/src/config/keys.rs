//! API keys, and the private file in which those given on the page are kept.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// It has no `Display`, and its `Debug` shows nothing, so it cannot slip into a log.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ApiKey(String);

impl ApiKey {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ApiKey {
    type Error = &'static str;

    /// A pasted key often brings a space or a line end with it.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        let key = text.trim();
        if key.is_empty() || key.len() > 8192 || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("a key is up to 8192 ASCII characters with no spaces; copy it again");
        }
        Ok(Self(key.to_owned()))
    }
}

impl fmt::Debug for ApiKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ApiKey(…)")
    }
}

/// By provider name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredKeys(BTreeMap<String, StoredKey>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredKey {
    base_url: String,
    key: ApiKey,
}

impl StoredKeys {
    /// A key is only ever good for the base URL that it was given for.
    pub fn get(&self, provider: &str, base_url: &str) -> Option<&ApiKey> {
        self.0.get(provider).filter(|stored| same_url(&stored.base_url, base_url)).map(|stored| &stored.key)
    }

    pub(super) fn set(&mut self, provider: &str, base_url: &str, key: ApiKey) {
        self.0.insert(provider.to_owned(), StoredKey { base_url: base_url.to_owned(), key });
    }

    pub(super) fn remove(&mut self, provider: &str) {
        self.0.remove(provider);
    }
}

pub(super) fn same_url(a: &str, b: &str) -> bool {
    a.trim_end_matches('/') == b.trim_end_matches('/')
}
