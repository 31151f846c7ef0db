//! Replies in each of the four wire formats, as the providers' references give them.

use crate::support::*;

pub const KEY: &str = "sk-test-0123456789";
pub const THOUGHT: [&str; 3] = ["I \"must\" ", "look\n", "first: 读"];
pub const SIGNATURE: &str = "c2lnbmVk+/==";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Chat,
    Responses,
    Messages,
    Gemini,
}

use Format::*;

impl Format {
    pub const ALL: [Self; 4] = [Chat, Responses, Messages, Gemini];

    pub fn api(self) -> &'static str {
        ["openai-completions", "openai-responses", "anthropic-messages", "google-generative-ai"][self as usize]
    }

    pub fn key_header(self) -> &'static str {
        ["authorization", "authorization", "x-api-key", "x-goog-api-key"][self as usize]
    }

    /// Where a request has its conversation.
    pub fn conversation(self) -> &'static str {
        ["messages", "input", "messages", "contents"][self as usize]
    }

    /// The model in this format, on a server from [`every_format`].
    pub fn model(self) -> String {
        format!("{self:?}/m")
    }

    pub async fn session<'a>(self, ambit: &'a Ambit, tools: &[&str]) -> Session<'a> {
        let body = json!({"cwd": ambit.project, "toolNames": tools, "model": self.model()});
        ambit.opened(ambit.post("/api/agent/new", body).await)
    }

    /// 100 tokens in, of which 60 were cached, and 5 out.
    pub fn say(self, pieces: &[&str]) -> Reply {
        self.reply(false, pieces, None)
    }

    /// Signed reasoning, and then a call.
    pub fn think_and_call(self, name: &str, arguments: Value) -> Reply {
        self.reply(true, &[], Some((name, &arguments.to_string(), false)))
    }

    /// A call that the output limit cuts off.
    pub fn cut_off_call(self, name: &str, arguments: &str) -> Reply {
        self.reply(false, &[], Some((name, arguments, true)))
    }

    fn reply(self, thinks: bool, text: &[&str], call: Option<Call>) -> Reply {
        let frames = [chat, responses, messages, gemini][self as usize](thinks, text, call);
        Reply::sse(frames.into_iter().map(Step::data).chain((self == Chat).then(|| Step::data("[DONE]"))))
    }
}

/// A name, arguments, and whether they are cut off.
type Call<'a> = (&'a str, &'a str, bool);

/// A provider for each format, all at `url`. `more` goes in each one's table.
pub fn providers(url: &str, more: &str) -> String {
    let table =
        |format: Format| format!("[providers.{format:?}]\napi = '{}'\nbase_url = '{url}'\n{more}\n", format.api());
    Format::ALL.map(table).concat()
}

/// A server with a provider for each format, all at its mock, with [`KEY`].
pub async fn every_format(more: &str) -> Ambit {
    let mut ambit = Ambit::unstarted().await;
    ambit.configure(&providers(&ambit.model.url(""), &format!("api_key_env = 'TEST_KEY'\n{more}")));
    ambit.env.extend([("TEST_KEY".into(), KEY.into()), ("AMBIT_LOG".into(), "trace".into())]);
    ambit.write("a.txt", "the text of a");
    ambit.restart().await;
    ambit
}

fn chat(thinks: bool, text: &[&str], call: Option<Call>) -> Vec<Value> {
    let mut deltas = vec![json!({"role": "assistant", "content": ""})];
    if thinks {
        deltas.extend(THOUGHT.map(|piece| json!({"reasoning_content": piece, "content": null})));
        deltas.push(json!({"reasoning_details": [{"type": "reasoning.encrypted", "data": SIGNATURE}]}));
    }
    deltas.extend(text.iter().map(|piece| json!({"content": piece})));
    deltas.extend(call.map(|(name, arguments, _)| {
        json!({"tool_calls": [{"index": 0, "id": "call:1", "function": {"name": name, "arguments": arguments}}]})
    }));
    let reason = call.map_or("stop", |(.., cut)| if cut { "length" } else { "tool_calls" });
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 60}});
    let end = [json!({"choices": [{"delta": {}, "finish_reason": reason}]}), json!({"choices": [], "usage": usage})];
    deltas.into_iter().map(|delta| json!({"choices": [{"index": 0, "delta": delta}]})).chain(end).collect()
}

