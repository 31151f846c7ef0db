//! A plugin's tool.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::Value;

use super::{Image, Output, Tool, ToolSpec};
use crate::host::Supervisor;
use crate::mcp::{Offer, Plugins};
use crate::policy::Failure;

pub struct PluginTool {
    plugins: Plugins,
    offer: Offer,
    spec: ToolSpec,
}

impl PluginTool {
    /// The model is told of the tool as `offer` recorded it, whatever the plugin says of it now.
    pub fn new(plugins: Plugins, offer: Offer) -> Self {
        let Offer { name, description, parameters, .. } = offer.clone();
        Self { plugins, offer, spec: ToolSpec { name, description, parameters } }
    }
}

impl Tool for PluginTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn run(&self, arguments: Value, session: Arc<dyn Supervisor>) -> BoxFuture<'_, Result<Output, Failure>> {
        Box::pin(async move {
            let call = self.plugins.call(&self.offer, self.spec.parse(arguments)?, || session.may_use(&self.spec.name));
            let answer = session.cancel().run_until_cancelled(call).await;
            let answer = answer.unwrap_or_else(|| Err("Stopped. The plugin may still have acted.".to_owned()));
            let mut answer = answer.map_err(Failure::Failed)?;
            if answer.is_error {
                return Err(Failure::Failed(answer.text));
            }
            if !answer.images.is_empty() && !session.model_takes_images() {
                answer.images.clear();
                answer.text.push_str("\n[This model takes no images, so they were left out.]");
            }
            let images = answer.images.into_iter().map(|(media_type, bytes)| Image { media_type, bytes }).collect();
            Ok(Output { text: answer.text, images })
        })
    }
}
