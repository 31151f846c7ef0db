//! From the config's text to checked values. An error names its line and never quotes it, as it may hold a secret.

use std::ops::Range;

use anyhow::anyhow;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use super::{Config, check_provider_name};

pub fn config(text: &str) -> anyhow::Result<Config> {
    let config: Config = toml(text)?;
    check(&config).map_err(|(keys, why)| at_line(text, span_of(text, &keys), &why))?;
    Ok(config)
}

pub fn toml<T: DeserializeOwned>(text: &str) -> anyhow::Result<T> {
    toml::from_str(text).map_err(|error| at_line(text, error.span(), &without_value(error.message())))
}

/// For a value that is one of a few lower-case words.
pub fn in_any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(value: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(value)?.to_lowercase().into_deserializer())
}

/// serde quotes a string that stands where something else should, such as a key in place of a table.
fn without_value(message: &str) -> String {
    match message.strip_prefix("invalid type: string ").and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((_, expected)) => format!("found a string, expected {expected}"),
        None => message.to_owned(),
    }
}

/// Gives the keys that lead to the first value that cannot work, and why it cannot.
fn check(config: &Config) -> Result<(), (Vec<&str>, String)> {
    let in_two_parts = |id: &str| id.split_once('/').is_some_and(|(a, b)| !a.is_empty() && !b.is_empty());
    if config.default_model.as_deref().is_some_and(|id| !in_two_parts(id)) {
        let why = "default_model is written provider/model, such as \"local/qwen3-coder\"";
        return Err((vec!["default_model"], why.to_owned()));
    }
    if let Some(host) = config.allowed_hosts.iter().find(|host| host.is_empty() || host.contains(['/', ' ', '*'])) {
        let why = format!("{host:?} is not a host name; write one such as \"ambit.example.com\"");
        return Err((vec!["allowed_hosts"], why));
    }
    for (name, provider) in &config.providers {
        check_provider_name(name).map_err(|why| (vec!["providers", name], why))?;
        provider.check().map_err(|(key, why)| (vec!["providers", name, key], why))?;
    }
    for (name, plugin) in &config.mcp_servers {
        crate::mcp::validate(name, plugin).map_err(|why| (vec!["mcp_servers", name], why.to_string()))?;
    }
    Ok(())
}

fn span_of(text: &str, keys: &[&str]) -> Option<Range<usize>> {
    let document = toml_edit::Document::parse(text).ok()?;
    let (last, parents) = keys.split_last()?;
    let table = parents.iter().try_fold(document.as_item(), |item, key| item.get(key))?;
    table.as_table_like()?.key(last)?.span()
}

fn at_line(text: &str, span: Option<Range<usize>>, why: &str) -> anyhow::Error {
    match span {
        Some(span) => {
            let line = 1 + text.bytes().take(span.start).filter(|byte| *byte == b'\n').count();
            anyhow!("line {line}: {why}")
        }
        None => anyhow!("{why}"),
    }
}
