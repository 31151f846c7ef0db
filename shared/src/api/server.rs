//! What the server says of itself.

use serde::{Deserialize, Serialize};

use super::PluginInfo;
use crate::preset::ToolPreset;

/// The body of every answer that is not a success.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ErrorBody {
    /// What is wrong and what to do.
    pub error: String,
}

/// The answer of a route that has nothing to say.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Empty {}

/// `GET /api/info`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ServerInfo {
    pub version: String,
    /// Where a new chat starts.
    pub default_cwd: String,
    /// The operator's `--max-preset`; Full when there is none.
    pub max_preset: ToolPreset,
    /// The operator's `--root` folders. Empty allows any folder.
    pub roots: Vec<String>,
    /// A ceiling is set, so providers and plugins cannot be changed through the API.
    pub locked: bool,
    /// The folders of the latest sessions, newest first.
    pub recent_folders: Vec<String>,
}

/// How shell commands are confined.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Sandbox {
    /// False when there is no working sandbox, and so every command asks.
    pub available: bool,
    /// What is in force or, if nothing is, why and how to fix that.
    pub detail: String,
    pub host_access: HostAccess,
}

/// The config's rule for commands outside the sandbox.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum HostAccess {
    #[default]
    Ask,
    Allow,
    Deny,
}

/// `GET /api/tools`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolList {
    pub tools: Vec<ToolInfo>,
    pub plugins: Vec<PluginInfo>,
    pub sandbox: Sandbox,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolInfo {
    pub name: String,
    pub description: String,
    /// False above the server's ceiling.
    pub allowed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    /// The plugin's own claim. It is shown, and never grants.
    pub read_only_hint: bool,
}

/// `POST /api/highlight`, answered by [`Highlighted`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Highlight {
    pub code: String,
    /// A fence's language, or a file's name.
    pub language: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Highlighted {
    /// Runs that cover the code in order: a length in UTF-8 bytes, and a token class, where 0 is plain.
    pub runs: Vec<[u32; 2]>,
}

/// `POST /api/sign-in-code`: the QR code of a link, answered by [`QrCode`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SignInLink {
    pub link: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct QrCode {
    pub size: u32,
    /// SVG path data for the dark modules, on a grid of `size` by `size`.
    pub path: String,
}
