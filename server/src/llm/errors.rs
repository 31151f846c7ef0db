//! What went wrong with an endpoint, in words, and whether sending again can help.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use rig_core::ProviderError;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::{ErrorKind, ModelError};

const QUOTED_CHARS: usize = 600;
const TRANSIENT: ErrorKind = ErrorKind::Transient { retry_after: None };

/// How providers and local servers say that the conversation does not fit, in lower case.
const CONTEXT_TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "context_window_exceeded",
    "context length",
    "context window",
    "context size",
    "context limit",
    "context too long",
    "context is too long",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "maximum prompt length",
    "maximum model length",
    "exceeds the maximum number of tokens",
    "reduce the length of the messages",
    "exceeded model token limit",
    "token limit exceeded",
    "too many tokens",
    "prompt token count of",
    "prompt exceeds max length",
    "maximum allowed input length",
    "range of input length",
];

/// OpenAI's 429 for one request that is above the account's tokens for a whole minute.
const ABOVE_THE_RATE: &[&str] = &["tokens must be reduced"];
const TOO_MANY_BYTES: &[&str] = &["request_too_large", "request payload size exceeds"];
const ABOUT_IMAGES: &[&str] = &["image", "multimodal", "multi-modal", "support vision"];
const NO_TOOLS: &[&str] = &["not support tools", "support tool use", "enable-auto-tool-choice", "requires --jinja"];

/// The codes by which Anthropic and OpenAI send a 429 or a 529 inside a stream.
const BUSY: &[&str] = &["overloaded_error", "rate_limit_error", "rate_limit_exceeded", "server_is_overloaded"];

/// These come with a 429 too, but waiting does not mend them.
const OUT_OF_CREDIT: &[&str] = &["insufficient_quota", "credit balance", "insufficient balance"];
const QUOTA_USED: &[&str] = &["perday", "models-per-day", "api usage limits"];

/// Gemini and xAI answer a wrong key with a 400.
const WRONG_KEY: &[&str] = &["api_key_invalid", "api key not valid", "incorrect api key"];

impl Endpoint {
    /// `predicate` completes a sentence whose subject is this endpoint. Endpoints quote keys back, hence the scrub.
    fn error(&self, kind: ErrorKind, predicate: &str) -> ModelError {
        let subject = if self.name.is_empty() { "The endpoint" } else { &format!("The provider \"{}\"", self.name) };
        ModelError { kind, message: self.scrubbed(&format!("{subject} {predicate}")) }
    }

    pub fn fatal(&self, predicate: impl AsRef<str>) -> ModelError {
        self.error(ErrorKind::Fatal, predicate.as_ref())
    }

    pub fn silent(&self) -> ModelError {
        let seconds = self.silence.as_secs();
        self.fatal(format!("sent nothing for {seconds} s. Try again, or raise its silence_timeout in the config."))
    }

    pub fn too_large(&self, limit: usize) -> ModelError {
        self.fatal(format!("sent more than {} MiB, so its answer was given up. Try again.", limit >> 20))
    }

    pub fn not_an_api(&self) -> ModelError {
        self.fatal(format!("did not answer as a model API does. Check its format, and its base URL ({}).", self.root))
    }

    pub fn disconnected(&self, error: reqwest::Error) -> ModelError {
        let never_connected = error.is_connect();
        let cause = anyhow::Error::from(error.without_url()).root_cause().to_string();
        if !never_connected {
            return self.error(TRANSIENT, &format!("dropped the connection in mid-reply ({cause}). Try again."));
        }
        let kind = if cause.contains("certificate") { ErrorKind::Fatal } else { TRANSIENT };
        let advice = if self.is_loopback() { "that the server is running" } else { "the base URL and the network" };
        self.error(kind, &format!("cannot be reached at {} ({cause}). Check {advice}.", self.root))
    }

