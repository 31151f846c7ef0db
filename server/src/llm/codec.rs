//! The library's four wire formats, with no connection of their own: a request in, bytes out; frames in, pieces out.

use std::sync::Arc;

use ambit_shared::api::ProviderApi;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use reqwest::header::{ACCEPT, HeaderMap, HeaderValue};
use rig_core::ProviderError;
use rig_core::catalog::ModelFacts;
use rig_core::completion::{CompletionRequest, CompletionResponse};
use rig_core::driver::{Exchange, Opened, Opening, Transport};
use rig_core::operation::Completion;
use rig_core::providers::anthropic::wire::{AnthropicConfig, Messages, ToolInputStreaming};
use rig_core::providers::gemini::GeminiConfig;
use rig_core::providers::gemini::completion::GenerateContent;
use rig_core::providers::openai::OpenAIConfig;
use rig_core::providers::openai::responses_api::wire::Responses;
use rig_core::providers::openai::wire::{BodyRewrite, Chat, Dialect, OutputCap};
use rig_core::streaming::{CompletionStream, Item, StreamEvent};
use rig_core::wire::{Body, Encoded, Wire, WireFrame};
use serde_json::{Map, Value};

use super::chat_repair::ChatRepair;
use super::options::Target;
use super::plain_text::{self, TextRun};
use super::{Piece, replay};

