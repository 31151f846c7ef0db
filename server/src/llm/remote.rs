//! A model at an endpoint: one request, and its streamed reply.

use std::sync::Arc;
use std::time::Duration;

use ambit_shared::api::{ProviderApi, Reasoning};
use ambit_shared::event::{ToolCall, Usage};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, Response};
use rig_core::ProviderError;
use rig_core::completion::{self, CompletionResponse, FinishReason};
use rig_core::http_client::framing::SseFramer;
use rig_core::message::StopReason;

use super::codec::{self, Decoder, Outgoing};
use super::endpoint::Endpoint;
use super::options::Target;
use super::provider::Provider;
use super::{ModelError, Piece, Reply, Request, history, replay};
use crate::config::ModelConfig;

/// Of one event, which may repeat the whole reply.
const EVENT_BYTES: usize = 32 << 20;
/// Of a whole stream. Framing makes it some fifty times the size of its text.
const STREAM_BYTES: usize = 512 << 20;

/// Finish reasons that gateways use for a reply that ended well. The library takes any that it does not know for a
/// failure, which is right for the rest, such as Gemini's `MALFORMED_FUNCTION_CALL`.
const PROPER_ENDS: [&str; 4] = ["FUNCTION_CALL", "STOP", "tool_use", "eos_token"];

pub struct Remote {
    pub id: String,
    provider: Arc<Provider>,
    config: ModelConfig,
}

impl Remote {
    pub fn new(provider: Arc<Provider>, config: ModelConfig) -> Self {
        Self { id: format!("{}/{}", provider.endpoint.name, config.id), provider, config }
    }

    pub fn context_window(&self) -> Option<u64> {
        (self.config.context_window.map(u64::from))
            .or_else(|| self.provider.listed_context_window(&self.config.id))
            .or_else(|| self.target().spec()?.context_window.map(u64::from))
    }

    pub fn takes_images(&self) -> bool {
        self.target().takes_images()
    }

