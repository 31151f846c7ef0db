//! Our conversation in the library's types. The library then fits it to the format: it respells call ids, moves a
//! tool's images to where the format takes them, and turns old calls into text when the request has no tools.

use std::collections::{HashSet, VecDeque};

use ambit_shared::event::ToolCall;
use rig_core::completion::{CompletionRequest, ToolDefinition};
use rig_core::message::{
    self as rig, AssistantContent, AssistantMessage, CallId, ImageMediaType, MimeType, ToolFunction, ToolName,
    ToolResult, ToolResultContent, UserContent,
};

use super::options::Target;
use super::{InlineImage, Message, Request, mistral, replay};

const IMAGE_NOTE: &str = "[An image is left out here, because this model does not take images.]";

/// `model` is the `provider/model` that it goes to.
pub fn conversation(request: &Request, model: &str, target: &Target) -> CompletionRequest {
    let (takes_images, is_mistral) = (target.takes_images(), mistral::is(target));
    let reordered = is_mistral.then(|| mistral::in_order(request.messages));
    let mut ids = CallIds { is_mistral, ..CallIds::default() };
    let media_type = |image: &InlineImage| ImageMediaType::from_mime_type(&image.media_type);
    let messages = reordered.as_deref().unwrap_or(request.messages).iter().filter_map(|message| match message {
        Message::User { text, images } => {
            let images = images.iter().map(|image| match takes_images {
                true => UserContent::image_base64(&image.base64, media_type(image), None),
                false => UserContent::text(IMAGE_NOTE),
            });
            Some(rig::Message::User { content: [UserContent::text(text)].into_iter().chain(images).collect() })
        }
        Message::Assistant { text, calls, replay } => {
            let calls = calls.iter().filter_map(|call| Some((call.id.as_str(), ids.call(call)?)));
            let turn = match replay.as_deref().and_then(|stored| replay::read(stored, model, target.endpoint.api)) {
                Some(replay) => replay.with_calls(calls.collect()),
                None => {
                    let text = (!text.is_empty()).then(|| AssistantContent::text(text));
                    AssistantMessage::new(text.into_iter().chain(calls.map(|(_, call)| call)).collect())
                }
            };
            (!turn.content.is_empty()).then(|| turn.into())
        }
        Message::ToolResult { name, text, images, is_error, .. } => {
            let images = images.iter().map(|image| match takes_images {
                true => ToolResultContent::image_base64(&image.base64, media_type(image), None),
                false => ToolResultContent::text(IMAGE_NOTE),
            });
            let text = (!text.is_empty() || images.len() == 0).then(|| ToolResultContent::text(text));
            let content = text.into_iter().chain(images).collect();
            let call = CallId::from_wire(ids.unanswered.pop_front()?);
            Some(ToolResult { call, name: legal_name(name)?, content, is_error: *is_error }.into())
        }
    });
    let system = rig::Message::system(request.system);
    let mut conversation = CompletionRequest::from([system].into_iter().chain(messages).collect::<Vec<_>>());
    conversation.tools = (request.tools.iter())
        .filter_map(|tool| {
            Some(ToolDefinition::new(ToolName::new(tool.name).ok()?, tool.description, tool.parameters.clone()).into())
        })
        .collect();
    conversation
}

/// Some servers give every reply's first call the same id. The library would tell those apart too, in a time that
/// grows with the square of their number.
#[derive(Default)]
struct CallIds<'a> {
    is_mistral: bool,
    taken: HashSet<&'a str>,
    count: usize,
    unanswered: VecDeque<String>,
}

impl<'a> CallIds<'a> {
    fn call(&mut self, call: &'a ToolCall) -> Option<AssistantContent> {
        self.count += 1;
        let keeps_id = self.taken.insert(&call.id) && (!self.is_mistral || mistral::takes_id(&call.id));
        let id = if keeps_id { call.id.clone() } else { format!("call{:05}", self.count) };
        self.unanswered.push_back(id.clone());
        let function = ToolFunction::parse(legal_name(&call.name)?, &call.arguments);
        Some(AssistantContent::ToolCall(rig::ToolCall::from_wire(id, function)))
    }
}

/// A model can call a tool by a name that its provider then rejects in the history, for the rest of the session.
fn legal_name(name: &str) -> Option<ToolName> {
    let legal = name.chars().take(64).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    ToolName::new(legal.collect::<String>()).ok()
}
