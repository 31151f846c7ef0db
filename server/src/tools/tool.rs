//! What every tool is.

use std::sync::Arc;

use futures::future::BoxFuture;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::host::Supervisor;
use crate::policy::Failure;

pub trait Tool: Send + Sync {
    fn spec(&self) -> &ToolSpec;
    fn run(&self, arguments: Value, session: Arc<dyn Supervisor>) -> BoxFuture<'_, Result<Output, Failure>>;
}

/// What the model is told of a tool, and how a call to it is shown.
#[derive(Debug, Clone)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema of an object.
    pub parameters: Value,
}

impl ToolSpec {
    /// Describes a built-in tool by its input type: the type's doc comment describes the tool, and its fields'
    /// the parameters.
    pub fn of<Input: JsonSchema>(name: &str) -> Self {
        let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(plain));
        settings.inline_subschemas = true;
        settings.meta_schema = None;
        let mut schema = settings.into_generator().into_root_schema_for::<Input>();
        schema.remove("title");
        let description = schema.remove("description").and_then(|text| text.as_str().map(str::to_owned));
        Self { name: name.to_owned(), description: description.unwrap_or_default(), parameters: schema.to_value() }
    }

    /// Reads a call's arguments, with an error that the model can act on.
    pub fn parse<Input: DeserializeOwned>(&self, arguments: Value) -> Result<Input, Failure> {
        serde_json::from_value(arguments).map_err(|error| {
            Failure::Failed(format!("Wrong arguments for {}: {error}. Fix them and call again.", self.name))
        })
    }
}

/// Keeps to the subset of JSON Schema that every provider takes: an optional field is simply not required.
fn plain(schema: &mut schemars::Schema) {
    schema.remove("format");
    schema.remove("default");
    if let Some(Value::Array(types)) = schema.get("type") {
        let only = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
        schema.insert("type".to_owned(), only);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
}

#[derive(Debug, Default)]
pub struct Output {
    /// For the model. The agent cuts it at [`Output::MAX_BYTES`]; a tool that can say how to go on cuts it sooner.
    pub text: String,
    pub images: Vec<Image>,
}

impl Output {
    pub const MAX_BYTES: usize = 64 << 10;
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, images: Vec::new() }
    }
}

#[derive(Debug, Clone)]
pub struct Image {
    pub media_type: String,
    pub bytes: Vec<u8>,
}
