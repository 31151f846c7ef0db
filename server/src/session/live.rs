//! A session's state in memory, and telling listeners when it changes.

use std::sync::Arc;

use ambit_shared::api::{Frame, Queued, Retry, SessionLink, SessionRow, SessionState, Status};
use futures::FutureExt;

use super::approvals::Waiting;
use super::run::Run;
use super::stream::Stream;
use super::{Session, label};
use crate::store::{Pending, Record};

const QUEUED_TEXT_CHARS: usize = 500;

#[derive(Default)]
pub struct Live {
    /// As stored. Only a committed [`super::edit::Edit`] replaces it or the queue.
    pub record: Record,
    pub queue: Arc<Vec<Pending>>,
    pub run: Option<Run>,
    pub stream: Stream,
    pub approvals: Vec<Waiting>,
    pub retry: Option<Retry>,
    pub compacting: bool,
    /// Why the last run's end is not stored. The session holds on to itself until it is, since the only copy of
    /// that reply may be here.
    pub fault: Option<(String, Arc<Session>)>,
    pub relatives: (Option<SessionLink>, Vec<SessionLink>),
    pub deleted: bool,
    pub told_state: Option<SessionState>,
    told_row: Option<SessionRow>,
    told_status: Status,
}

impl Live {
    pub fn new(record: Record, queue: Vec<Pending>) -> Self {
        Self { record, queue: Arc::new(queue), ..Self::default() }
    }

    pub fn status(&self) -> Status {
        match &self.run {
            None => Status::Idle,
            Some(_) if self.approvals.is_empty() => Status::Running,
            Some(_) => Status::Waiting,
        }
    }

    /// Has the new part of the stream sent in the next batch.
    pub fn wake_listeners(&self) {
        if let Some(run) = self.run.as_ref().filter(|_| self.stream.is_watched()) {
            run.news.for_listeners.notify_one();
        }
    }

    /// Whether the switches and the run's own list both let `tool` through. The grant is the other check.
    pub fn permits(&self, tool: &str) -> bool {
        let has = |names: &[String]| names.iter().any(|name| name == tool);
        has(&self.record.active) && self.record.progress.run_tools.as_deref().is_none_or(has)
    }
}

impl Session {
    /// Changes the state in memory, and tells listeners what that changed.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Live) -> T) -> T {
        let live = &mut *self.live.lock();
        let value = change(live);
        let status = live.status();
        let state = live.stream.is_watched().then(|| self.describe(live));
        if let Some(state) = state.as_ref().filter(|_| state != live.told_state) {
            live.stream.send(|| Frame::State { state: Box::new(state.clone()) });
        }
        live.told_state = state;
        if std::mem::replace(&mut live.told_status, status) != status {
            live.stream.send(|| Frame::Status { status });
        }

        let row = label::row(&live.record, status, &self.services.registry.ceiling);
        // The time moves at every step of a run, which is no news to the list.
        let timeless = Some(SessionRow { updated_at: 0, ..row.clone() });
        if live.told_row != timeless && !live.deleted {
            live.told_row = timeless;
            self.services.feed.send(&Frame::Listed { session: row });
        }
        value
    }

    pub(super) fn describe(&self, live: &Live) -> SessionState {
        let Live { record, .. } = live;
        let progress = &record.progress;
        let model = self.services.models.find(&progress.model).now_or_never().flatten();
        let queued = |pending: &Pending| Queued {
            id: pending.id.clone(),
            text: pending.message.text.chars().take(QUEUED_TEXT_CHARS).collect(),
            images: pending.message.images.clone(),
            steer: pending.steer,
        };
        SessionState {
            session_id: self.id.clone(),
            title: record.title.clone(),
            cwd: record.cwd.clone(),
            status: live.status(),
            granted_tools: self.grant.names(|_| true),
            active_tools: self.active_tools(record),
            preset: label::preset(record, &self.services.registry.ceiling),
            approvals: live.approvals.iter().map(|waiting| waiting.approval.clone()).collect(),
            standing: progress.standing.clone(),
            queue: live.queue.iter().map(queued).collect(),
            model: progress.model.clone(),
            reasoning: progress.reasoning,
            usage: progress.usage,
            context_tokens: progress.context_tokens,
            context_window: model.and_then(|model| model.context_window()),
            retry: live.retry.clone(),
            compacting: live.compacting,
            halted: progress.halted || live.fault.is_some(),
            fault: live.fault.as_ref().map(|(message, _)| message.clone()),
            pinned: record.pinned,
            unread: record.unread,
            parent: live.relatives.0.clone(),
            forks: live.relatives.1.clone(),
        }
    }

    pub(super) fn active_tools(&self, record: &Record) -> Vec<String> {
        self.grant.names(|name| record.active.iter().any(|active| active == name))
    }
}
