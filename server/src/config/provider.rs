//! A `[providers.NAME]` table, and the rules for its values.

use std::fmt;

use ambit_shared::api::ProviderApi;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use url::Url;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderConfig {
    #[serde(deserialize_with = "super::parse::in_any_case")]
    pub api: ProviderApi,
    pub base_url: String,
    pub api_key_env: Option<String>,
    /// Empty, they are asked of the endpoint.
    #[serde(default, deserialize_with = "names_or_tables")]
    pub models: Vec<ModelConfig>,
    /// Seconds that the endpoint may send nothing before its reply is given up.
    pub silence_timeout: Option<u32>,
}

impl ProviderConfig {
    pub fn new(api: ProviderApi, base_url: &str) -> Self {
        Self { api, base_url: base_url.to_owned(), api_key_env: None, models: Vec::new(), silence_timeout: None }
    }

    /// Names the first key whose value cannot work, and says why.
    pub fn check(&self) -> Result<(), (&'static str, String)> {
        check_base_url(&self.base_url).map_err(|why| ("base_url", why))?;
        if self.api_key_env.as_deref().is_some_and(|name| !is_variable_name(name)) {
            let why = "api_key_env is the name of an environment variable, such as \"LOCAL_KEY\", and not the key";
            return Err(("api_key_env", why.to_owned()));
        }
        if self.silence_timeout == Some(0) {
            return Err(("silence_timeout", "silence_timeout must be at least 1 second".to_owned()));
        }
        self.models.iter().try_for_each(ModelConfig::check).map_err(|why| ("models", why))
    }
}

/// What the config knows of a model. It wins over the built-in catalogue.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelConfig {
    pub id: String,
    pub context_window: Option<u32>,
    pub max_output_tokens: Option<u32>,
    pub images: Option<bool>,
    pub price: Option<Price>,
}

impl ModelConfig {
    pub fn named(id: &str) -> Self {
        Self { id: id.to_owned(), ..Self::default() }
    }

    pub fn check(&self) -> Result<(), String> {
        let id = &self.id;
        if id.trim().is_empty() || id.len() > 256 || id.contains(char::is_control) {
            return Err("a model's name is one line of 1 to 256 bytes".to_owned());
        }
        if [self.context_window, self.max_output_tokens].contains(&Some(0)) {
            return Err(format!("the limits of {id} must be above 0; leave out what is unknown"));
        }
        let prices = self.price.iter().flat_map(|p| [Some(p.input), Some(p.output), p.cache_read, p.cache_write]);
        match prices.flatten().find(|price| !price.is_finite() || *price < 0.0) {
            Some(price) => Err(format!("{price} is no price for {id}; give US dollars for a million tokens")),
            None => Ok(()),
        }
    }
}

/// US dollars for a million tokens. A cache price that is left out is `input`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}

/// A name is the first half of `provider/model`, so it holds no slash.
pub fn check_provider_name(name: &str) -> Result<(), String> {
    let legal = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    if name.is_empty() || name.len() > 64 || !name.chars().all(legal) {
        return Err("a provider's name is 1 to 64 letters, digits, dots, dashes and underscores".to_owned());
    }
    if name == "ambit" {
        return Err("the name ambit belongs to the preset tester; choose another".to_owned());
    }
    Ok(())
}

/// The URL is shown on the page and in errors, so it may hold no credentials.
pub fn check_base_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("a base URL starts with http:// or https://, such as http://127.0.0.1:11434/v1")?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        return Err("a base URL holds no user, password, query or fragment; give the key on its own".to_owned());
    }
    Ok(url)
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// An untagged enum would read the same, but its error would not name a misspelt key.
fn names_or_tables<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ModelConfig>, D::Error> {
    struct Entry(ModelConfig);
    struct NameOrTable;

    impl<'de> Visitor<'de> for NameOrTable {
        type Value = ModelConfig;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a model's name, or a table with its id")
        }

        fn visit_str<E>(self, name: &str) -> Result<ModelConfig, E> {
            Ok(ModelConfig::named(name))
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ModelConfig, A::Error> {
            ModelConfig::deserialize(MapAccessDeserializer::new(map))
        }
    }

    impl<'de> Deserialize<'de> for Entry {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_any(NameOrTable).map(Entry)
        }
    }

    Ok(Vec::<Entry>::deserialize(deserializer)?.into_iter().map(|entry| entry.0).collect())
}