    pub async fn stream(
        &self,
        request: Request<'_>,
        sink: &mut (dyn FnMut(Piece<'_>) + Send),
    ) -> Result<Reply, ModelError> {
        let (endpoint, target) = (self.endpoint(), self.target());
        let (outgoing, mut decoder) = self.encode(&target, &request).map_err(|error| endpoint.undecodable(&error))?;
        let post = endpoint.request(Method::POST, &outgoing.url)?.headers(outgoing.headers).body(outgoing.body);
        self.receive(endpoint.send(post).await?, &mut decoder, sink).await?;
        let response = decoder.finish().await.map_err(|error| endpoint.undecodable(&error))?;
        self.reply(&target, &response)
    }

    fn endpoint(&self) -> &Endpoint {
        &self.provider.endpoint
    }

    fn target(&self) -> Target<'_> {
        Target::new(self.endpoint(), &self.config)
    }

    /// A reasoning level that the model does not have is left to the model, rather than failing the turn.
    fn encode(&self, target: &Target, request: &Request) -> Result<(Outgoing, Decoder), Box<ProviderError>> {
        let encode = |level| {
            let conversation = history::conversation(request, &self.id, target);
            codec::encode(target, target.with_options(conversation, level, request.cache_key))
        };
        match encode(request.reasoning) {
            Err(error) if matches!(*error, ProviderError::UnsupportedOption(_)) => encode(Reasoning::Auto),
            encoded => encoded,
        }
    }

    async fn receive(
        &self,
        mut response: Response,
        decoder: &mut Decoder,
        sink: &mut (dyn FnMut(Piece<'_>) + Send),
    ) -> Result<(), ModelError> {
        let endpoint = self.endpoint();
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or("");
        if content_type.starts_with("text/html") {
            return Err(endpoint.not_an_api());
        }
        // Some gateways answer a request for a stream with the whole reply, or with an error, as plain JSON.
        if content_type.starts_with("application/json") {
            let body = endpoint.read(&mut response, EVENT_BYTES).await?;
            decoder.push(String::from_utf8_lossy_owned(body), sink);
            return Ok(());
        }
        let (mut framer, mut received) = (SseFramer::with_limit(EVENT_BYTES), 0);
        loop {
            let chunk = endpoint.unless_silent(response.chunk()).await?;
            // Some servers leave out the blank line after their last event.
            for event in framer.push(chunk.as_deref().unwrap_or(b"\n")) {
                decoder.push(event.map_err(|_| endpoint.too_large(EVENT_BYTES))?.data, sink);
            }
            let Some(chunk) = chunk else { return Ok(()) };
            if decoder.has_ended() {
                // The connection is used again only if the end of the body is read.
                tokio::spawn(tokio::time::timeout(Duration::from_secs(1), async move { response.chunk().await }));
                return Ok(());
            }
            received += chunk.len();
            if received > STREAM_BYTES {
                return Err(endpoint.too_large(STREAM_BYTES));
            }
        }
    }

    fn reply(&self, target: &Target, response: &CompletionResponse) -> Result<Reply, ModelError> {
        let is_proper = |reason| matches!(reason, FinishReason::Other(word) if PROPER_ENDS.contains(&word.as_str()));
        if let StopReason::Error(why) | StopReason::Aborted(why) = response.stop()
            && (response.error.is_some() || !response.finish_reason().is_some_and(is_proper))
        {
            return Err(self.endpoint().failed_in_stream(&why));
        }
        let cut_off = response.finish_reason() == Some(FinishReason::Length);
        let mut reply = Reply { cut_off, usage: self.usage(target, &response.usage), ..Reply::default() };
        let mut calls = response.tool_calls().peekable();
        while let Some(call) = calls.next() {
            let function = &call.function;
            // The library salvages what it can of cut-off arguments, and reads none at all as `{}`.
            let cut_before_arguments = cut_off && calls.peek().is_none() && function.arguments.is_empty();
            let (list, arguments) = if function.invalid_arguments.is_some() || cut_before_arguments {
                (&mut reply.broken_calls, "{}".to_owned())
            } else {
                (&mut reply.calls, function.arguments_value().to_string())
            };
            list.push(ToolCall { id: call.id.to_string(), name: function.name.to_string(), arguments });
        }
        reply.replay = replay::record(&self.id, self.endpoint().api, response, &reply.broken_calls);
        Ok(reply)
    }

    fn usage(&self, target: &Target, counted: &completion::Usage) -> Option<Usage> {
        let (cache_read, cache_write) =
            (counted.cached_input_tokens.unwrap_or(0), counted.cache_creation_input_tokens.unwrap_or(0));
        let input = counted.input_tokens?.saturating_sub(cache_read).saturating_sub(cache_write);
        let output = counted.output_tokens.unwrap_or(0);
        let configured = self.config.price.map(|price| {
            input as f64 * price.input
                + output as f64 * price.output
                + cache_read as f64 * price.cache_read.unwrap_or(price.input)
                + cache_write as f64 * price.cache_write.unwrap_or(price.input)
        });
        // The library prices every Anthropic and Gemini endpoint as if it were the maker's own.
        let trusted = target.is_official()
            || matches!(self.endpoint().api, ProviderApi::OpenaiCompletions | ProviderApi::OpenaiResponses);
        let micros = configured.or(counted.cost.filter(|_| trusted).map(|cost| cost.total * 1e6));
        Some(Usage { input, output, cache_read, cache_write, cost_micros: micros.map(|micros| micros.round() as u64) })
    }
}

/// The hosted services cannot be reached from a test, so these look at what would be sent to them.
#[cfg(test)]
mod tests {
    use ProviderApi::*;
    use Reasoning::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::config::ProviderConfig;
    use crate::llm::{Message, ToolDefinition};

    const ANTHROPIC: (ProviderApi, &str) = (AnthropicMessages, "https://api.anthropic.com/v1");
    const OPENAI: (ProviderApi, &str) = (OpenaiResponses, "https://api.openai.com/v1");
    const OPENAI_CHAT: (ProviderApi, &str) = (OpenaiCompletions, "https://api.openai.com/v1");
    const GEMINI: (ProviderApi, &str) = (GoogleGenerativeAi, "https://generativelanguage.googleapis.com/v1beta");
    const OPENROUTER: (ProviderApi, &str) = (OpenaiCompletions, "https://openrouter.ai/api/v1");
    const MISTRAL: (ProviderApi, &str) = (OpenaiCompletions, "https://api.mistral.ai/v1");
    const LOCAL: (ProviderApi, &str) = (OpenaiCompletions, "http://localhost:8080/v1");

    fn remote((api, base_url): (ProviderApi, &str), model: &str) -> Remote {
        let config = ProviderConfig::new(api, base_url);
        Remote::new(Provider::new(Endpoint::new("p", &config).unwrap(), config), ModelConfig::named(model))
    }

    fn outgoing(remote: &Remote, reasoning: Reasoning) -> Outgoing {
        let messages = &[Message::User { text: "hi".into(), images: vec![] }];
        let tools = &[ToolDefinition { name: "t", description: "d", parameters: &json!({"type": "object"}) }];
        let request = Request { system: "s", messages, tools, reasoning, cache_key: "session" };
        remote.encode(&remote.target(), &request).unwrap().0
    }

    #[test]
    fn each_service_is_asked_for_reasoning_and_caching_in_its_own_way() {
        let thinking = "/generationConfig/thinkingConfig";
        for (service, model, level, pointer, expected) in [
            (ANTHROPIC, "claude-opus-4-7", High, "/thinking", json!({"type": "adaptive", "display": "summarized"})),
            (ANTHROPIC, "claude-opus-4-7", High, "/output_config/effort", json!("high")),
            (ANTHROPIC, "claude-sonnet-5-5", Auto, "/thinking/display", json!("summarized")),
            (ANTHROPIC, "claude-haiku-4-5", Low, "/thinking", json!({"type": "enabled", "budget_tokens": 2048})),
            (ANTHROPIC, "claude-haiku-4-5", Auto, "/thinking", Value::Null),
            (ANTHROPIC, "claude-haiku-4-5", Auto, "/max_tokens", json!(64_000)),
            (ANTHROPIC, "claude-sonnet-9-1", Low, "/model", json!("claude-sonnet-9-1")),
            (ANTHROPIC, "claude-sonnet-9-1", High, "/thinking/type", json!("adaptive")),
            (ANTHROPIC, "claude-sonnet-9-1", Off, "/output_config/effort", json!("low")),
            (
                ANTHROPIC,
                "claude-sonnet-9-1",
                Auto,
                "/thinking/block_binding/prefix_mismatch_behavior",
                json!("drop_block"),
            ),
            (ANTHROPIC, "claude-3-7-sonnet-latest", Low, "/thinking/type", json!("enabled")),
            (OPENAI, "gpt-5.6", Medium, "/reasoning", json!({"effort": "medium", "summary": "auto"})),
            (OPENAI, "gpt-5.6", Auto, "/include", json!(["reasoning.encrypted_content"])),
            (OPENAI, "o3", Off, "/reasoning/effort", json!("low")),
            (OPENAI, "gpt-4.1", High, "/reasoning", Value::Null),
            (OPENAI, "gpt-4.1", High, "/include", Value::Null),
            (OPENAI, "gpt-4.1", High, "/store", json!(false)),
            (OPENAI_CHAT, "gpt-5", Low, "/reasoning_effort", json!("low")),
            (OPENAI_CHAT, "gpt-5", Auto, "/prompt_cache_key", json!("session")),
            (GEMINI, "gemini-2.5-flash", Off, thinking, json!({"thinkingBudget": 0})),
            (GEMINI, "gemini-2.5-pro", Medium, thinking, json!({"thinkingBudget": 8192, "includeThoughts": true})),
            (
                GEMINI,
                "gemini-3-pro-preview",
                Medium,
                thinking,
                json!({"thinkingLevel": "high", "includeThoughts": true}),
            ),
            (GEMINI, "gemini-2.0-flash", High, thinking, Value::Null),
            (OPENROUTER, "anthropic/claude-sonnet-5.5", Auto, "/cache_control", json!({"type": "ephemeral"})),
            (OPENROUTER, "anthropic/claude-sonnet-5.5", Low, "/reasoning/effort", json!("low")),
            (LOCAL, "gpt-4.1", High, "/reasoning_effort", json!("high")),
            (LOCAL, "qwen3", Auto, "/reasoning_effort", Value::Null),
        ] {
            let body: Value = serde_json::from_slice(&outgoing(&remote(service, model), level).body).unwrap();
            assert_eq!(body.pointer(pointer).unwrap_or(&Value::Null), &expected, "{model} {level:?} {body}");
        }
    }

    #[test]
    fn each_service_is_asked_at_its_own_route_with_no_key_in_the_url() {
        for (service, route) in [
            (ANTHROPIC, "/messages"),
            (OPENAI, "/responses"),
            (GEMINI, "/models/m:streamGenerateContent?alt=sse"),
            (MISTRAL, "/chat/completions"),
        ] {
            assert_eq!(outgoing(&remote(service, "m"), High).url, format!("{}{route}", service.1));
        }
    }

    #[test]
    fn the_catalogue_describes_a_hosted_model_and_not_a_local_one_of_the_same_name() {
        assert_eq!(remote(OPENAI, "gpt-4o").context_window(), Some(128_000));
        assert!(!remote(OPENAI, "o3-mini").takes_images());
        assert_eq!(remote(LOCAL, "gpt-4o").context_window(), None);
        assert_eq!(remote(ANTHROPIC, "claude-sonnet-9-1").context_window(), None);
    }
}
