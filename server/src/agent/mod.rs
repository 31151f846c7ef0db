//! The agent loop. It knows a model and the [`Turn`] that it runs in, and nothing of the registry, the store or HTTP.

mod calls;
mod compaction;
mod history;
mod loop_guard;
mod prompt;
mod request;
mod turn;

use ambit_shared::event::AssistantMessage;

pub use calls::{not_allowed, subject_of};
use compaction::Need;
use history::History;
use loop_guard::LoopGuard;
use prompt::SystemPrompt;
pub use turn::{Abort, Turn};

use crate::llm::{ErrorKind, Message, Model, ModelError, Reply, Request, ToolDefinition};
use crate::problem::Problem;

/// How often one request is compacted and sent again after the provider has called it too long.
const COMPACTIONS_PER_STEP: u32 = 2;
const CUT_OFF: &str = "The reply reached the model's output limit. Continue to get the rest.";
const SILENT: &str = "The model sent an empty reply. Try again, or pick another model.";

/// Asks the model and runs its calls until it has answered.
pub async fn run(turn: &impl Turn) -> Result<(), Abort> {
    let (mut history, mut system, mut guard) = (History::default(), SystemPrompt::default(), LoopGuard::default());
    loop {
        let model = request::unless_stopped(turn, turn.model()).await??;
        let Reply { calls, broken_calls, replay, usage, cut_off } =
            ask(turn, &model, &mut history, &mut system).await?;
        let answered = calls.is_empty() && broken_calls.is_empty();
        // After its calls a model may have nothing to add, but the user's own message needs an answer.
        let silent = !turn.has_spoken() && matches!(history.messages().last(), Some(Message::User { .. }));
        if answered && (cut_off || silent) {
            turn.count(usage).await?;
            return Err(Abort::Failed(if cut_off { CUT_OFF } else { SILENT }.to_owned()));
        }
        let recorded = calls.iter().cloned().chain(broken_calls.iter().cloned()).collect();
        turn.record_reply(
            AssistantMessage { calls: recorded, model: model.id().to_owned(), usage, ..<_>::default() },
            replay,
        )
        .await?;
        let attempts = calls::run_all(turn, &calls, &broken_calls).await?;
        if !answered {
            guard.check(&attempts)?;
        }
        if !turn.take_steering().await? && answered {
            return Ok(());
        }
    }
}

/// Summarises the conversation because the user asked for that.
pub async fn compact(turn: &impl Turn) -> Result<(), Abort> {
    let model = request::unless_stopped(turn, turn.model()).await??;
    let mut history = History::default();
    history.catch_up(turn).await?;
    if compaction::compact(turn, &model, &mut history, Need::Now).await? {
        Ok(())
    } else {
        Err(Abort::Failed("There is nothing to compact yet.".into()))
    }
}

/// One reply. The conversation is compacted first if it is nearly too long, and again if it proves to be.
async fn ask(
    turn: &impl Turn,
    model: &Model,
    history: &mut History,
    system: &mut SystemPrompt,
) -> Result<Reply, Abort> {
    history.catch_up(turn).await?;
    if compaction::is_due(history, model) {
        compaction::compact(turn, model, history, Need::Soon).await?;
    }
    let mut compactions = 0;
    loop {
        history.prompt_for_reply();
        let error = match request::with_retries(turn, &mut Ask { turn, model, history, system }).await? {
            Ok(reply) => return Ok(reply),
            Err(error) => error,
        };
        let blames_images = matches!(error.kind, ErrorKind::ImageRefused | ErrorKind::TooLarge);
        if blames_images && history.leave_out_images() {
            set_aside_reply(turn, model, history).await?;
            continue;
        }
        if !error.kind.needs_less() {
            return Err(error.into());
        }
        set_aside_reply(turn, model, history).await?;
        compactions += 1;
        if compactions > COMPACTIONS_PER_STEP || !compaction::compact(turn, model, history, Need::Now).await? {
            return Err(compaction::still_too_long(&error));
        }
    }
}

/// A local server can run out of context in mid-reply. What the user has read is kept, as a reply of its own.
async fn set_aside_reply(turn: &impl Turn, model: &Model, history: &mut History) -> Result<(), Problem> {
    if !turn.has_spoken() {
        return turn.retrying(None).await;
    }
    turn.record_reply(AssistantMessage { model: model.id().to_owned(), ..<_>::default() }, None).await?;
    history.catch_up(turn).await
}

struct Ask<'a, T> {
    turn: &'a T,
    model: &'a Model,
    history: &'a History,
    system: &'a mut SystemPrompt,
}

impl<T: Turn> request::Attempt for Ask<'_, T> {
    type Answer = Reply;

    /// The tools are read for each attempt, since a switch can move during the wait between two.
    async fn send(&mut self) -> Result<Reply, ModelError> {
        let Self { turn, model, history, .. } = *self;
        let tools = turn.tools();
        let specs: Vec<_> = tools.iter().map(|tool| tool.spec()).collect();
        let definitions: Vec<_> = specs
            .iter()
            .map(|spec| ToolDefinition {
                name: &spec.name,
                description: &spec.description,
                parameters: &spec.parameters,
            })
            .collect();
        let system = self.system.text(turn, &specs).await;
        let request = Request {
            system: &system,
            messages: history.messages(),
            tools: &definitions,
            reasoning: turn.reasoning(),
            cache_key: turn.session_id(),
        };
        model.stream(request, &mut |piece| turn.stream(piece)).await
    }
}
