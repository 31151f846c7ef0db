//! What to ask of a model besides the conversation: its reasoning level, output limit and caching.

use std::sync::Arc;

use ambit_shared::api::{ProviderApi, Reasoning as Level};
use rig_core::catalog::{Catalog, ModelSpec};
use rig_core::completion::{CacheRetention, CompletionRequest, Effort, Reasoning};
use rig_core::providers::anthropic::wire::ANTHROPIC;
use rig_core::providers::gemini;
use rig_core::providers::openai::wire::{self as openai, Dialect};
use rig_core::providers::registry::ProviderId;
use serde_json::json;

use super::endpoint::Endpoint;
use crate::config::ModelConfig;

/// The Messages format needs an output limit, also for a model that nobody has described.
const DEFAULT_OUTPUT_TOKENS: u32 = 8192;
/// The catalogue's newest Claude.
const NEWEST_CLAUDE: &str = "claude-opus-5-5";

/// A model, with what the library knows of the service that runs it.
pub struct Target<'a> {
    pub endpoint: &'a Endpoint,
    pub model: &'a ModelConfig,
    /// The hosted service at this address, among those that speak OpenAI's formats.
    pub dialect: Option<&'static Dialect>,
}

impl<'a> Target<'a> {
    pub fn new(endpoint: &'a Endpoint, model: &'a ModelConfig) -> Self {
        let hosted = endpoint.root.starts_with("https:") && !endpoint.is_loopback();
        let dialect = openai::all().find(|dialect| hosted && endpoint.is_at(dialect.base_url));
        Self { endpoint, model, dialect }
    }

    /// Whether this is a hosted service that the library knows, rather than something that speaks its format.
    pub fn is_official(&self) -> bool {
        match self.endpoint.api {
            ProviderApi::AnthropicMessages => self.endpoint.is_at(ANTHROPIC.base_url),
            ProviderApi::GoogleGenerativeAi => self.endpoint.is_at(gemini::BASE_URL),
            ProviderApi::OpenaiCompletions | ProviderApi::OpenaiResponses => self.dialect.is_some(),
        }
    }

    fn is(&self, service: &Dialect) -> bool {
        self.dialect.is_some_and(|ours| ours.name == service.name)
    }

    /// The model's entry in the library's catalogue, which is parsed on first use. A server that only speaks
    /// OpenAI's format may run anything under any name, and so has none.
    pub fn spec(&self) -> Option<Arc<ModelSpec>> {
        let id = self.model.id.as_str();
        match self.endpoint.api {
            ProviderApi::AnthropicMessages => {
                listed(ANTHROPIC.name, id.trim_prefix("anthropic/")).or_else(|| newer_claude(id))
            }
            ProviderApi::GoogleGenerativeAi => listed(gemini::PROVIDER_NAME, id),
            ProviderApi::OpenaiCompletions | ProviderApi::OpenaiResponses => listed(self.dialect?.name, id),
        }
    }

    pub fn takes_images(&self) -> bool {
        self.model.images.unwrap_or_else(|| self.spec().is_none_or(|spec| spec.input.image))
    }

