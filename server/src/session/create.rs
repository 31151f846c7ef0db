//! Making a session, new or forked. These are the only places where a grant is decided.

use std::sync::Arc;

use ambit_shared::api::{Created, Fork, NewSession};
use ambit_shared::event::{Event, Granted};
use ambit_shared::tool::EVERY_TOOL;
use futures::FutureExt;

use super::edit::Edit;
use super::run::Task;
use super::{Session, Sessions, Ticket, message, new_id, no_such_session};
use crate::problem::Problem;
use crate::store::{Creation, Key, Logged, Progress, Record, Span};
use crate::tools::Terms;

/// Of the parent, in memory at a time.
const ENTRIES_PER_COPY: u32 = 500;

impl Sessions {
    pub async fn create(&self, request: NewSession, ticket: Ticket) -> Result<Created, Problem> {
        let (registry, models) = (&self.services.registry, &self.services.models);
        let cwd = registry.ceiling.folder(&request.cwd)?.to_string_lossy().into_owned();
        let text = request.message.unwrap_or_default();
        let first = if text.is_empty() && request.images.is_empty() {
            None
        } else {
            Some(message::accept(text, request.images)?)
        };
        let model = match request.model {
            Some(id) => message::known_model(models, id).await?,
            // A default that has to be asked of its endpoint is left to the first run.
            None => models
                .default_model()
                .now_or_never()
                .and_then(Result::ok)
                .map(|model| model.id().to_owned())
                .unwrap_or_default(),
        };
        let terms = registry.resolve(request.tool_names.as_deref()).await?;

        let progress = Progress { model, reasoning: request.reasoning.unwrap_or_default(), ..Progress::default() };
        let session = self.unsaved(Record { cwd, progress, ..Record::default() }, terms);
        let mut edit = session.edit().await?;
        let granted = self.granted(&session, request.tool_names.as_deref());
        let created = session.establish(&mut edit, granted, None, ticket)?;
        match first {
            Some((message, images)) => {
                edit.commit.images = images;
                edit.begin_turn(message);
                session.launch(edit, Task::Answer).await?;
            }
            None => edit.commit().await?,
        }
        self.services.store.sync().await?;
        Ok(created)
    }

    /// Without `toolNames` the fork has the parent's grant and switches as they are now, wherever it starts.
    pub async fn fork(&self, parent_id: &str, request: Fork, ticket: Ticket) -> Result<Created, Problem> {
        let parent = self.get(parent_id).await?;
        let registry = &self.services.registry;
        let terms = match &request.tool_names {
            Some(names) => {
                registry.ceiling.folder(&parent.folder.root().to_string_lossy())?;
                registry.resolve(Some(names)).await?
            }
            None => parent.grant.terms().clone(),
        };
        let source = parent.live.lock().record.clone();
        let end = source.progress.last_seq + 1;
        let before = request.before.unwrap_or(end);
        if !(1..=end).contains(&before) {
            return Err(Problem::invalid(format!(
                "`before` is {before}, but has to be from 1 to {end} in this session."
            )));
        }

        let active = parent.active_tools(&source);
        let latest_run = (before > source.progress.turn).then_some(source.progress.run_tools);
        let progress =
            Progress { model: source.progress.model, reasoning: source.progress.reasoning, ..Progress::default() };
        let record =
            Record { cwd: source.cwd, title: source.title, parent: Some(source.id), progress, ..Record::default() };
        let session = self.unsaved(record, terms);
        let mut granted = self.granted(&session, request.tool_names.as_deref());
        granted.parent = Some(parent.id.clone());
        let made = async {
            let mut edit = session.edit().await?;
            let last_named = parent.copy_log(before, edit.record()).await?;
            if request.tool_names.is_none() {
                granted.active = active;
                // A bare `continue` takes up the run that the fork starts in, so that run's list still binds.
                edit.record().progress.run_tools = latest_run.unwrap_or(last_named);
            }
            let created = session.establish(&mut edit, granted, Some((parent.key, before)), ticket)?;
            edit.commit().await.map(|()| created)
        };
        let made = made.await;
        if made.is_err() {
            self.services.store.sweep(session.key).await;
        }
        let created = made?;
        self.services.store.sync().await?;
        self.relink(&session.id).await?;
        self.relink(&parent.id).await?;
        Ok(created)
    }

    /// Its id is known to nobody until its first commit.
    fn unsaved(&self, record: Record, terms: Terms) -> Arc<Session> {
        let record = Record { key: self.services.store.next_key(), id: new_id(), ..record };
        let session = Session::new(self.services.clone(), record, terms, Vec::new());
        self.remember(&session);
        session
    }

    fn granted(&self, session: &Session, asked_for: Option<&[String]>) -> Granted {
        let tools = session.grant.names(|_| true);
        let wanted_all = asked_for.is_some_and(|names| names.iter().any(|name| name == EVERY_TOOL));
        let missing_plugins = if wanted_all { self.services.registry.plugins_not_ready() } else { Vec::new() };
        Granted { active: tools.clone(), tools, missing_plugins, ..Granted::default() }
    }
}

impl Session {
    /// Stages the entries before `before` for `fork`, and brings its record up to date with them. Gives the last
    /// `toolNames` that a message among them carried.
    async fn copy_log(&self, before: u32, fork: &mut Record) -> Result<Option<Vec<String>>, Problem> {
        let mut last_named = None;
        for after in (0..before - 1).step_by(ENTRIES_PER_COPY as usize) {
            let through = (before - 1).min(after + ENTRIES_PER_COPY);
            let page = self.store().entries(self.key, Span { after, through }).await?;
            last_named = page.iter().rev().find_map(tools_named).or(last_named);
            let copy = |Logged { entry, replay }| Logged { entry: fork.append(entry.at, entry.event), replay };
            let copies = page.into_iter().map(copy).collect();
            if fork.progress.last_seq < through {
                return Err(no_such_session(&self.id));
            }
            self.store().stage(fork.key, copies).await?;
        }
        Ok(last_named)
    }

    fn establish(
        &self,
        edit: &mut Edit,
        granted: Granted,
        forked_from: Option<(Key, u32)>,
        ticket: Ticket,
    ) -> Result<Created, Problem> {
        let created = Created { session_id: self.id.clone(), tool_names: granted.active.clone() };
        let terms = serde_json::to_string(self.grant.terms()).map_err(Problem::internal)?;
        let full = self.grant.is_everything(&granted.active);
        edit.record().full = full;
        edit.append(Event::Granted(Granted { full, ..granted }));
        edit.commit.creation = Some(Creation { terms, forked_from });
        edit.answer(ticket, &created);
        Ok(created)
    }
}

fn tools_named(logged: &Logged) -> Option<Vec<String>> {
    if let Event::User(message) = &logged.entry.event { message.tool_names.clone() } else { None }
}
