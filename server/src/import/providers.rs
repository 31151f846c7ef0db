//! The providers in pi's `models.json`, added to the config.

use std::path::Path;

use ambit_shared::api::ProviderApi;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::report::Report;
use crate::config::{ApiKey, ConfigFile, ModelConfig, Price, ProviderConfig, check_provider_name, is_variable_name};

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    providers: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Provider {
    base_url: Option<String>,
    api: Option<String>,
    api_key: Option<String>,
    headers: Option<IgnoredAny>,
    #[serde(default)]
    models: Vec<Model>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    id: String,
    /// None is "chat".
    r#type: Option<String>,
    base_url: Option<String>,
    api: Option<String>,
    input: Option<Vec<String>>,
    /// JavaScript has one kind of number, so `128000.0` is a count too.
    context_window: Option<f64>,
    max_tokens: Option<f64>,
    cost: Option<Cost>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cost {
    input: Option<f64>,
    output: Option<f64>,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
}

/// A provider that the config already has, by name, is left as it is.
pub fn import(path: &Path, config: &ConfigFile, report: &mut Report) -> anyhow::Result<()> {
    // pi allows comments and trailing commas in this file.
    let file = std::fs::read_to_string(path).map_err(|error| error.to_string());
    let file = file.and_then(|text| json5::from_str::<File>(&text).map_err(|error| error.to_string()));
    let file = file.inspect_err(|why| report.warn(path, &format!("skipped, because it cannot be read ({why})")));
    let present = config.load()?.providers;
    for (name, provider) in file.into_iter().flat_map(|file| file.providers) {
        let mut notes = Vec::new();
        match convert(&name, provider, &mut notes) {
            Err(why) => notes = vec![format!("was skipped: {why}")],
            Ok((provider, key)) => match present.get(&name) {
                None => report.providers += usize::from(config.add_provider(&name, &provider, key)?),
                Some(ours) if ours.base_url == provider.base_url => continue,
                Some(_) => notes = vec!["was skipped: the config has another provider of that name".to_owned()],
            },
        }
        notes.iter().for_each(|note| report.warn(path, &format!("the provider {name} {note}")));
    }
    Ok(())
}

/// Each of `notes` completes "The provider …", and tells of something that is not brought along.
fn convert(name: &str, provider: Value, notes: &mut Vec<String>) -> Result<(ProviderConfig, Option<ApiKey>), String> {
    check_provider_name(name)?;
    // serde's own message may quote a value, and that may be a key.
    let mut provider: Provider =
        serde_json::from_value(provider).map_err(|_| "one of its fields has the wrong type")?;
    provider.models.retain(|model| model.r#type.as_deref().is_none_or(|kind| kind == "chat"));
    let first = provider.models.first();
    let api = provider.api.as_ref().or(first.and_then(|model| model.api.as_ref()));
    let base_url = provider.base_url.as_ref().or(first.and_then(|model| model.base_url.as_ref()));
    let (api, base_url) =
        api.zip(base_url).ok_or("it only adjusts one of pi's own providers, with no api and baseUrl")?;
    let format: ProviderApi =
        serde_json::from_value(api.as_str().into()).map_err(|_| format!("Ambit does not speak {api}"))?;

    let mut config = ProviderConfig::new(format, base_url);
    for model in &provider.models {
        if model.api.as_ref().is_some_and(|own| own != api)
            || model.base_url.as_ref().is_some_and(|own| own != base_url)
        {
            notes.push(format!("lacks {}, which has an api or baseUrl of its own; add a provider for it", model.id));
        } else {
            config.models.push(model_config(model));
        }
    }
    if provider.headers.is_some() {
        notes.push("lacks its headers, which Ambit does not send".to_owned());
    }
    let mut key = None;
    match provider.api_key.as_deref().map(str::trim).filter(|text| !text.is_empty()) {
        None => {}
        Some(text) if let Some(variable) = variable(text) => config.api_key_env = Some(variable.to_owned()),
        Some(text) if text.starts_with('!') => {
            notes.push("has no key: it is given as a command, which is never run. Enter it in Settings".to_owned());
        }
        Some(text) => {
            key = literal(text).and_then(|key| ApiKey::try_from(key).ok());
            notes.extend(key.is_none().then(|| "has no key: it is not a plain one. Enter it in Settings".to_owned()));
        }
    }
    config.check().map_err(|(_, why)| why)?;
    Ok((config, key))
}

/// pi names a variable as `$NAME` or `${NAME}`, and its older releases as a bare `SOME_NAME`.
fn variable(text: &str) -> Option<&str> {
    let braced = text.strip_circumfix("${", '}');
    let bare = (text.contains('_') && !text.contains(char::is_lowercase)).then_some(text);
    braced.or(text.strip_prefix('$')).or(bare).filter(|name| is_variable_name(name))
}

/// `$$` and `$!` stand for `$` and `!`. `None` if another `$` brings in a variable.
fn literal(text: &str) -> Option<String> {
    let parts: Vec<_> = text.split("$$").map(|part| part.replace("$!", "!")).collect();
    parts.iter().all(|part| !part.contains('$')).then(|| parts.join("$"))
}

fn model_config(model: &Model) -> ModelConfig {
    let price = model.cost.as_ref().and_then(|cost| {
        Some(Price {
            input: cost.input?,
            output: cost.output?,
            cache_read: cost.cache_read,
            cache_write: cost.cache_write,
        })
    });
    let count = |tokens: Option<f64>| tokens.map(|tokens| tokens as u32).filter(|tokens| *tokens > 0);
    ModelConfig {
        id: model.id.clone(),
        context_window: count(model.context_window),
        max_output_tokens: count(model.max_tokens),
        images: model.input.as_ref().map(|kinds| kinds.iter().any(|kind| kind == "image")),
        price,
    }
}