/// An HTTP request that lacks only its key.
pub struct Outgoing {
    pub url: String,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

pub fn encode(target: &Target, request: CompletionRequest) -> Result<(Outgoing, Decoder), Box<ProviderError>> {
    let (api, root, model) = (target.endpoint.api, target.endpoint.root.as_str(), target.model.id.clone());
    let openai = || {
        let mut dialect = target.dialect.copied().unwrap_or_else(compatible);
        dialect.quirks.completion_path = "/chat/completions";
        dialect.quirks.done_without_finish_reason = true;
        OpenAIConfig::with_key(&dialect, "").with_base_url(root)
    };
    match api {
        ProviderApi::OpenaiCompletions => open(api, Chat::new(openai(), model), request),
        ProviderApi::OpenaiResponses => {
            let (mut outgoing, decoder) = open(api, Responses::new(openai(), model), request)?;
            // The library asks every model for encrypted reasoning, and OpenAI refuses that of one that has none.
            if target.spec().is_some_and(|spec| !spec.reasoning.supported()) {
                let mut body: Map<String, Value> =
                    serde_json::from_slice(&outgoing.body).map_err(ProviderError::from)?;
                body.remove("include");
                outgoing.body = Value::Object(body).to_string().into_bytes();
            }
            Ok((outgoing, decoder))
        }
        ProviderApi::AnthropicMessages => {
            let wire = Messages {
                provider: AnthropicConfig::new("").with_base_url(root),
                model,
                facts: target.spec().map_or_default(ModelFacts::new),
                default_max_tokens: None,
                prompt_caching: true,
                static_prefix_cache_ttl: None,
                strict_tools: false,
                // Eager streaming keeps a long write from looking like silence, but gateways may reject its field.
                tool_input_streaming: if target.is_official() {
                    ToolInputStreaming::Eager
                } else {
                    ToolInputStreaming::Off
                },
            };
            open(api, wire, request)
        }
        ProviderApi::GoogleGenerativeAi => {
            let wire = GenerateContent::new(GeminiConfig::new("").with_base_url(root), model.trim_prefix("models/"));
            let (mut outgoing, decoder) = open(api, wire, request)?;
            outgoing.body = replay::with_signatures(&outgoing.body);
            Ok((outgoing, decoder))
        }
    }
}

/// Any server that speaks OpenAI's formats.
fn compatible() -> Dialect {
    let mut dialect = Dialect::gateway("compatible", "", "");
    // Behind a gateway too, OpenAI's reasoning models take only `max_completion_tokens`.
    dialect.quirks.output_cap = OutputCap::OpenAiReasoningFamilies;
    // This sends text as a string, which every server takes, and not as a list of parts.
    dialect.quirks.rewrite = BodyRewrite::Perplexity;
    dialect
}

fn open<W>(api: ProviderApi, wire: W, request: CompletionRequest) -> Result<(Outgoing, Decoder), Box<ProviderError>>
where
    W: Wire<Op = Completion, Payload = Encoded, Frame = WireFrame>,
{
    let (frames, incoming) = unbounded();
    let handover = Handover { request: Arc::default(), frames: Arc::new(Mutex::new(Some(incoming))) };
    let stream = rig_core::Model::new(wire, handover.clone()).stream(request)?;
    let encoded = handover.request.lock().take().map(|encoded| encoded.request.into_parts());
    let Some((mut head, Body::Bytes(body))) = encoded else {
        return Err(ProviderError::request("it has no body").into());
    };

    // The library was given an empty key, and has put that in each format's place for one.
    for name in ["authorization", "x-api-key", "x-goog-api-key"] {
        head.headers.remove(name);
    }
    head.headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
    let url = head.uri.to_string();
    let repair = (api == ProviderApi::OpenaiCompletions).then(ChatRepair::default);
    Ok((
        Outgoing { url, headers: head.headers, body },
        Decoder { api, frames, stream, run: None, repair, ended: false },
    ))
}

/// A transport that sends nothing: it keeps the request for us, and gives the library the frames that we push.
#[derive(Clone)]
struct Handover {
    request: Arc<Mutex<Option<Encoded>>>,
    frames: Arc<Mutex<Option<UnboundedReceiver<WireFrame>>>>,
}

impl<W: Wire<Payload = Encoded, Frame = WireFrame>> Transport<W> for Handover {
    fn send(&self, payload: Encoded, _: Exchange) -> Opening<WireFrame> {
        *self.request.lock() = Some(payload);
        let frames = self.frames.lock().take();
        Opening::ready(Opened::new(futures::stream::iter(frames).flatten().map(Ok)))
    }
}

pub struct Decoder {
    api: ProviderApi,
    frames: UnboundedSender<WireFrame>,
    stream: CompletionStream,
    /// Text that the sink has had, and the library has not.
    run: Option<TextRun>,
    repair: Option<ChatRepair>,
    ended: bool,
}

impl Decoder {
    /// Takes the data of one server-sent event.
    pub fn push(&mut self, data: String, sink: &mut (dyn FnMut(Piece<'_>) + Send)) {
        if self.ended || data.trim().is_empty() {
            return;
        }
        let Some(delta) = plain_text::read(self.api, &data) else {
            self.end_run();
            let frame = match &mut self.repair {
                Some(_) if data.trim() == "[DONE]" => {
                    self.end_calls();
                    Some(data)
                }
                Some(repair) => repair.mended(data),
                None => Some(data),
            };
            return frame.into_iter().for_each(|frame| self.decode(frame, sink));
        };
        sink(delta.piece());
        if !self.run.as_mut().is_some_and(|run| run.extend(&delta)) {
            self.end_run();
            self.run = Some(TextRun::new(&data, &delta));
        }
    }

    /// Whether the reply is whole, or has failed.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    pub async fn finish(mut self) -> Result<CompletionResponse, Box<ProviderError>> {
        self.end_run();
        self.end_calls();
        drop(self.frames);
        Ok(self.stream.finish().await?)
    }

    fn end_run(&mut self) {
        if let Some(run) = self.run.take() {
            self.decode(run.into_frame(), &mut |_| {});
        }
    }

    fn end_calls(&mut self) {
        if let Some(frame) = self.repair.as_mut().and_then(ChatRepair::whole_calls).filter(|_| !self.ended) {
            self.decode(frame, &mut |_| {});
        }
    }

    fn decode(&mut self, data: String, sink: &mut (dyn FnMut(Piece<'_>) + Send)) {
        self.ended |= self.frames.unbounded_send(WireFrame::Text(data)).is_err();
        // The library waits for nothing but frames, so what is not ready now needs another one.
        while let Some(item) = self.stream.next().now_or_never() {
            match item {
                Some(Ok(Item::Event(StreamEvent::Text { text, .. }))) => sink(Piece::Text(&text)),
                Some(Ok(Item::Event(StreamEvent::Reasoning { text, .. }))) => sink(Piece::Reasoning(&text)),
                Some(Ok(_)) => {}
                // The stream keeps its error for `finish`.
                Some(Err(_)) | None => return self.ended = true,
            }
        }
    }
}