    /// An answer whose status is not a success.
    pub fn refused(&self, status: StatusCode, headers: &HeaderMap, body: &str) -> ModelError {
        let (code, said) = (status.as_u16(), self.quote(body));
        let transient = ErrorKind::Transient { retry_after: retry_after(headers, body) };
        let (kind, what, advice) = match code {
            _ if code == 401 || mentions(body, WRONG_KEY) => (ErrorKind::Fatal, "refused the key", self.key_advice()),
            _ if code == 402 || mentions(body, OUT_OF_CREDIT) => {
                (ErrorKind::Fatal, "says that the account is out of credit", "Top it up, or pick another model.".into())
            }
            _ if mentions(body, QUOTA_USED) => {
                (ErrorKind::Fatal, "says that the quota is used up", "Try again later, or pick another model.".into())
            }
            429 if !mentions(body, ABOVE_THE_RATE) => {
                (transient, "is limiting requests", "Wait a little, and try again.".into())
            }
            _ if code == 413 || mentions(body, TOO_MANY_BYTES) => {
                (ErrorKind::TooLarge, "says that the request is too large", "Send less at once.".into())
            }
            _ if code == 429 || mentions(body, CONTEXT_TOO_LONG) => return self.too_long(&said),
            // llama.cpp and Ollama say these with a 500, and OpenRouter with a 404.
            _ if mentions(&said, NO_TOOLS) => {
                (ErrorKind::Fatal, "cannot give this model tools", "Pick another model, or the None preset.".into())
            }
            400 | 404 | 415 | 422 | 500 if mentions(&said, ABOUT_IMAGES) => return self.image_refused(&said),
            403 => (ErrorKind::Fatal, "denied access", self.key_advice()),
            404 => {
                let advice = format!("Check the model's name, the format and the base URL ({}).", self.root);
                (ErrorKind::Fatal, "has no such model or route", advice)
            }
            300..400 => (ErrorKind::Fatal, "points elsewhere", "Set its base URL to the final address.".into()),
            408 | 425 | 500.. => (transient, "failed", "Try again in a moment.".into()),
            _ => (ErrorKind::Fatal, "rejected the request", "Try another reasoning level or model.".into()),
        };
        self.error(kind, &format!("{what} (HTTP {code}){said}. {advice}"))
    }

    /// A fault that the library found in a request or in a stream.
    pub fn undecodable(&self, error: &ProviderError) -> ModelError {
        match (error, error.provider_response_body()) {
            (_, Some(body)) => self.failed_in_stream(body),
            (ProviderError::Truncated, _) => self.error(TRANSIENT, "ended its reply before it was whole. Try again."),
            (ProviderError::Request(_) | ProviderError::UnsupportedOption(_), _) => {
                self.fatal(format!("cannot take this request{}. Pick another model.", self.quote(&error.to_string())))
            }
            _ => self.fatal(format!("sent a reply that cannot be read{}. Try again.", self.quote(&error.to_string()))),
        }
    }

    /// An error inside a stream that began with a 200.
    pub fn failed_in_stream(&self, body: &str) -> ModelError {
        let said = self.quote(body);
        // The Responses format repeats the system prompt beside its error, and that may hold any words.
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let error = json.pointer("/response/error").map_or_else(|| body.to_owned(), Value::to_string);
        if mentions(&error, CONTEXT_TOO_LONG) || mentions(&error, ABOVE_THE_RATE) {
            return self.too_long(&said);
        }
        if mentions(&said, ABOUT_IMAGES) {
            return self.image_refused(&said);
        }
        let kind = if mentions(&error, BUSY) { TRANSIENT } else { ErrorKind::Fatal };
        self.error(kind, &format!("failed in mid-reply{said}. Try again, or pick another model."))
    }

    fn too_long(&self, said: &str) -> ModelError {
        self.error(ErrorKind::ContextTooLong, &format!("says that the conversation is too long for the model{said}."))
    }

    fn image_refused(&self, said: &str) -> ModelError {
        let advice = "Retry to go on without it. If this model takes no images, give it images = false in the config.";
        self.error(ErrorKind::ImageRefused, &format!("refused an image{said}. {advice}"))
    }

    fn key_advice(&self) -> String {
        match (&self.key, &self.key_variable) {
            (Some(_), Some(variable)) => format!("Check the API key in {variable}."),
            (None, Some(variable)) => format!("No API key was sent: set {variable}, and start Ambit again."),
            (Some(_), None) => "Check the API key, and enter it again in Settings.".to_owned(),
            (None, None) => "No API key was sent: enter one in Settings, or set api_key_env in the config.".to_owned(),
        }
    }

    fn scrubbed(&self, text: &str) -> String {
        // A placeholder such as "x" or "ollama" is no secret, and hiding it would garble ordinary words.
        let key = self.key.as_ref().map(|key| key.expose()).filter(|key| key.len() >= 8);
        key.map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }

    /// `: ` and the endpoint's own message, or nothing if it gave none. It is scrubbed before it is cut, so that no
    /// half of a key is left.
    fn quote(&self, body: &str) -> String {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // OpenRouter's own message says only that the provider behind it failed.
        if let Some(passed_on) = json["error"]["metadata"]["raw"].as_str().filter(|raw| !raw.is_empty()) {
            return self.quote(passed_on);
        }
        let places = ["/error/message", "/0/error/message", "/response/error/message", "/message", "/error", "/detail"];
        let message = places.into_iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(body).trim();
        if message.is_empty() || message.starts_with('<') {
            return String::new();
        }
        format!(": {}", self.scrubbed(message.trim_end_matches('.')).chars().take(QUOTED_CHARS).collect::<String>())
    }
}

fn mentions(body: &str, phrases: &[&str]) -> bool {
    let body = body.to_lowercase();
    phrases.iter().any(|phrase| body.contains(phrase))
}