    pub fn with_options(&self, mut request: CompletionRequest, level: Level, cache_key: &str) -> CompletionRequest {
        let reasoning = self.reasoning(level);
        let wanted = !matches!(reasoning, None | Some(Reasoning::Off));
        let thinks = wanted || (level == Level::Auto && self.spec().is_some_and(|spec| spec.reasoning.supported()));
        // The library maps a level only for the services that it knows. The others get OpenAI's own field.
        let unmapped = effort(level).map(|effort| effort.as_str()).or((level == Level::Off).then_some("none"));
        let unmapped = unmapped.filter(|_| self.dialect.is_none());

        let mut extra = json!({});
        match self.endpoint.api {
            ProviderApi::OpenaiCompletions => {
                if let Some(effort) = unmapped {
                    extra["reasoning_effort"] = effort.into();
                }
                if self.is(&openai::OPENAI) {
                    extra["prompt_cache_key"] = cache_key.into();
                }
                if self.is(&openai::OPENROUTER) && self.model.id.contains("anthropic/") {
                    request.options.cache = Some(CacheRetention::Short);
                }
            }
            ProviderApi::OpenaiResponses => {
                extra = json!({"store": false, "prompt_cache_key": cache_key});
                if let Some(effort) = unmapped {
                    extra["reasoning"]["effort"] = effort.into();
                }
                // OpenAI refuses a summary to an organisation that it has not verified, so Auto asks for none.
                if wanted {
                    extra["reasoning"]["summary"] = "auto".into();
                }
            }
            ProviderApi::AnthropicMessages => {
                // With adaptive thinking, the newer models send no text of it unless they are asked to.
                let unasked = |spec: &ModelSpec| {
                    level == Level::Auto && (spec.compat.binds_context || spec.reasoning.can_disable() == Some(false))
                };
                if self.spec().is_some_and(|spec| spec.compat.adaptive_thinking && (wanted || unasked(&spec))) {
                    extra["thinking"] = json!({"type": "adaptive", "display": "summarized"});
                }
            }
            ProviderApi::GoogleGenerativeAi => {
                if thinks {
                    extra["generationConfig"]["thinkingConfig"]["includeThoughts"] = true.into();
                }
            }
        }
        let is_openai = matches!(self.endpoint.api, ProviderApi::OpenaiCompletions | ProviderApi::OpenaiResponses);
        request.options.reasoning = reasoning.filter(|_| !is_openai || self.dialect.is_some());
        request.max_tokens = self.output_limit().map(u64::from);
        request.additional_params = Some(extra);
        request
    }

    fn output_limit(&self) -> Option<u32> {
        let needed = || self.spec().and_then(|spec| spec.max_output_tokens).unwrap_or(DEFAULT_OUTPUT_TOKENS);
        self.model.max_output_tokens.or_else(|| (self.endpoint.api == ProviderApi::AnthropicMessages).then(needed))
    }

    /// The nearest thing to `level` that the model has: a level of its own, or a budget of tokens.
    fn reasoning(&self, level: Level) -> Option<Reasoning> {
        let spec = self.spec();
        let support = spec.as_ref().map(|spec| &spec.reasoning);
        if level == Level::Auto || support.is_some_and(|support| !support.supported()) {
            return None;
        }
        if level == Level::Off && support.is_none_or(|support| support.can_disable() != Some(false)) {
            return Some(Reasoning::Off);
        }
        let effort = effort(level).unwrap_or(Effort::Minimal);
        let by_budget = match self.endpoint.api {
            ProviderApi::AnthropicMessages => spec.as_ref().is_none_or(|spec| !spec.compat.adaptive_thinking),
            _ => support.is_some_and(|support| support.levels() == Some(&[]) && support.budget().is_some()),
        };
        if by_budget {
            let tokens = match level {
                Level::High => 16_384,
                Level::Medium => 8192,
                _ => 2048,
            };
            // The budget counts towards the output limit, and must leave room for an answer.
            return Some(Reasoning::Budget { tokens: tokens.min(self.output_limit().unwrap_or(u32::MAX) / 2) });
        }
        let levels = support.and_then(|support| support.levels()).into_iter().flatten().copied();
        let distance = |other: &Effort| ((*other as u8).abs_diff(effort as u8), u8::MAX - *other as u8);
        Some(levels.min_by_key(distance).unwrap_or(effort).into())
    }
}

fn listed(vendor: &str, model: &str) -> Option<Arc<ModelSpec>> {
    Some(Catalog::builtin().get(ProviderId::catalog(vendor)?, model)?.shared())
}

/// A Claude that is newer than the catalogue is asked as its newest is, since the older way to ask for thinking is
/// refused from the fifth generation on. Its window and its price stay unknown.
fn newer_claude(id: &str) -> Option<Arc<ModelSpec>> {
    let (family, version) = id.split_once("claude-")?.1.split_once('-')?;
    let generation: u8 = version.split(['-', '.']).next()?.parse().ok()?;
    if generation < 5 || !family.chars().all(char::is_alphabetic) {
        return None;
    }
    let mut spec = Arc::unwrap_or_clone(listed(ANTHROPIC.name, NEWEST_CLAUDE)?);
    (spec.id, spec.context_window, spec.pricing) = (id.to_owned(), None, None);
    Some(spec.into())
}

fn effort(level: Level) -> Option<Effort> {
    match level {
        Level::Auto | Level::Off => None,
        Level::Low => Some(Effort::Low),
        Level::Medium => Some(Effort::Medium),
        Level::High => Some(Effort::High),
    }
}
