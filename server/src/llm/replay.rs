//! What a provider wants back with a message, such as signed reasoning. This is a stored format: it is ours, so that
//! it outlives the library's types, and each `item` in it is the provider's own JSON.

use ambit_shared::api::ProviderApi;
use ambit_shared::event::ToolCall;
use rig_core::completion::CompletionResponse;
use rig_core::message::{AssistantContent, AssistantMessage, Opaque, Origin, Reasoning};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const VERSION: u32 = 1;

/// The library drops a Gemini signature that is not strict base64, as a gateway's need not be. So it passes through the
/// library under another name.
const SIGNATURE: &str = "thoughtSignature";
const DISGUISED_SIGNATURE: &str = "ambit:thoughtSignature";

/// An item with no other keys than these can be written again from the message's text and calls.
const PLAIN_KEYS: [&str; 12] = [
    "type",
    "id",
    "role",
    "status",
    "text",
    "content",
    "name",
    "input",
    "arguments",
    "call_id",
    "function",
    "functionCall",
];

#[derive(Serialize, Deserialize)]
pub struct Replay {
    version: u32,
    /// The `provider/model` that wrote it. No other is ever sent any of it.
    model: String,
    api: ProviderApi,
    /// The library's names for the format, the service and the model, which it must find unchanged.
    origin: [String; 3],
    /// A digest of the tools and system prompt, for models whose signatures hold only under those.
    context: Value,
    blocks: Vec<Block>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Block {
    Text { text: String, item: Option<Value> },
    Reasoning { text: String, redacted: bool, item: Option<Value> },
    Call { id: String, item: Option<Value> },
    Other { item: Value },
}

/// `None` when the reply's text and calls are all there is to send back.
pub fn record(model: &str, api: ProviderApi, response: &CompletionResponse, broken: &[ToolCall]) -> Option<String> {
    if response.choice.iter().all(is_plain) {
        return None;
    }
    let blocks = response.choice.iter().filter_map(|content| {
        let item = content.native_item().cloned();
        Some(match content {
            AssistantContent::Text(text) => Block::Text { text: text.text.clone(), item },
            AssistantContent::Reasoning(Reasoning { text, redacted, .. }) => {
                Block::Reasoning { text: text.clone(), redacted: *redacted, item }
            }
            AssistantContent::ToolCall(call) => {
                let id = call.id.to_string();
                Block::Call { item: item.filter(|_| broken.iter().all(|call| call.id != id)), id }
            }
            AssistantContent::Opaque(Opaque { item, replay: true }) => Block::Other { item: item.clone() },
            _ => return None,
        })
    });
    let origin = &response.origin;
    let replay = Replay {
        version: VERSION,
        model: model.to_owned(),
        api,
        origin: [origin.api.to_string(), origin.provider.clone(), origin.model.clone()],
        context: serde_json::to_value(origin.context).ok()?,
        blocks: blocks.collect(),
    };
    serde_json::to_string(&replay).ok()
}

/// `None` if it is another model's, or cannot be read.
pub fn read(stored: &str, model: &str, api: ProviderApi) -> Option<Replay> {
    let is_ours = |replay: &Replay| replay.version == VERSION && replay.model == model && replay.api == api;
    serde_json::from_str(stored).ok().filter(is_ours)
}

impl Replay {
    /// The message as its provider sent it, with exactly these calls, each beside the id that it is stored under.
    pub fn with_calls(self, mut unplaced: Vec<(&str, AssistantContent)>) -> AssistantMessage {
        let mut content = Vec::new();
        for block in self.blocks {
            let (block, item) = match block {
                Block::Text { text, item } => (AssistantContent::text(text), item),
                Block::Reasoning { text, redacted, item } => {
                    (AssistantContent::Reasoning(Reasoning { text, redacted, native: None }), item)
                }
                Block::Call { id, item } => {
                    let Some(at) = unplaced.iter().position(|(stored, _)| *stored == id) else { continue };
                    (unplaced.remove(at).1, item)
                }
                Block::Other { item } => (AssistantContent::Opaque(Opaque { item, replay: true }), None),
            };
            let item = if self.api == ProviderApi::GoogleGenerativeAi { item.map(disguised) } else { item };
            content.push(item.into_iter().fold(block, AssistantContent::with_native));
        }
        content.extend(unplaced.into_iter().map(|(_, call)| call));

        let [format, service, model] = self.origin;
        let context = serde_json::from_value(self.context).unwrap_or_default();
        AssistantMessage::new(content).with_origin(Origin { context, ..Origin::new(format, service, model) })
    }
}

fn disguised(mut item: Value) -> Value {
    if let Some(signature) = item.as_object_mut().and_then(|fields| fields.shift_remove(SIGNATURE)) {
        item[DISGUISED_SIGNATURE] = signature;
    }
    item
}

/// A Gemini request, with its signatures under their own name again. In text, the quotes would be escaped.
pub fn with_signatures(body: &[u8]) -> Vec<u8> {
    let [from, to] = [DISGUISED_SIGNATURE, SIGNATURE].map(|name| format!("\"{name}\":"));
    String::from_utf8_lossy(body).replace(&from, &to).into_bytes()
}

fn is_plain(content: &AssistantContent) -> bool {
    let native = match content {
        AssistantContent::Text(text) => &text.native,
        AssistantContent::ToolCall(call) => &call.native,
        _ => return false,
    };
    let fields = native.iter().filter_map(|native| native.item.as_object()).flatten();
    fields.filter(|(_, value)| !value.is_null()).all(|(key, _)| PLAIN_KEYS.contains(&key.as_str()))
}
