//! A short cut for the frames that hold nothing but more text, which are nearly all of a reply.
//!
//! The library parses each frame into a tree. Here such a frame is parsed with none, and the library
//! later gets a whole run of them as one frame. Any other frame goes to the library as it came.

use std::borrow::Cow;

use ambit_shared::api::ProviderApi;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Piece;

pub struct Delta<'a> {
    place: Place,
    text: Cow<'a, str>,
}

/// Where a delta's text belongs. Deltas with the same place can be joined.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    /// Of the text in its frame.
    pointer: &'static str,
    is_reasoning: bool,
    block: [u32; 2],
}

impl Delta<'_> {
    pub fn piece(&self) -> Piece<'_> {
        if self.place.is_reasoning { Piece::Reasoning(&self.text) } else { Piece::Text(&self.text) }
    }
}

pub struct TextRun {
    first_frame: String,
    place: Place,
    text: String,
}

impl TextRun {
    pub fn new(frame: &str, delta: &Delta) -> Self {
        Self { first_frame: frame.to_owned(), place: delta.place, text: delta.text.to_string() }
    }

    /// False if `delta` belongs elsewhere.
    pub fn extend(&mut self, delta: &Delta) -> bool {
        let continues = self.place == delta.place;
        if continues {
            self.text.push_str(&delta.text);
        }
        continues
    }

    /// The first frame, as if all of the text had come in it.
    pub fn into_frame(self) -> String {
        let mut frame: Value = serde_json::from_str(&self.first_frame).unwrap_or_default();
        if let Some(text) = frame.pointer_mut(self.place.pointer) {
            *text = self.text.into();
        }
        frame.to_string()
    }
}

/// The frame's text, if that is all that it has to say. Gemini's frames are too few to matter.
pub fn read(api: ProviderApi, frame: &str) -> Option<Delta<'_>> {
    let (pointer, is_reasoning, block, Text(text)) = match api {
        ProviderApi::OpenaiCompletions => {
            let ChatFrame { choices: [choice], usage: None, error: None } = serde_json::from_str(frame).ok()? else {
                return None;
            };
            let ChatChoice { index: 0, delta, finish_reason: None, usage: None } = choice else { return None };
            let filled = |text: &Text| !text.0.is_empty();
            match (delta.content.filter(filled), delta.reasoning_content.filter(filled), delta.reasoning.filter(filled))
            {
                (Some(text), None, None) => ("/choices/0/delta/content", false, [0, 0], text),
                (None, Some(text), None) => ("/choices/0/delta/reasoning_content", true, [0, 0], text),
                (None, None, Some(text)) => ("/choices/0/delta/reasoning", true, [0, 0], text),
                _ => return None,
            }
        }
        ProviderApi::OpenaiResponses => {
            let frame: ResponsesFrame = serde_json::from_str(frame).ok()?;
            let block = [frame.output_index, frame.content_index];
            (frame.r#type == "response.output_text.delta").then_some(("/delta", false, block, frame.delta))?
        }
        ProviderApi::AnthropicMessages => {
            let MessagesFrame { index, delta } = serde_json::from_str(frame).ok()?;
            match delta.r#type {
                "text_delta" => ("/delta/text", false, [index, 0], delta.text?),
                "thinking_delta" => ("/delta/thinking", true, [index, 0], delta.thinking?),
                _ => return None,
            }
        }
        ProviderApi::GoogleGenerativeAi => return None,
    };
    Some(Delta { place: Place { pointer, is_reasoning, block }, text })
}

/// serde borrows a `Cow` only when it is a field of its own.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct ChatFrame<'a> {
    #[serde(borrow)]
    choices: [ChatChoice<'a>; 1],
    usage: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct ChatChoice<'a> {
    #[serde(default)]
    index: u32,
    #[serde(borrow)]
    delta: ChatDelta<'a>,
    finish_reason: Option<IgnoredAny>,
    usage: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "'de: 'a"))]
struct ChatDelta<'a> {
    #[serde(rename = "role")]
    _role: Option<IgnoredAny>,
    content: Option<Text<'a>>,
    reasoning_content: Option<Text<'a>>,
    reasoning: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct ResponsesFrame<'a> {
    r#type: &'a str,
    output_index: u32,
    content_index: u32,
    delta: Text<'a>,
}

#[derive(Deserialize)]
struct MessagesFrame<'a> {
    index: u32,
    #[serde(borrow)]
    delta: MessagesDelta<'a>,
}

#[derive(Deserialize)]
struct MessagesDelta<'a> {
    r#type: &'a str,
    text: Option<Text<'a>>,
    thinking: Option<Text<'a>>,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Nothing else would notice if the short cut stopped being taken.
    #[test]
    fn a_frame_of_text_is_taken_and_one_with_anything_more_is_not() {
        let chat = |delta, reason| json!({"id": "c", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}], "usage": null});
        let responses = |kind: &str| json!({"type": kind, "output_index": 1, "content_index": 0, "delta": "a\n"});
        let messages = |delta| json!({"type": "content_block_delta", "index": 1, "delta": delta});
        for (api, frame, taken) in [
            (ProviderApi::OpenaiCompletions, chat(json!({"role": "assistant", "content": "a\n"}), None), true),
            (ProviderApi::OpenaiCompletions, chat(json!({"content": "", "reasoning": "a\n"}), None), true),
            (ProviderApi::OpenaiCompletions, chat(json!({"content": "a\n"}), Some("stop")), false),
            (ProviderApi::OpenaiCompletions, chat(json!({"content": "a\n", "tool_calls": [{}]}), None), false),
            (ProviderApi::OpenaiCompletions, chat(json!({"content": "a\n", "reasoning": "b"}), None), false),
            (ProviderApi::OpenaiResponses, responses("response.output_text.delta"), true),
            (ProviderApi::OpenaiResponses, responses("response.function_call_arguments.delta"), false),
            (ProviderApi::AnthropicMessages, messages(json!({"type": "text_delta", "text": "a\n"})), true),
            (ProviderApi::AnthropicMessages, messages(json!({"type": "signature_delta", "signature": "a\n"})), false),
        ] {
            let frame = frame.to_string();
            assert_eq!(read(api, &frame).map(|delta| delta.text), taken.then_some("a\n".into()), "{frame}");
        }
    }
}
