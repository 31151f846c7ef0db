//! Something that answers: a provider's model, or the preset tester.

use std::sync::Arc;

use ambit_shared::api::TESTER_MODEL;

use super::provider::Provider;
use super::remote::Remote;
use super::{ModelError, Piece, Reply, Request, tester};
use crate::config::ModelConfig;

pub struct Model {
    /// `None` is the preset tester.
    remote: Option<Remote>,
}

impl Model {
    pub(super) fn tester() -> Arc<Self> {
        Arc::new(Self { remote: None })
    }

    pub(super) fn at(provider: &Arc<Provider>, config: ModelConfig) -> Arc<Self> {
        Arc::new(Self { remote: Some(Remote::new(provider.clone(), config)) })
    }

    /// `provider/model`.
    pub fn id(&self) -> &str {
        self.remote.as_ref().map_or(TESTER_MODEL, |remote| &remote.id)
    }

    pub fn context_window(&self) -> Option<u64> {
        self.remote.as_ref()?.context_window()
    }

    /// Images may be sent to any model: one that does not take them gets a note in their place.
    pub fn takes_images(&self) -> bool {
        self.remote.as_ref().is_some_and(Remote::takes_images)
    }

    /// One attempt. Dropping the future cancels the request.
    pub async fn stream(
        &self,
        request: Request<'_>,
        sink: &mut (dyn FnMut(Piece<'_>) + Send),
    ) -> Result<Reply, ModelError> {
        match &self.remote {
            Some(remote) => remote.stream(request, sink).await,
            None => Ok(tester::answer(request.messages, sink)),
        }
    }
}
