//! What the config file may say. An unknown key is an error, so a typo cannot leave a looser default in force.

use std::collections::BTreeMap;

use ambit_shared::api::{HostAccess, PluginDefinition};
use serde::Deserialize;

use super::ProviderConfig;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// `provider/model`.
    pub default_model: Option<String>,
    /// Names besides `localhost` and IP addresses by which the server may be reached.
    pub allowed_hosts: Vec<String>,
    pub providers: BTreeMap<String, ProviderConfig>,
    pub files: FilesConfig,
    pub fetch: FetchConfig,
    pub shell: ShellConfig,
    pub mcp_servers: BTreeMap<String, PluginDefinition>,
}

/// Gitignore patterns that extend, or with `!` negate, the built-in lists.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FilesConfig {
    pub secret: Vec<String>,
    pub protected: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FetchConfig {
    /// Hosts that need no approval, and may be private.
    pub allow_hosts: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShellConfig {
    #[serde(deserialize_with = "super::parse::in_any_case")]
    pub host_access: HostAccess,
    /// More files and folders that sandboxed commands may read, such as a toolchain. Absolute, or under `~/`.
    pub read_paths: Vec<std::path::PathBuf>,
    /// More of the server's environment variables that commands get, by name.
    pub pass_env: Vec<String>,
}
