//! What the agent sends to a model, and gets back.

use std::time::Duration;

use ambit_shared::api::Reasoning;
use ambit_shared::event::{ToolCall, Usage};
use serde_json::Value;

pub struct Request<'a> {
    pub system: &'a str,
    /// Every call in an assistant message is followed by exactly one result, in the order of the calls.
    pub messages: &'a [Message],
    pub tools: &'a [ToolDefinition<'a>],
    pub reasoning: Reasoning,
    /// The same for every request of a session, for providers that route to a cache by key.
    pub cache_key: &'a str,
}

pub struct ToolDefinition<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub parameters: &'a Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    User { text: String, images: Vec<InlineImage> },
    Assistant { text: String, calls: Vec<ToolCall>, replay: Option<String> },
    ToolResult { call_id: String, name: String, text: String, images: Vec<InlineImage>, is_error: bool },
}

#[derive(Debug, Clone, PartialEq)]
pub struct InlineImage {
    pub media_type: String,
    pub base64: String,
}

/// A piece of a reply, as it streams.
#[derive(Debug, Clone, Copy)]
pub enum Piece<'a> {
    Text(&'a str),
    Reasoning(&'a str),
}

/// The rest of a reply that ended properly. Its text and reasoning have gone by as [`Piece`]s.
#[derive(Debug, Default)]
pub struct Reply {
    /// Whole calls only, each with an id that no other call of the reply has.
    pub calls: Vec<ToolCall>,
    /// Calls whose arguments were cut off or are not JSON. They never run; the model is told so.
    pub broken_calls: Vec<ToolCall>,
    /// Opaque and stored as it is: what the provider wants back with this message, such as signed reasoning.
    pub replay: Option<String>,
    pub usage: Option<Usage>,
    /// The model hit its output limit.
    pub cut_off: bool,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ErrorKind,
    /// In words for the user, with what to do next. It never holds a key.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// Worth sending again: after `retry_after`, if the provider named a time.
    Transient {
        retry_after: Option<Duration>,
    },
    ContextTooLong,
    /// The request has too many bytes, which is most often its images' doing.
    TooLarge,
    /// An image is too large, damaged or one too many, or the model takes none.
    ImageRefused,
    Fatal,
}

impl ErrorKind {
    pub fn needs_less(self) -> bool {
        matches!(self, Self::ContextTooLong | Self::TooLarge)
    }
}
