//! The export for programs.

use ambit_shared::event::{Effect, Entry, Event, ImageRef, Outcome, ToolCall, Usage};
use ambit_shared::receipt::Receipt;
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Export {
    title: String,
    messages: Vec<ExportedMessage>,
    receipt: Receipt,
}

#[derive(Serialize, ToSchema)]
struct ExportedMessage {
    seq: u32,
    /// Unix time in milliseconds.
    at: u64,
    text: String,
    #[serde(flatten)]
    role: ExportedRole,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "role", rename_all = "camelCase")]
enum ExportedRole {
    User {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        images: Vec<ImageRef>,
    },
    Assistant {
        /// Why the run ended early.
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
        #[serde(skip_serializing_if = "String::is_empty")]
        reasoning: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        calls: Vec<ToolCall>,
        model: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        usage: Option<Usage>,
    },
    #[serde(rename_all = "camelCase")]
    Tool {
        call_id: String,
        name: String,
        subject: String,
        outcome: Outcome,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        images: Vec<ImageRef>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        effects: Vec<Effect>,
    },
}

pub fn json(title: &str, entries: Vec<Entry>, receipt: Receipt) -> Export {
    Export { title: title.to_owned(), messages: entries.into_iter().filter_map(message).collect(), receipt }
}

fn message(Entry { seq, at, event }: Entry) -> Option<ExportedMessage> {
    let (text, role) = match event {
        Event::User(message) => (message.text, ExportedRole::User { images: message.images }),
        Event::Assistant(reply) => {
            let role = ExportedRole::Assistant {
                error: reply.halt.map(|halt| halt.message),
                reasoning: reply.reasoning,
                calls: reply.calls,
                model: reply.model,
                usage: reply.usage,
            };
            (reply.text, role)
        }
        Event::Tool(result) => {
            let role = ExportedRole::Tool {
                call_id: result.call_id,
                name: result.name,
                subject: result.subject,
                outcome: result.outcome,
                images: result.images,
                effects: result.effects,
            };
            (result.text, role)
        }
        _ => return None,
    };
    Some(ExportedMessage { seq, at, text, role })
}
