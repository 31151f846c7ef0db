//! The task behind a running session. It belongs to the server: no tab has to stay open for it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::Session;
use super::edit::Edit;
use super::turn::SessionTurn;
use crate::agent::{self, Abort};
use crate::problem::Problem;
use crate::store::Logged;

/// The least time between two batches of streamed text. The first goes out at once.
const BATCH_EVERY: Duration = Duration::from_millis(50);
const SAVE_AFTER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Answer,
    Compact,
}

/// Lasts from a session leaving `idle` until it is idle again, through all the messages that queue up.
pub struct Run {
    pub stop: CancellationToken,
    pub ended: CancellationToken,
    /// Entries that the agent has not had yet, which spares it a read from the store at each step.
    pub recent: Vec<Logged>,
    pub news: Arc<News>,
}

/// Wakes the tasks that pass streamed text on.
#[derive(Default)]
pub struct News {
    pub for_listeners: Notify,
    pub for_store: Notify,
}

impl Session {
    /// Commits `edit` and starts the run at the same instant, so an accepted prompt is never seen as `idle`.
    pub(super) async fn launch(self: &Arc<Self>, edit: Edit<'_>, task: Task) -> Result<(), Problem> {
        let (stop, ended, news) =
            (self.services.shutdown.child_token(), CancellationToken::new(), Arc::<News>::default());
        let run = Run { stop: stop.clone(), ended: ended.clone(), recent: Vec::new(), news: news.clone() };
        edit.commit_then(|live| live.run = Some(run)).await?;
        let session = self.clone();
        self.services.runs.spawn(async move {
            let _ended = ended.drop_guard();
            let relay = AbortOnDropHandle::new(tokio::spawn(session.clone().relay(news)));
            session.work(task, stop).await;
            // The next run may start during the sync, and this one's relay must not touch its reply.
            drop(relay);
            if let Err(problem) = session.store().sync().await {
                tracing::error!(session = session.id, %problem, "the end of a run could not be synced");
            }
        });
        Ok(())
    }

    pub(super) async fn stop_run(&self) {
        let Some((stop, ended)) = self.live.lock().run.as_ref().map(|run| (run.stop.clone(), run.ended.clone())) else {
            return;
        };
        stop.cancel();
        ended.cancelled().await;
    }

    async fn work(self: &Arc<Self>, mut task: Task, stop: CancellationToken) {
        loop {
            tracing::debug!(session = self.id, "a turn begins");
            let turn = SessionTurn::new(self.clone(), stop.clone());
            let agent =
                async { if task == Task::Answer { agent::run(&turn).await } else { agent::compact(&turn).await } };
            let crashed =
                |_| Err(Abort::Failed("Ambit hit a fault of its own. The server's log says which.".to_owned()));
            let outcome = AssertUnwindSafe(agent).catch_unwind().await.unwrap_or_else(crashed);
            match self.conclude(task, outcome, &stop).await {
                Ok(true) => task = Task::Answer,
                Ok(false) => break,
                Err(problem) => {
                    return self.change(|live| {
                        live.end_run();
                        live.fault = Some((problem.message, self.clone()));
                    });
                }
            }
        }
    }

    async fn relay(self: Arc<Self>, news: Arc<News>) {
        let to_listeners = async {
            loop {
                news.for_listeners.notified().await;
                self.live.lock().stream.flush();
                tokio::time::sleep(BATCH_EVERY).await;
            }
        };
        let to_store = async {
            loop {
                news.for_store.notified().await;
                tokio::time::sleep(SAVE_AFTER).await;
                self.save_draft().await;
            }
        };
        tokio::join!(to_listeners, to_store);
    }

    /// What fails to be saved is tried again with the next piece, and is in the reply's entry in any case.
    async fn save_draft(&self) {
        let _writing = self.writing.lock().await;
        let (more, extent) = {
            let stream = &self.live.lock().stream;
            if stream.saved == stream.extent() {
                return;
            }
            (stream.reply_since(stream.saved), stream.extent())
        };
        if self.store().save_draft(self.key, more).await.is_ok() {
            self.live.lock().stream.saved = extent;
        }
    }
}
