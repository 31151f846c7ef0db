//! The one way in which a session's stored state changes: on a copy, which takes effect once it is stored.
//! So a listener never hears of something that a crash or a full disk then loses.

use std::sync::Arc;

use ambit_shared::event::Event;
use serde::Serialize;

use super::live::Live;
use super::{Session, Ticket, no_such_session};
use crate::clock::unix_ms;
use crate::problem::Problem;
use crate::store::{Commit, Logged, Pending, Record};

pub struct Edit<'a> {
    session: &'a Session,
    pub commit: Commit,
    queue: Arc<Vec<Pending>>,
    _writing: tokio::sync::MutexGuard<'a, ()>,
}

impl Session {
    pub(super) async fn edit(&self) -> Result<Edit<'_>, Problem> {
        let writing = self.writing.lock().await;
        let live = self.live.lock();
        if live.deleted {
            return Err(no_such_session(&self.id));
        }
        let commit = Commit { record: live.record.clone(), ..Commit::default() };
        Ok(Edit { session: self, commit, queue: live.queue.clone(), _writing: writing })
    }
}

impl Edit<'_> {
    pub fn record(&mut self) -> &mut Record {
        &mut self.commit.record
    }

    /// No run starts or ends while an edit is open.
    pub fn is_running(&self) -> bool {
        self.session.live.lock().run.is_some()
    }

    pub fn append(&mut self, event: Event) {
        self.append_logged(unix_ms(), event, None);
    }

    pub fn append_logged(&mut self, at: u64, event: Event, replay: Option<String>) {
        let entry = self.commit.record.append(at, event);
        self.commit.entries.push(Logged { entry, replay });
    }

    pub fn queue(&self) -> &[Pending] {
        &self.queue
    }

    pub fn queue_mut(&mut self) -> &mut Vec<Pending> {
        Arc::make_mut(&mut self.queue)
    }

    /// Stores the request's answer with its effect, so that a crash cannot leave one without the other.
    pub fn answer(&mut self, ticket: Ticket, answer: &impl Serialize) {
        self.commit.answer = ticket.answer(answer);
    }

    pub async fn commit(self) -> Result<(), Problem> {
        self.commit_then(|_| {}).await
    }

    /// `also` changes what is not stored, at the same instant for listeners.
    pub async fn commit_then(self, also: impl FnOnce(&mut Live)) -> Result<(), Problem> {
        let Self { session, mut commit, queue, _writing } = self;
        {
            let live = session.live.lock();
            commit.retitled = commit.creation.is_some() || commit.record.title != live.record.title;
            commit.queue = Some(queue).filter(|queue| !Arc::ptr_eq(queue, &live.queue));
        }
        let Commit { record, entries, queue, .. } = session.store().commit(commit).await?;
        session.change(|live| {
            live.record = record;
            if let Some(queue) = queue {
                live.queue = queue;
            }
            also(live);
            entries.iter().for_each(|logged| live.stream.settle(&logged.entry));
            if let Some(run) = &mut live.run {
                run.recent.extend(entries);
            }
        });
        Ok(())
    }
}
