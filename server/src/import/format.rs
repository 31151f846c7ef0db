//! The lines of a pi session file, in format versions 1 to 3. Fields that Ambit has no use for are ignored.

use serde::Deserialize;
use serde_json::Value;

pub const NEWEST_VERSION: u32 = 3;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub r#type: String,
    /// Version 1 has none.
    pub version: Option<u32>,
    pub id: String,
    pub timestamp: Option<String>,
    pub cwd: String,
    /// The file of the session that this one was forked from.
    #[serde(alias = "branchedFrom")]
    pub parent_session: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    /// Version 1 has no ids: each entry follows the one before it.
    pub id: Option<String>,
    pub parent_id: Option<String>,
    pub timestamp: Option<String>,
    #[serde(flatten)]
    pub entry: Entry,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Entry {
    Message {
        message: Message,
    },
    ModelChange {
        provider: String,
        model_id: String,
    },
    ThinkingLevelChange {
        thinking_level: String,
    },
    Compaction {
        summary: String,
        first_kept_entry_id: Option<String>,
        /// Version 1 counts lines instead, with the header as 0.
        first_kept_entry_index: Option<usize>,
        #[serde(default)]
        usage: Value,
    },
    BranchSummary {
        summary: String,
        #[serde(default)]
        usage: Value,
    },
    /// Of a request that left no message, such as one to keep a cache warm.
    Usage {
        #[serde(default)]
        usage: Value,
    },
    /// From here on, the model gets `replacement` for the target's content, or nothing.
    ContextEdit {
        target_id: String,
        replacement: Option<Replacement>,
    },
    Custom {
        custom_type: String,
        #[serde(default)]
        data: Value,
    },
    CustomMessage(Injected),
    SessionInfo {
        name: Option<String>,
    },
    #[serde(other)]
    Other,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Replacement {
    pub content: Content,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "role", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Message {
    System(Declaration),
    User {
        content: Content,
    },
    Assistant(Reply),
    ToolResult {
        tool_call_id: String,
        tool_name: String,
        content: Content,
        #[serde(default)]
        is_error: bool,
    },
    /// A command that the user ran with `!`, or with `!!` to keep it from the model.
    BashExecution {
        command: String,
        #[serde(default)]
        output: String,
        #[serde(default)]
        exclude_from_context: bool,
    },
    #[serde(alias = "hookMessage")]
    Custom(Injected),
    #[serde(other)]
    Other,
}

/// A change to the tools that the model is told of.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Declaration {
    pub tools_added: Option<Vec<Named>>,
    #[serde(default)]
    pub tools_removed: Vec<Named>,
    #[serde(default)]
    pub replace: bool,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct Named {
    pub name: String,
}

/// A message that an extension gave the model.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Injected {
    pub content: Content,
    #[serde(default)]
    pub display: bool,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub content: Content,
    pub provider: Option<String>,
    pub model: Option<String>,
    /// Read loosely, so that an odd count does not cost the message.
    #[serde(default)]
    pub usage: Value,
    pub stop_reason: Option<String>,
    pub error_message: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum Content {
    Blocks(Vec<Block>),
    Text(String),
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Block {
    Text {
        text: String,
    },
    Thinking {
        thinking: String,
    },
    Image {
        data: String,
    },
    ToolCall {
        id: String,
        name: String,
        #[serde(default)]
        arguments: Value,
    },
    #[serde(other)]
    Other,
}

impl Content {
    pub fn blocks(&self) -> &[Block] {
        match self {
            Self::Blocks(blocks) => blocks,
            Self::Text(_) => &[],
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Blocks(_) => self.joined(|block| if let Block::Text { text } = block { Some(text) } else { None }),
        }
    }

    pub fn thinking(&self) -> String {
        self.joined(|block| if let Block::Thinking { thinking } = block { Some(thinking) } else { None })
    }

    fn joined(&self, pick: impl Fn(&Block) -> Option<&String>) -> String {
        self.blocks().iter().filter_map(pick).map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}
