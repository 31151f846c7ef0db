//! The changes that the page and the import make to the config. Each leaves the rest of the file as it was.

use ambit_shared::api::{PluginDefinition, ProviderApi};
use anyhow::Context;
use serde::Serialize;
use toml_edit::visit_mut::VisitMut;
use toml_edit::{Array, DocumentMut, Formatted, Item, Key, Table, TableLike, Value};

use super::file::REMOVED;
use super::keys::same_url;
use super::{ApiKey, ConfigFile, ModelConfig, ProviderConfig};

impl ConfigFile {
    /// Adds or replaces a plugin or, given none, removes it.
    pub fn set_plugin(&self, name: &str, plugin: Option<&PluginDefinition>) -> anyhow::Result<()> {
        self.edit(|_, document, _| {
            let Some(plugin) = plugin else {
                remove_entry(document, "mcp_servers", name);
                return Ok(());
            };
            let Value::InlineTable(fields) = to_value(plugin)? else { anyhow::bail!("a plugin is not a table") };
            let table = entry(document, "mcp_servers", name)?;
            let stale = table.iter().map(|(key, _)| key.to_owned()).filter(|key| !fields.contains_key(key));
            for key in stale.collect::<Vec<_>>() {
                table.remove(&key);
            }
            fields.into_iter().for_each(|(key, value)| set(table, &key, value));
            Ok(())
        })
    }

    /// Adds or changes a provider, and makes `model` the default. With no `key`, it keeps the one that it has,
    /// unless it moves to another base URL.
    pub fn set_provider(
        &self,
        name: &str,
        (api, base_url): (ProviderApi, &str),
        key: Option<ApiKey>,
        model: &str,
    ) -> anyhow::Result<()> {
        self.edit(|config, document, keys| {
            let unmoved = config.providers.get(name).filter(|old| same_url(&old.base_url, base_url));
            let table = entry(document, "providers", name)?;
            set(table, "api", to_value(&api)?);
            set(table, "base_url", base_url.into());
            if unmoved.is_none() {
                table.remove("models");
                keys.remove(name);
            }
            if unmoved.is_none() || key.is_some() {
                table.remove("api_key_env");
            }
            if let Some(key) = key {
                keys.set(name, base_url, key);
            }
            set(document.as_table_mut(), "default_model", format!("{name}/{model}").into());
            Ok(())
        })
    }

    /// Adds a provider. False if there is one of that name already, which is then left alone.
    pub fn add_provider(&self, name: &str, provider: &ProviderConfig, key: Option<ApiKey>) -> anyhow::Result<bool> {
        self.edit(|config, document, keys| {
            if config.providers.contains_key(name) {
                return Ok(false);
            }
            let table = entry(document, "providers", name)?;
            set(table, "api", to_value(&provider.api)?);
            set(table, "base_url", provider.base_url.as_str().into());
            if let Some(variable) = &provider.api_key_env {
                set(table, "api_key_env", variable.into());
            }
            if !provider.models.is_empty() {
                set(table, "models", model_list(&provider.models)?.into());
            }
            if let Some(key) = key {
                keys.set(name, &provider.base_url, key);
            }
            Ok(true)
        })
    }

    /// Removes a provider with its key, and `default_model` if that is one of its. False if there is none.
    pub fn remove_provider(&self, name: &str) -> anyhow::Result<bool> {
        self.edit(|config, document, keys| {
            if !config.providers.contains_key(name) {
                return Ok(false);
            }
            remove_entry(document, "providers", name);
            keys.remove(name);
            if config.default_model.as_ref().is_some_and(|id| id.starts_with(&format!("{name}/"))) {
                remove_below_comments(document.as_table_mut(), "default_model");
            }
            Ok(true)
        })
    }
}

fn to_value(value: &impl Serialize) -> anyhow::Result<Value> {
    let mut value = toml::Value::try_from(value)?.to_string().parse()?;
    OnOneLine.visit_value_mut(&mut value);
    Ok(value)
}

/// A string that is written over several lines would take on the file's line ends. JSON's escapes are TOML's too.
struct OnOneLine;

impl VisitMut for OnOneLine {
    fn visit_string_mut(&mut self, string: &mut Formatted<String>) {
        if let Ok(Value::String(escaped)) = serde_json::Value::from(string.value().as_str()).to_string().parse() {
            *string = escaped;
        }
    }
}

/// One model a line, each as a bare name when that is all there is to say.
fn model_list(models: &[ModelConfig]) -> anyhow::Result<Array> {
    let mut list = Array::new();
    for model in models {
        let value = if *model == ModelConfig::named(&model.id) { model.id.as_str().into() } else { to_value(model)? };
        list.push_formatted(value.decorated("\n  ", ""));
    }
    list.set_trailing_comma(true);
    list.set_trailing("\n");
    Ok(list)
}

/// The table `[section.name]`, made if it is missing.
fn entry<'a>(document: &'a mut DocumentMut, section: &str, name: &str) -> anyhow::Result<&'a mut dyn TableLike> {
    let mut headless = Table::new();
    headless.set_implicit(true);
    let section = document.entry(section).or_insert(Item::Table(headless));
    let empty = if section.is_table() { toml_edit::table() } else { toml_edit::value(toml_edit::InlineTable::new()) };
    let entry = section.as_table_like_mut().and_then(|all| all.entry(name).or_insert(empty).as_table_like_mut());
    entry.with_context(|| format!("{name} is not a table in the config"))
}

