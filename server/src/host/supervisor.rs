//! What a handle may ask of the session on whose behalf it acts.

use ambit_shared::event::{Effect, Scope};
use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use crate::policy::Failure;

pub type Digest = blake3::Hash;

/// The session's memory of files. Paths are relative to its folder, with links resolved.
/// These methods block, so call them off the async threads.
pub trait Journal: Send + Sync {
    /// The content that the session last read or wrote at `path`.
    fn seen(&self, path: &str) -> Result<Option<Digest>, Failure>;
    fn note_read(&self, path: &str, content: Digest) -> Result<(), Failure>;
    /// Stores the bytes that a write is about to replace; `None` for a new file. On an error, do not write.
    fn keep(&self, path: &str, before: Option<&[u8]>) -> Result<(), Failure>;
    /// Follows `keep` once the write is on disk. The content then counts as seen.
    fn note_written(&self, path: &str, after: &[u8]) -> Result<(), Failure>;
}

/// The session, as one running tool call sees it.
pub trait Supervisor: Journal {
    /// Whether `tool` is one of the run's tools at this moment.
    fn may_use(&self, tool: &str) -> bool;
    /// Asks the user about `subject`, unless a standing approval covers `scope`. Fails on a denial, on Stop,
    /// and when the calling tool has been switched off in the meantime.
    fn approve<'a>(&'a self, scope: Scope, subject: &'a str) -> BoxFuture<'a, Result<(), Failure>>;
    /// Names the rule that let the call through, when that is more than its tool being active.
    fn allowed_by(&self, rule: &str);
    /// Puts an effect on the receipt, however the call ends.
    fn record(&self, effect: Effect);
    /// Shows live output. The session batches and caps it.
    fn progress(&self, text: &str);
    /// Fires on Stop and at shutdown. The call is still awaited: it must clean up and return promptly.
    fn cancel(&self) -> &CancellationToken;
    fn model_takes_images(&self) -> bool;
}
