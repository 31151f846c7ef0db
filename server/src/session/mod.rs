//! Sessions: commands in, events out. A session is in memory only while something runs in it or watches it.

mod approvals;
mod call;
mod conclude;
mod create;
mod edit;
mod feed;
mod label;
mod live;
mod message;
mod once;
mod prompt;
mod run;
mod sessions;
mod settings;
mod stream;
mod turn;
mod undo;
mod watch;

use std::sync::Arc;

use ambit_shared::api::SessionState;
use ambit_shared::event::Entry;
use ambit_shared::receipt::Receipt;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use feed::{Feed, Wire};
use live::Live;
pub use once::Ticket;
pub use sessions::Sessions;
pub use watch::Backlog;

use crate::host::Folder;
use crate::llm::Models;
use crate::problem::Problem;
use crate::store::{Key, Pending, Record, Span, Store, StoredImage};
use crate::tools::{Grant, Registry, Terms};

/// What all sessions share.
struct Services {
    store: Store,
    registry: Arc<Registry>,
    models: Arc<Models>,
    feed: Feed,
    shutdown: CancellationToken,
    runs: TaskTracker,
}

pub struct Session {
    id: String,
    key: Key,
    folder: Folder,
    grant: Grant,
    services: Arc<Services>,
    /// Held from reading the record until its successor is stored and in `live`, so changes happen one at a time.
    writing: tokio::sync::Mutex<()>,
    live: Mutex<Live>,
}

impl Session {
    fn new(services: Arc<Services>, record: Record, terms: Terms, queue: Vec<Pending>) -> Arc<Self> {
        let folder = services.registry.folder(&record.cwd);
        let grant = services.registry.grant(terms, &folder);
        let (id, key) = (record.id.clone(), record.key);
        Arc::new(Self {
            id,
            key,
            folder,
            grant,
            services,
            writing: <_>::default(),
            live: Live::new(record, queue).into(),
        })
    }

    pub fn state(&self) -> SessionState {
        self.describe(&self.live.lock())
    }

    pub fn last_seq(&self) -> u32 {
        self.live.lock().record.progress.last_seq
    }

    pub async fn entries(&self, span: Span) -> Result<Vec<Entry>, Problem> {
        Ok(self.store().entries(self.key, span).await?.into_iter().map(|logged| logged.entry).collect())
    }

    /// The whole log, and the receipt that it adds up to.
    pub async fn account(&self) -> Result<(Vec<Entry>, Receipt), Problem> {
        let state = self.state();
        let entries = self.entries(Span { after: 0, through: self.last_seq() }).await?;
        let sandbox = self.services.registry.shell.sandbox().await;
        let receipt = Receipt::fold(state.session_id, state.cwd, state.active_tools, sandbox, &entries);
        Ok((entries, receipt))
    }

    pub async fn image(&self, id: &str) -> Result<Option<StoredImage>, Problem> {
        self.store().image(self.key, id).await
    }

    fn store(&self) -> &Store {
        &self.services.store
    }
}

fn no_such_session(id: &str) -> Problem {
    Problem::not_found(format!(
        "There is no session {id:?}. It may have been deleted; GET /api/sessions lists the others."
    ))
}

fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}