/// Sets a value, and keeps the comments around the one that it replaces.
fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    value.decor_mut().clear();
    if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
        *value.decor_mut() = old.decor().clone();
        *old = value;
    } else {
        table.remove(key);
        table.insert(key, Item::Value(value));
    }
}

fn remove_entry(document: &mut DocumentMut, section: &str, name: &str) {
    match document.get_mut(section) {
        Some(Item::Table(all)) => remove_below_comments(all, name),
        Some(Item::Value(Value::InlineTable(all))) => drop(all.remove(name)),
        _ => {}
    }
}

/// The comments above an entry may be about more than the entry, such as the heading of the file, so they stay.
fn remove_below_comments(table: &mut Table, name: &str) {
    let Some((key, mut item)) = table.remove_entry(name) else { return };
    match &mut item {
        Item::Table(entry) => entry.clear(),
        other => *other = toml_edit::value(0),
    }
    table.insert_formatted(&Key::new(REMOVED).with_leaf_decor(key.leaf_decor().clone()), item);
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const CHAT: ProviderApi = ProviderApi::OpenaiCompletions;

    fn file(text: &str) -> (tempfile::TempDir, ConfigFile) {
        let folder = tempfile::tempdir().unwrap();
        let file = ConfigFile::new(folder.path().join("config.toml"));
        fs::write(file.path(), text).unwrap();
        (folder, file)
    }

    #[test]
    fn an_entry_can_be_added_changed_and_removed_however_its_section_is_written() {
        let plugin = |command: &str| PluginDefinition {
            command: Some(command.to_owned()),
            args: vec!["two\nlines \"quoted\" \\".to_owned()],
            env: [("A.B".to_owned(), "é".to_owned())].into(),
            ..PluginDefinition::default()
        };
        for text in [
            "[mcp_servers.old]\ncommand = 'x'\ntimeout = 5\n[mcp_servers.old.env]\nK = 'v'\n",
            "[mcp_servers]\nold = { command = 'x' }\n",
            "[mcp_servers]\nold.command = 'x'\nold.timeout = 5\n",
            "mcp_servers.old.command = 'x'\n",
            "mcp_servers = { old = { command = 'x' } }\n",
        ] {
            for changed_first in [false, true] {
                let (_folder, file) = file(&format!("allowed_hosts = ['kept']\r\n{text}"));
                file.set_plugin("a.b", Some(&plugin("new"))).unwrap();
                if changed_first {
                    file.set_plugin("old", Some(&plugin("changed"))).unwrap();
                    assert_eq!(file.load().unwrap().mcp_servers["old"], plugin("changed"), "{text}");
                }
                file.set_plugin("old", None).unwrap();
                let config = file.load().unwrap();
                assert_eq!(config.mcp_servers, [("a.b".to_owned(), plugin("new"))].into(), "{text}");
                assert_eq!(config.allowed_hosts, ["kept"]);
            }
        }
    }

    #[test]
    fn removing_an_entry_leaves_the_comments_above_it_where_they_are() {
        let (_folder, file) = file(
            "# Mine\ndefault_model = 'a/m'\n\n# Models\n[providers.a]\napi = 'openai-responses'\nbase_url = 'http://a'\n\n[fetch] # web\n",
        );
        assert!(file.remove_provider("a").unwrap());
        assert_eq!(fs::read_to_string(file.path()).unwrap(), "# Mine\n\n# Models\n\n[fetch] # web\n");
    }

    #[test]
    fn a_provider_that_moves_takes_no_key_with_it() {
        let (_folder, file) =
            file("[providers.a]\napi = 'openai-responses'\nbase_url = 'http://a'\napi_key_env = 'K'\n");
        file.set_provider("a", (CHAT, "http://a/"), None, "m").unwrap();
        assert_eq!(file.load().unwrap().providers["a"].api_key_env.as_deref(), Some("K"));
        file.set_provider("a", (CHAT, "http://b"), None, "m").unwrap();
        assert_eq!(file.load().unwrap().providers["a"].api_key_env, None);
    }

    #[test]
    fn a_broken_config_is_not_saved_over() {
        let (_folder, file) = file("[fetch\n");
        let error = file.set_provider("a", (CHAT, "http://a"), None, "m").unwrap_err();
        assert!(format!("{error:#}").contains("line 1"), "{error:#}");
        assert_eq!(fs::read_to_string(file.path()).unwrap(), "[fetch\n");
    }

    #[cfg(unix)]
    #[test]
    fn a_linked_config_stays_a_link_and_keeps_its_mode() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let (folder, real) = file("");
        fs::set_permissions(real.path(), fs::Permissions::from_mode(0o640)).unwrap();
        let link = ConfigFile::new(folder.path().join("link.toml"));
        symlink("config.toml", link.path()).unwrap();
        link.set_provider("a", (CHAT, "http://a"), None, "m").unwrap();

        assert!(link.path().is_symlink());
        assert_eq!(real.load().unwrap().default_model.as_deref(), Some("a/m"));
        assert_eq!(fs::metadata(real.path()).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.own_paths().contains(&fs::canonicalize(real.path()).unwrap()));
    }
}
