//! A session's log. These types are the stored format: a field may be added with a default, and none may
//! be renamed or removed without a migration.
//!
//! Each entry holds all that is needed to draw it, so a transcript can be loaded from any point.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// Counts from 1 within the session, with no gaps.
    pub seq: u32,
    /// Unix time in milliseconds.
    pub at: u64,
    pub event: Event,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", tag = "kind")]
pub enum Event {
    /// The session got its grant. In a fork this follows the copied history.
    Granted(Granted),
    User(UserMessage),
    Assistant(AssistantMessage),
    /// A tool call has ended, or was refused.
    Tool(ToolResult),
    /// The switches were moved; these tools are now active.
    Switched {
        tools: Vec<String>,
    },
    /// The user answered an approval.
    Decided(Decided),
    Withdrawn {
        scope: Scope,
    },
    /// What the file tools changed in the run that began at entry `turn`.
    Changes {
        turn: u32,
        files: Vec<FileChange>,
    },
    Undone(Undone),
    /// From here on the model gets `summary` in place of the entries up to and including `through`.
    Compacted {
        summary: String,
        through: u32,
    },
    /// A fact for the user that the model is not told, such as a change of model.
    Notice {
        text: String,
    },
}

impl Event {
    pub fn images(&self) -> &[ImageRef] {
        match self {
            Self::User(message) => &message.images,
            Self::Tool(result) => &result.images,
            _ => &[],
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Granted {
    pub tools: Vec<String>,
    /// Those of `tools` that start switched on.
    pub active: Vec<String>,
    /// Whether `active` is all that `*` stood for, which the names alone do not tell.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub full: bool,
    /// Plugins that a Full session lacks because they were not ready.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_plugins: Vec<String>,
    /// The session that this one was forked from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct UserMessage {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<ImageRef>,
    /// The `toolNames` that the prompt narrowed its run to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_names: Option<Vec<String>>,
}

/// An image that `GET /api/agent/{id}/images/{image}` serves.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ImageRef {
    pub id: String,
    pub media_type: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct AssistantMessage {
    pub text: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    /// Each is answered by a later `Tool` entry, which is what the transcript draws, unless a fork starts before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// Why the run ended early. `text` is then as much as had arrived.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub halt: Option<Halt>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Halt {
    pub cause: HaltCause,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum HaltCause {
    /// The user pressed Stop.
    Stopped,
    /// The server ended in mid-run.
    Interrupted,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// A JSON object, as text.
    pub arguments: String,
}

/// Tokens of one reply, or of a whole session. `input` leaves out the cached ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// Millionths of a US dollar; absent when the price is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_micros: Option<u64>,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        [self.output, self.cache_read, self.cache_write].into_iter().fold(self.input, u64::saturating_add)
    }

    /// A sum with one unknown cost in it is unknown.
    pub fn plus(self, other: Self) -> Self {
        if self == Self::default() {
            return other;
        }
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
            cache_read: self.cache_read.saturating_add(other.cache_read),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            cost_micros: self.cost_micros.zip(other.cost_micros).map(|(a, b)| a.saturating_add(b)),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub call_id: String,
    pub name: String,
    /// What the call was about, for its one line: a path, pattern, URL or command, or a plugin's arguments.
    pub subject: String,
    pub outcome: Outcome,
    /// The rule that allowed or refused the call, in words.
    pub rule: String,
    /// What the model is told.
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<ImageRef>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Effect>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    #[default]
    Done,
    /// It was allowed, and went wrong.
    Failed,
    /// The tool is not one of the run's. More tools would let it through.
    NotAllowed,
    /// A path or address rule, or the user, said no.
    Refused,
    /// Stop, or the server's end, cut it short.
    Cancelled,
}

/// Something that a tool call did to the world.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", tag = "kind")]
pub enum Effect {
    FileChanged(FileChange),
    HostContacted {
        host: String,
    },
    CommandRun(CommandRun),
    /// A command made a protected path, which now lies at `to`.
    MovedAside {
        path: String,
        to: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct FileChange {
    /// Relative to the session's folder.
    pub path: String,
    pub created: bool,
    pub added: u32,
    pub removed: u32,
    /// Unified hunks with no file header. A last line that starts with `\` is a remark, such as that it was cut.
    pub diff: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CommandRun {
    pub command: String,
    pub access: Access,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum Access {
    Sandboxed,
    /// Sandboxed, with the network.
    Network,
    /// No sandbox.
    Host,
}

/// What an approval for the rest of the session covers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", tag = "kind")]
pub enum Scope {
    /// `httpFetch` from this host, with its port when that is not the scheme's own.
    Fetch {
        host: String,
    },
    ShellNetwork,
    ShellHost,
}

impl Scope {
    /// Completes "Allow …".
    pub fn describe(&self) -> String {
        match self {
            Self::Fetch { host } => format!("fetching from {host}"),
            Self::ShellNetwork => "commands with network access".to_owned(),
            Self::ShellHost => "commands outside the sandbox".to_owned(),
        }
    }
}

/// A call that waits for the user.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub id: String,
    pub tool: String,
    /// The exact command or URL.
    pub subject: String,
    pub scope: Scope,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum Decision {
    Once,
    Session,
    Deny,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Decided {
    pub approval: Approval,
    pub decision: Decision,
    /// Passed on to the model with a denial.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Undone {
    pub turn: u32,
    pub restored: Vec<String>,
    /// Files that were changed again since, and so were left alone.
    pub conflicts: Vec<String>,
}
