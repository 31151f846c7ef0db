//! `writeFile`.

use std::sync::{Arc, LazyLock};

use ambit_shared::tool::WRITE_FILE;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Output, Tool, ToolSpec};
use crate::host::text::{Encoding, without_mark};
use crate::host::{Supervisor, Writer, blocking};
use crate::policy::Failure;

static SPEC: LazyLock<ToolSpec> = LazyLock::new(|| ToolSpec::of::<Input>(WRITE_FILE));

/// Create a text file, or replace all of one. Missing folders are made. Use it for new files and full rewrites only,
/// and read an existing file first. It is refused if the file has changed since you last read it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    /// Relative to the project folder.
    path: String,
    /// The file's whole text.
    content: String,
}

pub struct WriteFile(Writer);

impl WriteFile {
    pub fn new(writer: Writer) -> Self {
        Self(writer)
    }
}

impl Tool for WriteFile {
    fn spec(&self) -> &ToolSpec {
        &SPEC
    }

    fn run(&self, arguments: Value, session: Arc<dyn Supervisor>) -> BoxFuture<'_, Result<Output, Failure>> {
        let writer = self.0.clone();
        Box::pin(blocking(move || {
            let Input { path, content } = SPEC.parse(arguments)?;
            let created = writer.write(&path, &*session, |old| encode_like(old.unwrap_or_default(), &content))?;
            let verb = if created { "Created" } else { "Wrote" };
            Ok(format!("{verb} {path} ({} bytes).", content.len()).into())
        }))
    }
}

/// A model never sees a file's byte order mark or encoding, so a rewrite keeps them for it.
fn encode_like(old: &[u8], content: &str) -> Vec<u8> {
    match Encoding::of(old).filter(|encoding| encoding.mark > 0) {
        Some(encoding) => [&old[..encoding.mark], &encoding.encode(without_mark(content))].concat(),
        None => content.into(),
    }
}
