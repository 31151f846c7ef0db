//! The providers that a key in the environment is enough for.

use ambit_shared::api::ProviderApi;
use anyhow::anyhow;

use crate::config::{ApiKey, ProviderConfig, check_base_url};

pub struct Hosted {
    pub name: &'static str,
    pub key_variable: &'static str,
    /// Where the provider's own SDK looks for another base URL. A key that is set beside it is for that URL.
    url_variable: &'static str,
    api: ProviderApi,
    base_url: &'static str,
    model: &'static str,
}

/// In the order in which one is picked when the config names no default.
pub const HOSTED: [Hosted; 4] = [
    Hosted {
        name: "anthropic",
        key_variable: "ANTHROPIC_API_KEY",
        url_variable: "ANTHROPIC_BASE_URL",
        api: ProviderApi::AnthropicMessages,
        base_url: "https://api.anthropic.com",
        model: "claude-sonnet-5-5",
    },
    Hosted {
        name: "openai",
        key_variable: "OPENAI_API_KEY",
        url_variable: "OPENAI_BASE_URL",
        api: ProviderApi::OpenaiResponses,
        base_url: "https://api.openai.com/v1",
        model: "gpt-5.6",
    },
    Hosted {
        name: "gemini",
        key_variable: "GEMINI_API_KEY",
        url_variable: "GOOGLE_GEMINI_BASE_URL",
        api: ProviderApi::GoogleGenerativeAi,
        base_url: "https://generativelanguage.googleapis.com",
        model: "gemini-flash-latest",
    },
    Hosted {
        name: "openrouter",
        key_variable: "OPENROUTER_API_KEY",
        url_variable: "OPENROUTER_BASE_URL",
        api: ProviderApi::OpenaiCompletions,
        base_url: "https://openrouter.ai/api/v1",
        model: "anthropic/claude-sonnet-5.5",
    },
];

impl Hosted {
    /// What the environment says of this provider, if its key is set.
    pub fn config(&self) -> anyhow::Result<Option<ProviderConfig>> {
        if variable(self.key_variable).is_none() {
            return Ok(None);
        }
        let base_url = variable(self.url_variable).unwrap_or_else(|| self.base_url.to_owned());
        check_base_url(&base_url).map_err(|why| anyhow!("fix {}: {why}", self.url_variable))?;
        // Most servers that stand in for OpenAI speak only its older format.
        let stand_in = self.api == ProviderApi::OpenaiResponses && !base_url.starts_with(self.base_url);
        let api = if stand_in { ProviderApi::OpenaiCompletions } else { self.api };
        Ok(Some(ProviderConfig {
            api_key_env: Some(self.key_variable.to_owned()),
            ..ProviderConfig::new(api, &base_url)
        }))
    }
}

/// A good model to start with at a hosted provider, whose own list comes in no useful order.
pub fn first_choice(is_at: impl Fn(&str) -> bool) -> Option<&'static str> {
    HOSTED.iter().find(|hosted| is_at(hosted.base_url)).map(|hosted| hosted.model)
}

pub fn key(name: &str) -> anyhow::Result<Option<ApiKey>> {
    variable(name).map(ApiKey::try_from).transpose().map_err(|why| anyhow!("fix {name}: {why}"))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}
