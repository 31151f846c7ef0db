//! `editFile`.

mod replace;

use std::sync::{Arc, LazyLock};

use ambit_shared::tool::EDIT_FILE;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Output, Tool, ToolSpec};
use crate::host::{Supervisor, Writer, blocking};
use crate::policy::Failure;

static SPEC: LazyLock<ToolSpec> = LazyLock::new(|| ToolSpec::of::<Input>(EDIT_FILE));

/// Replace exact text in an existing file; everything else stays as it is, line endings included. This is the best way
/// to change a file. For several changes, make several calls in one reply, with texts that do not overlap.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    /// Relative to the project folder.
    path: String,
    /// The text to replace, copied exactly, with its indentation. It must occur once: add nearby lines until it does.
    old_text: String,
    /// What takes its place. Empty deletes it.
    new_text: String,
    /// Replace every occurrence, as for a rename.
    replace_all: Option<bool>,
}

pub struct EditFile(Writer);

impl EditFile {
    pub fn new(writer: Writer) -> Self {
        Self(writer)
    }
}

impl Tool for EditFile {
    fn spec(&self) -> &ToolSpec {
        &SPEC
    }

    fn run(&self, arguments: Value, session: Arc<dyn Supervisor>) -> BoxFuture<'_, Result<Output, Failure>> {
        let writer = self.0.clone();
        Box::pin(blocking(move || {
            let Input { path, old_text, new_text, replace_all } = SPEC.parse(arguments)?;
            let mut done = String::new();
            writer.edit(&path, &*session, |before| {
                let edited = replace::replace(before, &old_text, &new_text, replace_all.unwrap_or(false))
                    .map_err(|why| Failure::Failed(format!("{path} is unchanged: {why}")))?;
                done = match edited.count {
                    1 => format!("Edited {path} at line {}.", edited.first_line),
                    count => format!("Edited {path} in {count} places, the first at line {}.", edited.first_line),
                };
                Ok(edited.bytes)
            })?;
            Ok(done.into())
        }))
    }
}
