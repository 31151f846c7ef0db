//! The commands that start, feed and stop a run.

use std::sync::Arc;

use ambit_shared::api::{Accepted, Continue, Prompt, Queued};
use ambit_shared::event::{Event, UserMessage};
use ambit_shared::limits::QUEUED_MESSAGES;
use ambit_shared::tool::{self, EVERY_TOOL};

use super::edit::Edit;
use super::run::Task;
use super::{Session, Ticket, message, new_id};
use crate::problem::{Problem, ProblemKind};
use crate::store::Pending;
use crate::tools::unknown_tool;

impl Session {
    /// Returns once the message is on disk, in the log or in the queue.
    pub async fn prompt(self: &Arc<Self>, request: Prompt, ticket: Ticket) -> Result<Accepted, Problem> {
        let (mut message, images) = message::accept(request.message, request.images)?;
        message.tool_names = self.narrowed(request.tool_names)?;
        let mut edit = self.edit_for_run().await?;
        edit.commit.images = images;
        let accepted = Accepted { queued: edit.is_running() };
        edit.answer(ticket, &accepted);
        if accepted.queued {
            if edit.queue().len() >= QUEUED_MESSAGES {
                let message = format!(
                    "{QUEUED_MESSAGES} messages are waiting already. Take one back, or wait for the run to end."
                );
                return Err(Problem::new(ProblemKind::TooMany, message));
            }
            if request.steer {
                edit.narrow_run(&message);
            }
            edit.queue_mut().push(Pending { id: new_id(), steer: request.steer, message });
            edit.commit().await?;
        } else {
            edit.begin_turn(message);
            self.launch(edit, Task::Answer).await?;
        }
        self.store().sync().await?;
        Ok(accepted)
    }

    /// Asks the model again with no new message. Without `toolNames`, the last run's list still binds.
    pub async fn resume(self: &Arc<Self>, request: Continue, ticket: Ticket) -> Result<(), Problem> {
        let narrowed = self.narrowed(request.tool_names)?;
        let mut edit = self.edit_when_idle("continue").await?;
        edit.answer(ticket, &());
        let record = edit.record();
        if !record.progress.prompted {
            return Err(Problem::conflict("There is nothing to continue. Send a message first."));
        }
        record.running = true;
        record.progress.halted = false;
        record.progress.turn = record.progress.last_seq + 1;
        record.progress.run_tools = narrowed.or(record.progress.run_tools.take());
        edit.join_steering();
        self.launch(edit, Task::Answer).await
    }

    pub async fn compact(self: &Arc<Self>, ticket: Ticket) -> Result<(), Problem> {
        let mut edit = self.edit_when_idle("compact").await?;
        edit.answer(ticket, &());
        self.launch(edit, Task::Compact).await
    }

    /// Returns once the run has ended.
    pub async fn abort(&self, ticket: Ticket) -> Result<(), Problem> {
        self.stop_run().await;
        let mut edit = self.edit().await?;
        edit.answer(ticket, &());
        if edit.commit.answer.is_some() { edit.commit().await } else { Ok(()) }
    }

    pub async fn take_back(&self, id: &str) -> Result<Queued, Problem> {
        let mut edit = self.edit().await?;
        let place = edit.queue().iter().position(|pending| pending.id == id);
        let place = place
            .ok_or_else(|| Problem::not_found("That message is no longer waiting: it has been sent, or taken back."))?;
        let Pending { id, steer, message } = edit.queue_mut().remove(place);
        edit.commit().await?;
        Ok(Queued { id, text: message.text, images: message.images, steer })
    }

    /// A run that was told to stop takes no more messages, and one that could not store its end is settled first.
    async fn edit_for_run(&self) -> Result<Edit<'_>, Problem> {
        loop {
            if self.services.shutdown.is_cancelled() {
                return Err(Problem::new(
                    ProblemKind::Unavailable,
                    "Ambit is shutting down. Send that again once it is back.",
                ));
            }
            let mut edit = self.edit().await?;
            let stopping =
                self.live.lock().run.as_ref().filter(|run| run.stop.is_cancelled()).map(|run| run.ended.clone());
            if let Some(ended) = stopping {
                drop(edit);
                ended.cancelled().await;
            } else if edit.record().running && !edit.is_running() {
                drop(edit);
                self.recover().await?;
            } else {
                return Ok(edit);
            }
        }
    }

    pub(super) async fn edit_when_idle(&self, action: &str) -> Result<Edit<'_>, Problem> {
        let edit = self.edit_for_run().await?;
        if edit.is_running() {
            return Err(Problem::conflict(format!(
                "The session is running. Stop it, or wait for it to end, and then {action}."
            )));
        }
        Ok(edit)
    }

    /// The granted tools among `names`. Others are dropped, since a prompt only narrows; a misspelt one is an error.
    pub(super) fn narrowed(&self, names: Option<Vec<String>>) -> Result<Option<Vec<String>>, Problem> {
        let Some(names) = names else { return Ok(None) };
        let known = |name: &str| name == EVERY_TOOL || self.grant.holds(name) || self.services.registry.knows(name);
        match names.iter().find(|name| !known(name)) {
            Some(unknown) => Err(unknown_tool(unknown)),
            None => Ok(Some(self.grant.names(|name| tool::covers(&names, name)))),
        }
    }
}

impl Edit<'_> {
    pub(super) fn begin_turn(&mut self, message: UserMessage) {
        let record = self.record();
        record.running = true;
        record.progress.turn = record.progress.last_seq + 1;
        record.progress.run_tools.clone_from(&message.tool_names);
        self.append(Event::User(message));
    }

    /// A message that joins a run binds it to what its sender was shown, on top of what bound it before.
    pub(super) fn narrow_run(&mut self, message: &UserMessage) {
        let Some(shown) = &message.tool_names else { return };
        self.record().progress.run_tools.get_or_insert_with(|| shown.clone()).retain(|tool| shown.contains(tool));
    }

    /// Gives whether any message was steering.
    pub(super) fn join_steering(&mut self) -> bool {
        let any = self.queue().iter().any(|pending| pending.steer);
        if any {
            let steering = self.queue_mut().extract_if(.., |pending| pending.steer).collect();
            self.join_run(steering);
        }
        any
    }

    pub(super) fn join_run(&mut self, pending: Vec<Pending>) {
        for Pending { message, .. } in pending {
            self.narrow_run(&message);
            self.append(Event::User(message));
        }
    }
}
