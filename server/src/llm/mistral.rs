//! The rules that Mistral's models put on a conversation, at Mistral and on vLLM or llama.cpp alike.

use ambit_shared::api::ProviderApi;

use super::Message;
use super::options::Target;

const ACKNOWLEDGEMENT: &str = "I have the results.";
const TOOL_IMAGES: &str = "[Ambit] The images from those results:";

/// Devstral, Codestral, Mixtral and the rest all end alike.
pub fn is(target: &Target) -> bool {
    let name = target.model.id.to_ascii_lowercase();
    target.endpoint.api == ProviderApi::OpenaiCompletions && (name.contains("stral") || name.contains("xtral"))
}

pub fn takes_id(id: &str) -> bool {
    id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Only the model may speak after a tool. The user does so with a steer or after a stop, and a tool's images go as the
/// user's too.
pub fn in_order(messages: &[Message]) -> Vec<Message> {
    let is_result = |message: &Message| matches!(message, Message::ToolResult { .. });
    let (mut ordered, mut shown) = (Vec::new(), Vec::new());
    for (at, message) in messages.iter().enumerate() {
        ordered.push(message.clone());
        let Some(Message::ToolResult { images, .. }) = ordered.last_mut() else { continue };
        shown.append(images);
        let next = messages.get(at + 1);
        if next.is_some_and(is_result) {
            continue;
        }
        if !shown.is_empty() || matches!(next, Some(Message::User { .. })) {
            ordered.push(Message::Assistant { text: ACKNOWLEDGEMENT.to_owned(), calls: Vec::new(), replay: None });
        }
        if !shown.is_empty() {
            ordered.push(Message::User { text: TOOL_IMAGES.to_owned(), images: std::mem::take(&mut shown) });
        }
    }
    ordered
}
