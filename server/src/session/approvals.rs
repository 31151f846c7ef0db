//! Calls that wait for the user. The server holds them, so they outlive any tab and are answered once.

use ambit_shared::api::Decide;
use ambit_shared::event::{Approval, Decided, Decision, Event, Scope};
use ambit_shared::limits::MESSAGE_BYTES;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::{Session, Ticket};
use crate::policy::Failure;
use crate::problem::Problem;

pub struct Waiting {
    pub approval: Approval,
    answer: oneshot::Sender<(Decision, String)>,
}

/// Takes the card away however the wait ends, also when the tool stops waiting.
struct Card<'a>(&'a Session, String);

impl Drop for Card<'_> {
    fn drop(&mut self) {
        self.0.change(|live| live.approvals.retain(|waiting| waiting.approval.id != self.1));
    }
}

impl Session {
    /// Gives the rule that lets the call through.
    pub(super) async fn ask(&self, approval: Approval, stop: &CancellationToken) -> Result<String, Failure> {
        let standing_rule = format!("approved for the session: {}", approval.scope.describe());
        let (answer, answered) = oneshot::channel();
        let _card = Card(self, approval.id.clone());
        self.change(|live| {
            if live.record.progress.standing.contains(&approval.scope) {
                let _ = answer.send((Decision::Session, String::new()));
            } else {
                live.approvals.push(Waiting { approval, answer });
            }
        });
        match stop.run_until_cancelled(answered).await.and_then(Result::ok) {
            Some((Decision::Once, _)) => Ok("approved once".to_owned()),
            Some((Decision::Session, _)) => Ok(standing_rule),
            Some((Decision::Deny, reason)) => {
                let reason = if reason.trim().is_empty() {
                    "Do not try it another way.".to_owned()
                } else {
                    format!("Their reason: {reason}")
                };
                Err(Failure::refused("denied by the user", format!("The user denied this call. {reason}")))
            }
            None => Err(Failure::refused("never approved", "Not run: the turn was stopped before the user answered.")),
        }
    }

    pub async fn decide(&self, id: &str, request: Decide, ticket: Ticket) -> Result<(), Problem> {
        let Decide { decision, reason, .. } = request;
        if reason.len() > MESSAGE_BYTES {
            return Err(Problem::too_large("The reason is longer than a message may be. Shorten it."));
        }
        let mut edit = self.edit().await?;
        let approval = self
            .live
            .lock()
            .approvals
            .iter()
            .map(|waiting| &waiting.approval)
            .find(|approval| approval.id == id)
            .cloned();
        let approval = approval.ok_or_else(|| {
            Problem::not_found("That approval is no longer pending: it was answered, or its run has ended.")
        })?;
        edit.append(Event::Decided(Decided { approval: approval.clone(), decision, reason: reason.clone() }));
        edit.answer(ticket, &());
        let covered = |waiting: &mut Waiting| {
            waiting.approval.id == id || decision == Decision::Session && waiting.approval.scope == approval.scope
        };
        edit.commit_then(|live| {
            for waiting in live.approvals.extract_if(.., covered) {
                let _ = waiting.answer.send((decision, reason.clone()));
            }
        })
        .await
    }

    pub async fn withdraw(&self, scope: Scope, ticket: Ticket) -> Result<(), Problem> {
        let mut edit = self.edit().await?;
        if !edit.record().progress.standing.contains(&scope) {
            return Err(Problem::not_found(
                "The session has no such standing approval. It may have been withdrawn already.",
            ));
        }
        edit.append(Event::Withdrawn { scope });
        edit.answer(ticket, &());
        edit.commit().await?;
        self.store().sync().await
    }
}