fn responses(thinks: bool, text: &[&str], call: Option<Call>) -> Vec<Value> {
    let (mut frames, mut output) = (Vec::new(), Vec::new());
    let mut item = |start: Value, event: &str, pieces: &[&str], done: Value| {
        let at = output.len();
        frames.push(json!({"type": "response.output_item.added", "output_index": at, "item": start}));
        frames.extend(pieces.iter().map(|piece| {
            json!({"type": format!("response.{event}.delta"), "item_id": done["id"], "output_index": at,
                   "content_index": 0, "summary_index": 0, "delta": piece})
        }));
        frames.push(json!({"type": "response.output_item.done", "output_index": at, "item": done}));
        output.push(done);
    };
    if thinks {
        let summary = json!([{"type": "summary_text", "text": THOUGHT.concat()}]);
        let done = json!({"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": SIGNATURE});
        item(json!({"type": "reasoning", "id": "rs_1", "summary": []}), "reasoning_summary_text", &THOUGHT, done);
    }
    if !text.is_empty() {
        let message = |content| json!({"type": "message", "id": "msg_1", "role": "assistant", "content": content});
        item(message(json!([])), "output_text", text, message(json!([{"type": "output_text", "text": text.concat()}])));
    }
    if let Some((name, arguments, _)) = call {
        let call =
            |text| json!({"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": name, "arguments": text});
        item(call(""), "function_call_arguments", &[arguments], call(arguments));
    }
    let usage = json!({"input_tokens": 100, "output_tokens": 5, "input_tokens_details": {"cached_tokens": 60}});
    let cut = call.filter(|(.., cut)| *cut).map(|_| json!({"reason": "max_output_tokens"}));
    let status = if cut.is_some() { "incomplete" } else { "completed" };
    let response =
        json!({"id": "resp_1", "status": status, "incomplete_details": cut, "output": output, "usage": usage});
    frames.push(json!({"type": format!("response.{status}"), "response": response}));
    frames
}

fn messages(thinks: bool, text: &[&str], call: Option<Call>) -> Vec<Value> {
    let mut blocks = Vec::new();
    if thinks {
        let mut deltas = THOUGHT.map(|piece| json!({"type": "thinking_delta", "thinking": piece})).to_vec();
        deltas.push(json!({"type": "signature_delta", "signature": SIGNATURE}));
        blocks.push((json!({"type": "thinking", "thinking": ""}), deltas));
    }
    if !text.is_empty() {
        let deltas = text.iter().map(|piece| json!({"type": "text_delta", "text": piece})).collect();
        blocks.push((json!({"type": "text", "text": ""}), deltas));
    }
    blocks.extend(call.map(|(name, arguments, _)| {
        let start = json!({"type": "tool_use", "id": "toolu_1", "name": name, "input": {}});
        (start, vec![json!({"type": "input_json_delta", "partial_json": arguments})])
    }));
    let usage = json!({"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 1});
    let message = json!({"id": "msg_1", "role": "assistant", "content": [], "model": "m", "usage": usage});
    let mut frames = vec![json!({"type": "message_start", "message": message}), json!({"type": "ping"})];
    for (index, (start, deltas)) in blocks.into_iter().enumerate() {
        frames.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        frames
            .extend(deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
        frames.push(json!({"type": "content_block_stop", "index": index}));
    }
    let reason = call.map_or("end_turn", |(.., cut)| if cut { "max_tokens" } else { "tool_use" });
    frames.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}));
    frames.push(json!({"type": "message_stop"}));
    frames
}

/// Gemini sends a call whole or not at all.
fn gemini(thinks: bool, text: &[&str], call: Option<Call>) -> Vec<Value> {
    let mut parts: Vec<_> =
        THOUGHT.iter().filter(|_| thinks).map(|piece| json!({"text": piece, "thought": true})).collect();
    parts.extend(text.iter().map(|piece| json!({"text": piece})));
    let cut = call.is_some_and(|(.., cut)| cut);
    parts.extend(call.filter(|_| !cut).map(|(name, arguments, _)| {
        let arguments: Value = serde_json::from_str(arguments).unwrap();
        json!({"functionCall": {"name": name, "args": arguments}, "thoughtSignature": SIGNATURE})
    }));
    let usage = json!({"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 5});
    let reason = if cut { "MALFORMED_FUNCTION_CALL" } else { "STOP" };
    let frames = parts.into_iter().map(|part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]}));
    frames.chain([json!({"candidates": [{"finishReason": reason}], "usageMetadata": usage})]).collect()
}
