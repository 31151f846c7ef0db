//! The agent's whole view of its session.

use std::sync::Arc;

use ambit_shared::api::{Reasoning, Retry, RunningCall};
use ambit_shared::event::{AssistantMessage, Entry, ImageRef, ToolResult, Usage};
use tokio_util::sync::CancellationToken;

use crate::host::Supervisor;
use crate::llm::{InlineImage, Model, ModelError, Piece};
use crate::problem::Problem;
use crate::tools::{Image, Tool};

/// Why a run ends before the model has answered. A tool's failure is never one of these.
#[derive(Debug)]
pub enum Abort {
    Stopped,
    /// In words for the user.
    Failed(String),
}

impl From<Problem> for Abort {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem.message)
    }
}

impl From<ModelError> for Abort {
    fn from(error: ModelError) -> Self {
        Self::Failed(error.message)
    }
}

pub trait Turn: Sync {
    fn session_id(&self) -> &str;
    fn folder(&self) -> &str;
    fn stop(&self) -> &CancellationToken;
    /// The tools that may be used at this moment: granted, switched on, and named by the prompt.
    fn tools(&self) -> Vec<Arc<dyn Tool>>;
    fn model(&self) -> impl Future<Output = Result<Arc<Model>, Abort>> + Send;
    fn reasoning(&self) -> Reasoning;
    /// The folder's `AGENTS.md`, if it has one that may be read.
    fn instructions(&self) -> impl Future<Output = Option<String>> + Send;

    /// The entries that the agent has not had yet, each with its provider's replay data.
    fn unread(&self) -> impl Future<Output = Result<Vec<(Entry, Option<String>)>, Problem>> + Send;
    fn image(&self, image: &ImageRef) -> impl Future<Output = Result<Option<InlineImage>, Problem>> + Send;
    /// Moves the messages that steer this run into the log, and says whether there were any.
    fn take_steering(&self) -> impl Future<Output = Result<bool, Problem>> + Send;

    fn stream(&self, piece: Piece<'_>);
    /// Whether any of the reply's own text has been shown.
    fn has_spoken(&self) -> bool;
    /// Voids the reasoning shown so far and shows the wait; with `None`, ends the wait.
    fn retrying(&self, retry: Option<Retry>) -> impl Future<Output = Result<(), Problem>> + Send;
    /// Stores the reply, filling in the text and reasoning that were streamed.
    fn record_reply(
        &self,
        reply: AssistantMessage,
        replay: Option<String>,
    ) -> impl Future<Output = Result<(), Problem>> + Send;
    /// Adds to the session's total what a request used that is not recorded as a reply.
    fn count(&self, usage: Option<Usage>) -> impl Future<Output = Result<(), Problem>> + Send;

    fn begin_call(&self, call: RunningCall) -> Arc<dyn Supervisor>;
    /// Stores a result, adding what the call told its supervisor.
    fn record_result(&self, result: ToolResult, images: Vec<Image>)
    -> impl Future<Output = Result<(), Problem>> + Send;

    fn set_compacting(&self, compacting: bool);
    fn record_summary(&self, summary: String, through: u32) -> impl Future<Output = Result<(), Problem>> + Send;
}
