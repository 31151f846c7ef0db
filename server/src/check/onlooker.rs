//! The session of a user who approves nothing.

use ambit_shared::event::{Effect, Scope};
use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use crate::host::{Digest, Journal, Supervisor};
use crate::policy::Failure;

/// It lasts for one call on scratch files, so it has nothing to remember, to undo or to show.
pub struct Onlooker {
    active: Vec<String>,
    cancel: CancellationToken,
}

impl Onlooker {
    pub fn new(active: Vec<String>) -> Self {
        Self { active, cancel: CancellationToken::new() }
    }
}

impl Journal for Onlooker {
    fn seen(&self, _: &str) -> Result<Option<Digest>, Failure> {
        Ok(None)
    }

    fn note_read(&self, _: &str, _: Digest) -> Result<(), Failure> {
        Ok(())
    }

    fn keep(&self, _: &str, _: Option<&[u8]>) -> Result<(), Failure> {
        Ok(())
    }

    fn note_written(&self, _: &str, _: &[u8]) -> Result<(), Failure> {
        Ok(())
    }
}

impl Supervisor for Onlooker {
    fn may_use(&self, tool: &str) -> bool {
        self.active.iter().any(|name| name == tool)
    }

    fn approve<'a>(&'a self, scope: Scope, _: &'a str) -> BoxFuture<'a, Result<(), Failure>> {
        Box::pin(async move { Err(Failure::refused("denied", format!("The user denied {}.", scope.describe()))) })
    }

    fn allowed_by(&self, _: &str) {}

    fn record(&self, _: Effect) {}

    fn progress(&self, _: &str) {}

    fn cancel(&self) -> &CancellationToken {
        &self.cancel
    }

    fn model_takes_images(&self) -> bool {
        false
    }
}
