//! Finding, listing and deleting sessions.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use ambit_shared::api::{Frame, SessionList, SessionRow, SessionState, Status, Update};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::once::NamedLocks;
use super::{Feed, Services, Session, label, no_such_session};
use crate::llm::Models;
use crate::problem::Problem;
use crate::store::{ListQuery, Listed, Store};
use crate::tools::Registry;

pub struct Sessions {
    pub(super) services: Arc<Services>,
    in_memory: Mutex<HashMap<String, Weak<Session>>>,
    /// Keeps a session from being loaded twice.
    loading: NamedLocks,
    pub(super) requests: NamedLocks,
}

impl Sessions {
    /// `shutdown` interrupts every run.
    pub fn new(
        store: Store,
        registry: Arc<Registry>,
        models: Arc<Models>,
        feed: Feed,
        shutdown: CancellationToken,
    ) -> Self {
        let services = Arc::new(Services { store, registry, models, feed, shutdown, runs: <_>::default() });
        Self { services, in_memory: <_>::default(), loading: <_>::default(), requests: <_>::default() }
    }

    pub async fn get(&self, id: &str) -> Result<Arc<Session>, Problem> {
        let _alone = self.loading.lock(id).await;
        if let Some(session) = self.in_memory(id) {
            return Ok(session);
        }
        let loaded = self.services.store.load(id).await?.ok_or_else(|| no_such_session(id))?;
        let terms = serde_json::from_str(&loaded.terms).map_err(Problem::internal)?;
        let session = Session::new(self.services.clone(), loaded.record, terms, loaded.queue);
        let relatives = self.services.store.relatives(id).await?;
        session.live.lock().relatives = relatives;
        // In a task of its own, because a caller that goes away must not leave an edit half applied.
        let recovering = session.clone();
        self.remember(&session);
        if session.live.lock().record.running {
            // A full disk must not keep the session from being read.
            if let Err(problem) = tokio::spawn(async move { recovering.recover().await }).await? {
                session.change(|live| live.fault = Some((problem.message, session.clone())));
            }
        }
        Ok(session)
    }

    /// Marks the runs that the last process left unfinished, and clears the logs that it left half copied or deleted.
    pub async fn recover(&self) -> Result<(), Problem> {
        for id in self.services.store.running().await? {
            self.get(&id).await?;
        }
        self.services.store.sweep_leftovers().await
    }

    /// Waits for the runs to store their ends, once the shutdown has been called.
    pub async fn drain(&self) {
        self.services.runs.close();
        self.services.runs.wait().await;
    }

    pub async fn list(&self, query: ListQuery) -> Result<SessionList, Problem> {
        let limit = query.limit as usize;
        let listed = self.services.store.list(ListQuery { limit: query.limit + 1, ..query }).await?;
        let more = listed.len() > limit;
        let row = |Listed { record, hit }| {
            let status = self.in_memory(&record.id).map_or(Status::Idle, |session| session.live.lock().status());
            SessionRow { hit, ..label::row(&record, status, &self.services.registry.ceiling) }
        };
        Ok(SessionList { sessions: listed.into_iter().take(limit).map(row).collect(), more })
    }

    pub async fn update(&self, id: &str, update: Update) -> Result<SessionState, Problem> {
        let renamed = update.title.is_some();
        let state = self.get(id).await?.update(update).await?;
        if renamed {
            self.relink_relatives(&state).await?;
        }
        Ok(state)
    }

    /// Stops its run first.
    pub async fn delete(&self, id: &str) -> Result<(), Problem> {
        let session = self.get(id).await?;
        let edit = loop {
            session.stop_run().await;
            let edit = session.edit().await?;
            if !edit.is_running() {
                break edit;
            }
        };
        self.services.store.delete(session.key).await?;
        self.in_memory.lock().remove(id);
        let gone = Frame::Gone { id: id.to_owned() };
        self.services.feed.send(&gone);
        session.change(|live| {
            (live.deleted, live.fault) = (true, None);
            live.stream.send(|| gone);
        });
        drop(edit);
        self.services.store.sweep(session.key).await;
        self.relink_relatives(&session.state()).await
    }

    pub(super) fn remember(&self, session: &Arc<Session>) {
        let mut in_memory = self.in_memory.lock();
        if in_memory.len() == in_memory.capacity() {
            in_memory.retain(|_, session| session.strong_count() > 0);
        }
        in_memory.insert(session.id.clone(), Arc::downgrade(session));
    }

    fn in_memory(&self, id: &str) -> Option<Arc<Session>> {
        self.in_memory.lock().get(id)?.upgrade()
    }

    async fn relink_relatives(&self, state: &SessionState) -> Result<(), Problem> {
        for relative in state.parent.iter().chain(&state.forks) {
            self.relink(&relative.session_id).await?;
        }
        Ok(())
    }

    /// Reads a session's links to its parent and forks again, if anyone could be looking at them.
    pub(super) async fn relink(&self, id: &str) -> Result<(), Problem> {
        if let Some(session) = self.in_memory(id) {
            let relatives = self.services.store.relatives(id).await?;
            session.change(|live| live.relatives = relatives);
        }
        Ok(())
    }
}
