//! Reads a plugin's definition: whether it makes sense, and what of it may be shown.

use std::collections::HashMap;
use std::time::Duration;

use ambit_shared::api::PluginDefinition;
use anyhow::{Context, bail, ensure};
use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

const NAME_CHARS: usize = 64;
const DEFAULT_CALL_SECONDS: u32 = 60;
const ERROR_CHARS: usize = 2000;

pub enum Endpoint<'a> {
    Command(&'a str),
    Http(Url, HashMap<HeaderName, HeaderValue>),
}

/// Says what is wrong with a definition, without starting anything.
pub fn validate(name: &str, definition: &PluginDefinition) -> anyhow::Result<()> {
    ensure!(
        !name.trim().is_empty() && name.chars().count() <= NAME_CHARS && !name.contains(char::is_control),
        "A plugin's name is 1 to {NAME_CHARS} printable characters."
    );
    endpoint(definition).map(drop)
}

pub fn endpoint(definition: &PluginDefinition) -> anyhow::Result<Endpoint<'_>> {
    let PluginDefinition { command, args, env, url, headers, timeout } = definition;
    ensure!(*timeout != Some(0), "`timeout` is in seconds, and must be at least 1.");
    match (command, url) {
        (Some(command), None) => {
            ensure!(!command.trim().is_empty(), "`command` is empty. Name the program that serves the plugin.");
            ensure!(headers.is_empty(), "`headers` goes with `url`. Give a command its settings in `env`.");
            Ok(Endpoint::Command(command))
        }
        (None, Some(url)) => {
            ensure!(args.is_empty() && env.is_empty(), "`args` and `env` go with `command`. For a URL use `headers`.");
            let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let url = url.context("`url` must be a whole address that starts with http:// or https://.")?;
            let header = |(name, value): (&String, &String)| {
                let parsed = name.parse().ok().zip(value.parse().ok());
                parsed.with_context(|| format!("The header {name:?} has a character that HTTP does not allow."))
            };
            Ok(Endpoint::Http(url, headers.iter().map(header).collect::<anyhow::Result<_>>()?))
        }
        _ => bail!("Give a plugin either a `command` or a `url`."),
    }
}

pub fn call_limit(definition: &PluginDefinition) -> Duration {
    Duration::from_secs(definition.timeout.unwrap_or(DEFAULT_CALL_SECONDS).into())
}

/// The command line, or the URL without the parts that carry keys.
pub fn target(definition: &PluginDefinition) -> String {
    if let Some(url) = definition.url.as_deref().and_then(|url| Url::parse(url).ok()) {
        return format!("{}{}", url.origin().ascii_serialization(), url.path());
    }
    let quoted = |word: &String| match word.is_empty() || word.contains(char::is_whitespace) {
        true => format!("{word:?}"),
        false => word.clone(),
    };
    definition.command.iter().chain(&definition.args).map(quoted).collect::<Vec<_>>().join(" ")
}

/// Takes the definition's keys out of an error, since libraries and plugins quote what they were given. Then cuts
/// it, since it may be a whole web page.
pub fn redact(definition: &PluginDefinition, text: &str) -> String {
    let url = definition.url.as_deref().and_then(|url| Url::parse(url).ok());
    let in_url = url.iter().flat_map(|url| [url.query(), url.password()]).flatten();
    let words = definition.env.values().chain(definition.headers.values()).flat_map(|value| value.split_whitespace());
    // Shorter values are settings such as `1` or `debug`, and hiding them would garble the message.
    let redacted = words
        .filter(|word| word.len() >= 8)
        .chain(in_url.filter(|part| !part.is_empty()))
        .fold(text.to_owned(), |text, key| text.replace(key, "…"));
    format!("{redacted:.ERROR_CHARS$}")
}
