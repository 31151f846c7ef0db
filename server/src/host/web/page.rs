//! An answer's body, as text of a bounded size.

use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Response, StatusCode};
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use super::markdown;
use crate::host::blocking;
use crate::host::text::SNIFF_BYTES;
use crate::policy::Failure;

/// Counted after decompression.
const BODY_BYTES: usize = 5 << 20;
const CONVERSION_TIME: Duration = Duration::from_secs(15);

pub struct Page {
    /// Where the redirects ended.
    pub url: Url,
    pub status: StatusCode,
    /// Markdown, if the body was HTML.
    pub text: String,
    /// Why the end of the body is missing.
    pub cut: Option<String>,
}

impl Page {
    pub(super) async fn read(mut response: Response, deadline: Instant) -> Result<Self, Failure> {
        let (url, status) = (response.url().clone(), response.status());
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let content_type = content_type.unwrap_or("of no stated type").to_ascii_lowercase();
        let mut body = Vec::new();
        let cut = loop {
            match timeout_at(deadline, response.chunk()).await {
                Ok(Ok(None)) => break None,
                Ok(Ok(Some(chunk))) => body.extend_from_slice(&chunk),
                Ok(Err(_)) => break Some("the connection broke".to_owned()),
                Err(_) => break Some("it took too long".to_owned()),
            }
            if body.len() > BODY_BYTES {
                body.truncate(BODY_BYTES);
                break Some(format!("it is over {} MiB", BODY_BYTES >> 20));
            }
        };
        drop(response);
        let text = timeout(CONVERSION_TIME, blocking(move || to_text(&body, &content_type))).await;
        let text = text.map_err(|_| Failure::Failed(format!("The HTML of {url} takes too long to convert.")))??;
        Ok(Self { url, status, text, cut })
    }
}

fn to_text(body: &[u8], content_type: &str) -> Result<String, Failure> {
    let label = content_type.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    let charset = label.and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes()));
    let text = charset.unwrap_or(UTF_8).decode(body).0;
    if text.bytes().take(SNIFF_BYTES).any(|byte| byte == 0) {
        return Err(Failure::Failed(format!("The answer ({content_type}) is binary, and cannot be shown as text.")));
    }
    if content_type.starts_with("text/html") || content_type.starts_with("application/xhtml") {
        markdown::from_html(&text)
    } else {
        Ok(text.into_owned())
    }
}
