//! A session as the agent sees it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ambit_shared::api::{Frame, Reasoning, Retry, RunningCall, TESTER_MODEL};
use ambit_shared::event::{AssistantMessage, Entry, Event, ImageRef, ToolResult, Usage};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio_util::sync::CancellationToken;

use super::Session;
use super::call::CallSupervisor;
use crate::agent::{Abort, Turn};
use crate::clock::unix_ms;
use crate::host::Supervisor;
use crate::llm::{InlineImage, Model, Piece};
use crate::problem::Problem;
use crate::store::{Draft, Span, StoredImage};
use crate::tools::{Image, Tool};

const INSTRUCTIONS_FILE: &str = "AGENTS.md";
const INSTRUCTIONS_BYTES: usize = 64 << 10;

pub struct SessionTurn {
    session: Arc<Session>,
    stop: CancellationToken,
    /// The last entry that the agent has had.
    read_through: AtomicU32,
    /// The model that wrote the calls being run.
    model: parking_lot::Mutex<Option<Arc<Model>>>,
}

impl SessionTurn {
    pub fn new(session: Arc<Session>, stop: CancellationToken) -> Self {
        let read_through = session.live.lock().record.progress.compacted_through.into();
        Self { session, stop, read_through, model: None.into() }
    }

    /// A session takes the default model if its own is gone, or was only the stand-in for having none.
    async fn choose_model(&self) -> Result<Arc<Model>, Abort> {
        let models = &self.session.services.models;
        let wanted = self.session.live.lock().record.progress.model.clone();
        let chosen = !wanted.is_empty() && wanted != TESTER_MODEL;
        if chosen && let Some(model) = models.find(&wanted).await {
            return Ok(model);
        }
        let model = models.default_model().await?;
        if model.id() != wanted {
            // In a task of its own, because Stop drops this future and an edit must not be left half applied.
            let (session, id) = (self.session.clone(), model.id().to_owned());
            let adopt = tokio::spawn(async move {
                let mut edit = session.edit().await?;
                if chosen {
                    edit.append(Event::Notice {
                        text: format!("{wanted} is no longer configured, so this session now uses {id}."),
                    });
                }
                edit.record().progress.model = id;
                edit.commit().await
            });
            adopt.await.map_err(Problem::from)??;
        }
        Ok(model)
    }
}

impl Turn for SessionTurn {
    fn session_id(&self) -> &str {
        &self.session.id
    }

    fn folder(&self) -> &str {
        self.session.folder.root().to_str().unwrap_or_default()
    }

    fn stop(&self) -> &CancellationToken {
        &self.stop
    }

    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let live = self.session.live.lock();
        self.session.grant.select(|name| live.permits(name))
    }

    async fn model(&self) -> Result<Arc<Model>, Abort> {
        let model = self.choose_model().await?;
        *self.model.lock() = Some(model.clone());
        Ok(model)
    }

    fn reasoning(&self) -> Reasoning {
        self.session.live.lock().record.progress.reasoning
    }

    async fn instructions(&self) -> Option<String> {
        let reader = self.session.folder.reader();
        tokio::task::spawn_blocking(move || reader.read_text(INSTRUCTIONS_FILE, INSTRUCTIONS_BYTES)).await.ok()?.ok()
    }

    async fn unread(&self) -> Result<Vec<(Entry, Option<String>)>, Problem> {
        let (recent, last_seq) = {
            let live = &mut *self.session.live.lock();
            (live.run.as_mut().map_or_default(|run| std::mem::take(&mut run.recent)), live.record.progress.last_seq)
        };
        let after = self.read_through.swap(last_seq, Ordering::Relaxed);
        let through = recent.first().map_or(last_seq, |logged| logged.entry.seq - 1);
        let stored = self.session.store().entries(self.session.key, Span { after, through }).await?;
        Ok(stored
            .into_iter()
            .chain(recent)
            .filter(|logged| logged.entry.seq > after)
            .map(|logged| (logged.entry, logged.replay))
            .collect())
    }

    async fn image(&self, image: &ImageRef) -> Result<Option<InlineImage>, Problem> {
        let inline = |image: StoredImage| InlineImage {
            media_type: image.reference.media_type,
            base64: BASE64_STANDARD.encode(image.bytes),
        };
        Ok(self.session.image(&image.id).await?.map(inline))
    }

    async fn take_steering(&self) -> Result<bool, Problem> {
        let mut edit = self.session.edit().await?;
        if edit.join_steering() { edit.commit().await.map(|()| true) } else { Ok(false) }
    }

    fn stream(&self, piece: Piece<'_>) {
        let live = &mut *self.session.live.lock();
        match piece {
            Piece::Text(text) => live.stream.reply.text.push_str(text),
            Piece::Reasoning(text) => live.stream.reply.reasoning.push_str(text),
        }
        if let Some(run) = &live.run {
            run.news.for_store.notify_one();
        }
        live.wake_listeners();
    }

    fn has_spoken(&self) -> bool {
        !self.session.live.lock().stream.reply.text.is_empty()
    }

    async fn retrying(&self, retry: Option<Retry>) -> Result<(), Problem> {
        let _writing = self.session.writing.lock().await;
        let thought = !self.session.live.lock().stream.reply.reasoning.is_empty();
        if thought {
            self.session.store().clear_draft(self.session.key).await?;
        }
        self.session.change(|live| {
            live.retry = retry;
            if thought {
                live.stream.clear_reply();
                live.stream.send(|| Frame::Restart);
            }
        });
        Ok(())
    }

    async fn record_reply(&self, reply: AssistantMessage, replay: Option<String>) -> Result<(), Problem> {
        let mut edit = self.session.edit().await?;
        let Draft { text, reasoning } = self.session.live.lock().stream.reply.clone();
        edit.append_logged(unix_ms(), Event::Assistant(AssistantMessage { text, reasoning, ..reply }), replay);
        edit.commit().await
    }

    async fn count(&self, usage: Option<Usage>) -> Result<(), Problem> {
        let Some(usage) = usage else { return Ok(()) };
        let mut edit = self.session.edit().await?;
        let total = &mut edit.record().progress.usage;
        *total = total.plus(usage);
        edit.commit().await
    }

    fn begin_call(&self, call: RunningCall) -> Arc<dyn Supervisor> {
        let takes_images = self.model.lock().as_ref().is_some_and(|model| model.takes_images());
        CallSupervisor::begin(self.session.clone(), call, self.stop.clone(), takes_images)
    }

    async fn record_result(&self, mut result: ToolResult, images: Vec<Image>) -> Result<(), Problem> {
        let mut edit = self.session.edit().await?;
        let told =
            self.session.live.lock().stream.call(&result.call_id).map(|call| (call.rule.clone(), call.effects.clone()));
        let (rule, effects) = told.unwrap_or_default();
        result.effects = effects;
        if result.rule.is_empty() {
            result.rule = rule.unwrap_or_else(|| "one of the run's tools".to_owned());
        }
        edit.commit.images = images.into_iter().map(|image| StoredImage::new(image.media_type, image.bytes)).collect();
        result.images = edit.commit.images.iter().map(|image| image.reference.clone()).collect();
        edit.append(Event::Tool(result));
        edit.commit().await
    }

    fn set_compacting(&self, compacting: bool) {
        self.session.change(|live| live.compacting = compacting);
    }

    async fn record_summary(&self, summary: String, through: u32) -> Result<(), Problem> {
        let mut edit = self.session.edit().await?;
        edit.append(Event::Compacted { summary, through });
        edit.commit().await
    }
}
