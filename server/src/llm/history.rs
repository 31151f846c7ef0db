//! Our conversation in the library's types. The library then fits it to the format: it respells call ids, moves a
//! tool's images to where the format takes them, and turns old calls into text when the request has no tools.

use ambit_shared::api::ProviderApi;
use ambit_shared::event::ToolCall;
use rig_core::completion::{CompletionRequest, ToolDefinition};
use rig_core::message::{
    self as rig, AssistantContent, AssistantMessage, CallId, ImageMediaType, MimeType, ToolFunction, ToolName,
    ToolResult, ToolResultContent, UserContent,
};

use super::{InlineImage, Message, Request, replay};

const IMAGE_NOTE: &str = "[An image is left out here, because this model does not take images.]";

/// `model` is the `provider/model` that it goes to.
pub fn conversation(request: &Request, model: &str, api: ProviderApi, takes_images: bool) -> CompletionRequest {
    let media_type = |image: &InlineImage| ImageMediaType::from_mime_type(&image.media_type);
    let messages = request.messages.iter().filter_map(|message| match message {
        Message::User { text, images } => {
            let images = images.iter().map(|image| match takes_images {
                true => UserContent::image_base64(&image.base64, media_type(image), None),
                false => UserContent::text(IMAGE_NOTE),
            });
            Some(rig::Message::User { content: [UserContent::text(text)].into_iter().chain(images).collect() })
        }
        Message::Assistant { text, calls, replay } => {
            let replayed = replay.as_deref().and_then(|stored| replay::restore(stored, model, api, calls));
            let turn = replayed.unwrap_or_else(|| {
                let text = (!text.is_empty()).then(|| AssistantContent::text(text));
                AssistantMessage::new(text.into_iter().chain(calls.iter().filter_map(call)).collect())
            });
            (!turn.content.is_empty()).then(|| turn.into())
        }
        Message::ToolResult { call_id, name, text, images, is_error } => {
            let images = images.iter().map(|image| match takes_images {
                true => ToolResultContent::image_base64(&image.base64, media_type(image), None),
                false => ToolResultContent::text(IMAGE_NOTE),
            });
            let text = (!text.is_empty() || images.len() == 0).then(|| ToolResultContent::text(text));
            let content = text.into_iter().chain(images).collect();
            let call = CallId::from_wire(call_id);
            Some(ToolResult { call, name: legal_name(name)?, content, is_error: *is_error }.into())
        }
    });
    let system = rig::Message::system(request.system);
    let mut conversation = CompletionRequest::from([system].into_iter().chain(messages).collect::<Vec<_>>());
    conversation.tools = (request.tools.iter())
        .filter_map(|tool| {
            Some(ToolDefinition::new(ToolName::new(tool.name).ok()?, tool.description, tool.parameters.clone()))
        })
        .collect();
    conversation
}

pub fn call(call: &ToolCall) -> Option<AssistantContent> {
    let function = ToolFunction::parse(legal_name(&call.name)?, &call.arguments);
    Some(AssistantContent::ToolCall(rig::ToolCall::from_wire(&call.id, function)))
}

/// A model can call a tool by a name that its provider then rejects in the history, for the rest of the session.
fn legal_name(name: &str) -> Option<ToolName> {
    let legal = name.chars().take(64).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    ToolName::new(legal.collect::<String>()).ok()
}
