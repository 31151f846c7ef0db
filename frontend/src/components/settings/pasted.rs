//! Reads the `mcpServers` block that plugins' instructions give.

use ambit_shared::api::PluginDefinition;
use serde_json::{Map, Value};

#[derive(Clone)]
pub struct Pasted {
    pub name: String,
    pub definition: PluginDefinition,
    /// Settings of other programs, which Ambit has no use for.
    pub ignored: Vec<String>,
}

impl Pasted {
    /// All that would be run or contacted. A header's value is left out, as it only holds a secret.
    pub fn exactly(&self) -> String {
        let PluginDefinition { command, args, env, url, headers, .. } = &self.definition;
        let env = env.iter().map(|(name, value)| format!("{}={}", quoted(name), quoted(value)));
        let words = command.iter().chain(args).chain(url).map(|word| quoted(word));
        let headers = headers.keys().map(|name| format!("(with the header {})", quoted(name)));
        env.chain(words).chain(headers).collect::<Vec<_>>().join(" ")
    }
}

/// Quotes show where a word ends, and escapes show characters that could not be seen.
fn quoted(word: &str) -> String {
    let is_bare = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@=+,~?&%".contains(c));
    if is_bare { word.to_owned() } else { format!("{word:?}") }
}

/// Takes the whole file, its `mcpServers` or `servers` key alone, or the plugins inside that.
pub fn read(text: &str) -> Result<Vec<Pasted>, String> {
    let text = text.trim_start_matches('\u{feff}').trim().trim_end_matches(',');
    let braced = if text.starts_with('"') { format!("{{{text}}}") } else { text.to_owned() };
    let root: Value = serde_json::from_str(&braced).map_err(|error| {
        format!("That is not valid JSON: {error}. Paste the whole block from the plugin’s instructions.")
    })?;
    let plugins = root.get("mcpServers").or(root.get("servers")).unwrap_or(&root).as_object();
    let plugins = plugins.filter(|plugins| !plugins.is_empty() && plugins.values().all(Value::is_object));
    let plugins = plugins.ok_or(
        r#"No plugin was found. Give each a name, as in {"mcpServers": {"notes": {"command": "notes-mcp"}}}."#,
    )?;
    plugins.iter().filter_map(|(name, settings)| Some(plugin(name, settings.as_object()?))).collect()
}

fn plugin(name: &str, settings: &Map<String, Value>) -> Result<Pasted, String> {
    let (mut definition, mut ignored) = (PluginDefinition::default(), Vec::new());
    for (key, value) in settings {
        let wrong = |kind| format!("In the plugin “{name}”, “{key}” must be {kind}.");
        let one = || text(value).ok_or_else(|| wrong("a string"));
        let named = || {
            let pairs = value.as_object().ok_or_else(|| wrong("an object"))?.iter();
            pairs
                .map(|(name, value)| Ok((name.clone(), text(value).ok_or_else(|| wrong("an object of strings"))?)))
                .collect::<Result<_, String>>()
        };
        match key.as_str() {
            "command" => definition.command = Some(one()?),
            "url" | "serverUrl" | "httpUrl" => definition.url = Some(one()?),
            "args" => {
                let args = value.as_array().and_then(|args| args.iter().map(text).collect());
                definition.args = args.ok_or_else(|| wrong("a list of strings"))?;
            }
            "env" => definition.env = named()?,
            "headers" => definition.headers = named()?,
            // It only repeats whether there is a command or a URL.
            "type" => {}
            _ => ignored.push(key.clone()),
        }
    }
    if definition.command.is_some() == definition.url.is_some() {
        return Err(format!("The plugin “{name}” needs either a “command” or a “url”."));
    }
    Ok(Pasted { name: name.to_owned(), definition, ignored })
}

/// A port or a flag is often written without quotes.
fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}
