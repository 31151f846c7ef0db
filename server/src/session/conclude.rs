//! Storing the end of a turn, whether it finished, failed, was stopped, or was cut off with its process.

use ambit_shared::event::{AssistantMessage, Event, Halt, HaltCause, Outcome, ToolCall, ToolResult};
use tokio_util::sync::CancellationToken;

use super::Session;
use super::edit::Edit;
use super::live::Live;
use super::run::Task;
use crate::agent::{Abort, subject_of};
use crate::problem::Problem;
use crate::store::{Draft, Span};

const INTERRUPTED: &str = "Interrupted: Ambit ended in the middle of this turn.";
const CALL_INTERRUPTED: &str = "The call was interrupted. It may have run in part, so check before you repeat it.";

impl Live {
    pub fn end_run(&mut self) {
        (self.run, self.retry, self.compacting, self.fault) = (None, None, false, None);
    }
}

impl Session {
    /// Gives true if a queued message has begun the next turn.
    pub(super) async fn conclude(
        &self,
        task: Task,
        outcome: Result<(), Abort>,
        stop: &CancellationToken,
    ) -> Result<bool, Problem> {
        let halt = outcome.err().map(|abort| match abort {
            Abort::Failed(message) => Halt { cause: HaltCause::Failed, message },
            Abort::Stopped if self.services.shutdown.is_cancelled() => interrupted(INTERRUPTED),
            Abort::Stopped => Halt { cause: HaltCause::Stopped, message: "Stopped.".to_owned() },
        });
        tracing::debug!(session = self.id, halt = ?halt.as_ref().map(|halt| halt.cause), "a turn ends");
        let mut edit = self.edit().await?;
        // A message that waits behind a compaction does not depend on it.
        let goes_on = (halt.is_none() || task == Task::Compact) && !stop.is_cancelled() && !edit.queue().is_empty();
        match (task, halt) {
            (Task::Answer, halt) => self.end_turn(&mut edit, halt).await?,
            (Task::Compact, Some(halt)) => {
                edit.append(Event::Notice { text: format!("Not compacted. {}", halt.message) })
            }
            (Task::Compact, None) => {}
        }
        if goes_on {
            let next = edit.queue_mut().remove(0);
            edit.begin_turn(next.message);
            edit.commit().await?;
        } else {
            edit.commit_then(Live::end_run).await?;
        }
        Ok(goes_on)
    }

    /// Ends a turn that is stored as running and is not.
    pub(super) async fn recover(&self) -> Result<(), Problem> {
        let mut edit = self.edit().await?;
        if !edit.record().running || edit.is_running() {
            return Ok(());
        }
        let unsaved = self.live.lock().fault.is_some();
        let halt = interrupted(if unsaved { "Interrupted: the turn could not be saved." } else { INTERRUPTED });
        self.end_turn(&mut edit, Some(halt)).await?;
        edit.commit_then(Live::end_run).await
    }

    async fn end_turn(&self, edit: &mut Edit<'_>, halt: Option<Halt>) -> Result<(), Problem> {
        let cause = halt.as_ref().map(|halt| halt.cause);
        if let Some(halt) = halt {
            self.answer_open_calls(edit).await?;
            let shown = self.live.lock().stream.reply.clone();
            let in_memory = !shown.text.is_empty() || !shown.reasoning.is_empty();
            let Draft { text, reasoning } = if in_memory { shown } else { self.store().draft(self.key).await? };
            let model = edit.record().progress.model.clone();
            edit.append(Event::Assistant(AssistantMessage {
                text,
                reasoning,
                model,
                halt: Some(halt),
                ..<_>::default()
            }));
        }
        let turn = edit.record().progress.turn;
        let files = self.changes_of(turn).await?;
        if !files.is_empty() {
            edit.append(Event::Changes { turn, files });
        }
        if cause == Some(HaltCause::Interrupted) {
            // Nothing runs by itself after a restart, so what was waiting goes where it is seen, and Continue answers it.
            let waiting = std::mem::take(edit.queue_mut());
            edit.join_run(waiting);
        }
        let record = edit.record();
        record.running = false;
        record.progress.halted = cause.is_some();
        record.unread |= cause != Some(HaltCause::Stopped);
        Ok(())
    }

    async fn answer_open_calls(&self, edit: &mut Edit<'_>) -> Result<(), Problem> {
        let progress = &edit.record().progress;
        let mut open: Vec<ToolCall> = Vec::new();
        for entry in self.entries(Span { after: progress.turn.saturating_sub(1), through: progress.last_seq }).await? {
            match entry.event {
                Event::Assistant(reply) => open = reply.calls,
                Event::Tool(result) => open.retain(|call| call.id != result.call_id),
                _ => {}
            }
        }
        for call in open {
            edit.append(Event::Tool(ToolResult {
                subject: subject_of(&call),
                call_id: call.id,
                name: call.name,
                outcome: Outcome::Cancelled,
                rule: "interrupted before its result was stored".to_owned(),
                text: CALL_INTERRUPTED.to_owned(),
                ..ToolResult::default()
            }));
        }
        Ok(())
    }
}

fn interrupted(message: &str) -> Halt {
    Halt { cause: HaltCause::Interrupted, message: message.to_owned() }
}
