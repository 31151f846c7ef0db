//! What the server says of sessions.

use serde::{Deserialize, Serialize};

use super::Reasoning;
use crate::event::{Approval, Entry, ImageRef, Scope, Usage};
use crate::preset::ToolPreset;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum Status {
    #[default]
    Idle,
    Running,
    /// An approval is pending.
    Waiting,
}

/// `GET /api/agent/{id}`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionState {
    pub session_id: String,
    /// Empty until the first message.
    pub title: String,
    pub cwd: String,
    pub status: Status,
    /// The grant, cut to the server's ceiling.
    pub granted_tools: Vec<String>,
    pub active_tools: Vec<String>,
    /// The preset that `active_tools` match exactly. Absent, the label is "Custom".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preset: Option<ToolPreset>,
    pub approvals: Vec<Approval>,
    /// What was approved for the whole session.
    pub standing: Vec<Scope>,
    /// Messages that wait. `DELETE /api/agent/{id}/queue/{queued}` takes one back, and answers with it. After a
    /// stop or a failure they stay until the next run has ended. After a crash they are in the log.
    pub queue: Vec<Queued>,
    pub model: String,
    pub reasoning: Reasoning,
    pub usage: Usage,
    /// The size of the conversation as the model last counted it.
    pub context_tokens: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context_window: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry: Option<Retry>,
    pub compacting: bool,
    /// Whether the last run ended early, so that `continue` has something to do.
    pub halted: bool,
    /// Why the end of the last run could not be stored, as on a full disk. The next prompt tries again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    pub pinned: bool,
    pub unread: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<SessionLink>,
    pub forks: Vec<SessionLink>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionLink {
    pub session_id: String,
    pub title: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Queued {
    pub id: String,
    /// In a session's state, only its start.
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<ImageRef>,
    pub steer: bool,
}

/// The model request failed and will be sent again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Retry {
    /// Unix time in milliseconds.
    pub at: u64,
    pub attempt: u32,
    pub cause: String,
}

/// `GET /api/sessions?q=&limit=&offset=`: newest first. With `pinned=true`, the pinned ones alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionList {
    pub sessions: Vec<SessionRow>,
    pub more: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionRow {
    pub session_id: String,
    pub title: String,
    pub cwd: String,
    pub status: Status,
    /// Absent for a custom set of tools.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preset: Option<ToolPreset>,
    pub updated_at: u64,
    pub pinned: bool,
    pub unread: bool,
    /// In a search: the newest entry that matches. Absent when only the title does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hit: Option<Hit>,
}

/// A snippet, cut around the match.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub seq: u32,
    pub before: String,
    pub matched: String,
    pub after: String,
}

/// `GET /api/agent/{id}/entries?limit=` with `before=SEQ` or `after=SEQ`, or neither for the last ones.
/// Oldest first.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct EntryPage {
    pub entries: Vec<Entry>,
}