/// `Retry-After` holds seconds or a date. OpenAI adds a finer header, and Gemini names the time in its body.
fn retry_after(headers: &HeaderMap, body: &str) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |date: &str| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(Duration::try_from(date.duration_since(jiff::Timestamp::now())).unwrap_or_default())
    };
    let in_body = || {
        let json: Value = serde_json::from_str(body).ok()?;
        let details = json.pointer("/error/details")?.as_array()?;
        seconds(details.iter().find_map(|detail| detail["retryDelay"].as_str())?.strip_suffix('s')?)
    };
    (header("retry-after-ms").and_then(seconds).map(|time| time / 1000))
        .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
        .or_else(in_body)
}

#[cfg(test)]
mod tests {
    use ambit_shared::api::ProviderApi;
    use serde_json::json;

    use super::*;
    use crate::config::ProviderConfig;

    const KEY: &str = "sk-0123456789abcdef";

    fn refused(status: u16, retry_after: Option<&str>, body: &str) -> ModelError {
        let config = ProviderConfig::new(ProviderApi::OpenaiCompletions, "https://models.test");
        let mut endpoint = Endpoint::new("acme", &config).unwrap();
        endpoint.key = KEY.to_owned().try_into().ok();
        let headers = retry_after.map(|text| (reqwest::header::RETRY_AFTER, text.parse().unwrap()));
        endpoint.refused(StatusCode::from_u16(status).unwrap(), &headers.into_iter().collect(), body)
    }

    #[test]
    fn each_providers_words_for_a_full_context_are_known() {
        for message in [
            "This model's maximum context length is 128000 tokens. However, your messages resulted in 130000 tokens.",
            "Your input exceeds the context window of this model.",
            "prompt is too long: 213462 tokens > 200000 maximum",
            "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
            "the request exceeds the available context size, try increasing it",
            "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
            "Please reduce the length of the messages or completion.",
            "Input is too long for requested model.",
            "Range of input length should be [1, 129024]",
            "prompt token count of 131000 exceeds the limit of 128000",
        ] {
            let body = json!({"error": {"message": message}}).to_string();
            assert_eq!(refused(400, None, &body).kind, ErrorKind::ContextTooLong, "{message}");
        }
    }

    /// M7
    #[test]
    fn only_what_waiting_can_mend_is_retried() {
        let after = |seconds| ErrorKind::Transient { retry_after: Some(Duration::from_secs(seconds)) };
        for (status, header, body, kind) in [
            (429, Some("7"), "", after(7)),
            (429, Some("Sun, 06 Nov 1994 08:49:37 GMT"), "", after(0)),
            (429, Some("-1"), "", TRANSIENT),
            (429, None, r#"{"error":{"details":[{},{"retryDelay":"31s"}]}}"#, after(31)),
            (429, None, r#"{"error":{"code":"insufficient_quota"}}"#, ErrorKind::Fatal),
            (529, None, "", TRANSIENT),
            (502, None, "<html>Bad gateway</html>", TRANSIENT),
            (401, None, "", ErrorKind::Fatal),
            (404, None, "", ErrorKind::Fatal),
            (429, None, r#"{"quotaId":"GenerateRequestsPerDayPerProjectPerModel-FreeTier"}"#, ErrorKind::Fatal),
            (429, None, "Too many tokens, please wait before trying again.", TRANSIENT),
            (429, None, "The input or output tokens must be reduced to run.", ErrorKind::ContextTooLong),
            (413, None, "", ErrorKind::TooLarge),
            (400, None, "Request payload size exceeds the limit: 20971520 bytes.", ErrorKind::TooLarge),
            (400, None, "qwen3 is not a multimodal model", ErrorKind::ImageRefused),
            (404, None, "No endpoints found that support image input", ErrorKind::ImageRefused),
            (500, None, "image input is not supported", ErrorKind::ImageRefused),
            (500, None, "<html><style>background-image: none</style></html>", TRANSIENT),
            (500, None, "tools param requires --jinja flag", ErrorKind::Fatal),
        ] {
            assert_eq!(refused(status, header, body).kind, kind, "{status} {header:?} {body}");
        }
    }

    #[test]
    fn the_error_that_openrouter_passes_on_is_the_one_quoted() {
        let raw = json!({"error": {"message": "tools.0: bad schema"}}).to_string();
        let body = json!({"error": {"message": "Provider returned error", "metadata": {"raw": raw}}});
        assert!(refused(400, None, &body.to_string()).message.contains("(HTTP 400): tools.0: bad schema."));
    }

    #[test]
    fn no_part_of_a_key_is_quoted_back() {
        for padding in [0, QUOTED_CHARS - 10] {
            let message = refused(401, None, &format!("{}{KEY}", "x".repeat(padding))).message;
            assert!(message.contains("[key]") && !message.contains("sk-0"), "{message}");
        }
    }
}
