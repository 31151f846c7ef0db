//! A plugin's result, in our own terms.

use ambit_shared::limits::{IMAGE_BYTES, IMAGES_PER_MESSAGE};
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

use crate::host::image_type;

#[derive(Debug, Default)]
pub struct Answer {
    pub text: String,
    /// Each a media type and its bytes.
    pub images: Vec<(String, Vec<u8>)>,
    /// The tool itself reports that it failed.
    pub is_error: bool,
}

impl Answer {
    pub(super) fn new(result: CallToolResult) -> Self {
        let mut answer = Self { is_error: result.is_error.unwrap_or(false), ..Self::default() };
        // A plugin is asked to repeat its structured result as text, but need not.
        let has_text = result.content.iter().any(|block| matches!(block, ContentBlock::Text(_)));
        let mut parts: Vec<_> = result.content.into_iter().map(|block| answer.take(block)).collect();
        parts.extend(result.structured_content.filter(|_| !has_text).map(|value| value.to_string()));
        answer.text = if parts.is_empty() { "[The plugin returned nothing.]".to_owned() } else { parts.join("\n") };
        answer
    }

    /// Keeps the block's image, if it is one, and returns its text.
    fn take(&mut self, block: ContentBlock) -> String {
        match block {
            ContentBlock::Text(text) => text.text,
            ContentBlock::Image(image) => {
                let fits = |bytes: &Vec<u8>| bytes.len() <= IMAGE_BYTES && self.images.len() < IMAGES_PER_MESSAGE;
                let bytes = BASE64_STANDARD.decode(image.data).ok().filter(fits);
                match bytes.and_then(|bytes| Some((image_type(&bytes)?.to_owned(), bytes))) {
                    Some(image) => {
                        self.images.push(image);
                        "[An image.]".to_owned()
                    }
                    None => format!("[An image ({}) was left out for its type, size or number.]", image.mime_type),
                }
            }
            ContentBlock::ResourceLink(link) => format!("[Resource {}: {}]", link.name, link.uri),
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { uri, text, .. } => format!("[Resource {uri}]\n{text}"),
                _ => "[A binary resource was left out.]".to_owned(),
            },
            _ => "[Content that is neither text nor an image was left out.]".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// One image that a provider rejects would fail every later request of the session.
    #[test]
    fn an_images_type_is_taken_from_its_bytes() {
        let png =
            |bytes: &[u8]| json!({ "type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(bytes) });
        let result = json!({ "content": [png(b"\xff\xd8\xff"), png(b"")] });
        let answer = Answer::new(serde_json::from_value(result).unwrap());
        assert_eq!(answer.images, [("image/jpeg".to_owned(), b"\xff\xd8\xff".to_vec())]);
        assert!(answer.text.contains("left out"));
    }
}
