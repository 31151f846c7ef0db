//! Asking an endpoint for its models.

use std::time::Duration;

use ambit_shared::api::ProviderApi;
use reqwest::Method;
use rig_core::providers::anthropic::completion::ANTHROPIC_VERSION_LATEST;
use rig_core::providers::openai::wire::OPENROUTER;
use serde_json::Value;
use url::Url;

use super::ModelError;
use super::endpoint::Endpoint;
use super::options::Target;
use crate::config::ModelConfig;

const TIMEOUT: Duration = Duration::from_secs(10);
const PAGE_BYTES: usize = 16 << 20;
const MAX_PAGES: usize = 50;

/// Where OpenRouter, Groq, Mistral, vLLM, llama.cpp, Anthropic and Gemini state a model's context window.
const CONTEXT_WINDOW: [&str; 7] = [
    "/context_length",
    "/context_window",
    "/max_context_length",
    "/max_model_len",
    "/meta/n_ctx",
    "/max_input_tokens",
    "/inputTokenLimit",
];

pub struct Listed {
    pub name: String,
    pub context_window: Option<u64>,
}

impl Endpoint {
    /// In the endpoint's own order, but with what looks like an embedding model last, since the first may be used.
    pub async fn list(&self) -> Result<Vec<Listed>, ModelError> {
        tokio::time::timeout(TIMEOUT, self.list_pages()).await.unwrap_or_else(|_| {
            let seconds = TIMEOUT.as_secs();
            Err(self.fatal(format!("did not list its models within {seconds} s. Check the base URL ({}).", self.root)))
        })
    }

    async fn list_pages(&self) -> Result<Vec<Listed>, ModelError> {
        let (path, cursor_name) = match self.api {
            ProviderApi::AnthropicMessages => ("/v1/models?limit=1000", "after_id"),
            ProviderApi::GoogleGenerativeAi => ("/v1beta/models?pageSize=1000", "pageToken"),
            ProviderApi::OpenaiCompletions | ProviderApi::OpenaiResponses => ("/models", "after"),
        };
        let first = Url::parse(&format!("{}{path}", self.root)).map_err(|_| self.not_an_api())?;
        let (mut url, mut models) = (first.clone(), Vec::new());
        for _ in 0..MAX_PAGES {
            let page = self.page(&url).await?;
            let entries = [&page["data"], &page["models"], &page].into_iter().find_map(Value::as_array);
            // With no model installed, Ollama's `data` is null.
            if entries.is_none() && page["object"] != "list" {
                return Err(self.not_an_api());
            }
            models.extend(entries.into_iter().flatten().filter_map(listed));

            let last_id = page["last_id"].as_str().filter(|_| page["has_more"] == true);
            let Some(cursor) = last_id.or(page["nextPageToken"].as_str()).filter(|text| !text.is_empty()) else {
                break;
            };
            let previous = std::mem::replace(&mut url, first.clone());
            url.query_pairs_mut().append_pair(cursor_name, cursor);
            if url == previous {
                break;
            }
        }
        let mut seen = std::collections::HashSet::new();
        models.retain(|model| seen.insert(model.name.clone()) && self.can_call_tools(&model.name));
        models.sort_by_key(|model| model.name.to_lowercase().contains("embed"));
        Ok(models)
    }

    /// OpenRouter lists its models for anyone, so its listing says nothing of the key.
    pub async fn check_key(&self) -> Result<(), ModelError> {
        if self.is_at(OPENROUTER.base_url) {
            self.send(self.request(Method::GET, &format!("{}/key", self.root))?.timeout(TIMEOUT)).await?;
        }
        Ok(())
    }

    /// A hosted service also lists its models for speech, images and embeddings.
    fn can_call_tools(&self, model: &str) -> bool {
        let model = ModelConfig::named(model);
        let target = Target::new(self, &model);
        !target.is_official() || target.spec().is_none_or(|spec| spec.tools)
    }

    async fn page(&self, url: &Url) -> Result<Value, ModelError> {
        let mut request = self.request(Method::GET, url.as_str())?;
        if self.api == ProviderApi::AnthropicMessages {
            request = request.header("anthropic-version", ANTHROPIC_VERSION_LATEST);
        }
        let body = self.read(&mut self.send(request).await?, PAGE_BYTES).await?;
        serde_json::from_slice(&body).map_err(|_| self.not_an_api())
    }
}

/// `None` for an entry that is not a model to chat with, as far as the listing says.
fn listed(entry: &Value) -> Option<Listed> {
    let methods = entry["supportedGenerationMethods"].as_array();
    if methods.is_some_and(|methods| !methods.iter().any(|method| method == "generateContent")) {
        return None;
    }
    let name = entry["id"].as_str().or_else(|| Some(entry["name"].as_str()?.trim_start_matches("models/")))?;
    let context_window = CONTEXT_WINDOW.into_iter().find_map(|place| entry.pointer(place)?.as_u64());
    Some(Listed { name: name.to_owned(), context_window: context_window.filter(|tokens| *tokens > 0) })
}
