//! What a user does to a session, other than send to it and move its switches.

use ambit_shared::api::{Bare, Continue, Created, Decide, Fork, Queued, Reasoning, Undo, Update, Withdraw};
use ambit_shared::choice::Choice;
use ambit_shared::event::{Decision, Scope, UserMessage};
use ambit_shared::preset::ToolPreset;
use leptos::prelude::*;

use super::chat::session_path;
use super::draft::{Attachment, Contents};
use super::{App, Route};
use crate::browser::{files, location, unique_id};
use crate::client::{Failure, json, parse};

impl App {
    pub fn stop(&'static self) {
        self.post("/abort", json(&Bare::default()));
    }

    pub fn compact(&'static self) {
        self.post("/compact", json(&Bare::default()));
    }

    /// Retry after a failure, and Continue after a stop. The id names the halt, so a second click starts no second run.
    pub fn resume(&'static self) {
        let request_id =
            Some(format!("continue-{}-{}", self.session_id().unwrap_or_default(), self.transcript.last_seq()));
        self.follow_latest();
        self.post("/continue", json(&Continue { tool_names: Some(self.shown_tools()), request_id }));
    }

    pub fn decide(&'static self, approval: &str, decision: Decision, reason: String) {
        let body = Decide { decision, reason, request_id: Some(unique_id()) };
        self.post(&["/approvals/", &location::encode(approval)].concat(), json(&body));
    }

    pub fn withdraw(&'static self, scope: Scope) {
        self.post("/withdraw", json(&Withdraw { scope, request_id: None }));
    }

    /// What came of it arrives as an entry.
    pub fn undo(&'static self, turn: Option<u32>, path: Option<String>) {
        self.follow_latest();
        self.post("/undo", json(&Undo { turn, path, request_id: None }));
    }

    /// Moves a queued message back to the composer.
    pub fn take_back(&'static self, queued: &str) {
        let (owner, session) = (self.draft.owner(), self.session_path(""));
        let path = [&session, "/queue/", &location::encode(queued)].concat();
        self.attempt(async move {
            let Queued { text, images, .. } = parse(&self.client.text("DELETE", &path, None).await?)?;
            // The text first, so that an image that fails to load does not take it along.
            self.draft.put_back(&owner, Contents { text, images: Vec::new() });
            for image in images.iter().rev() {
                let blob = self.client.blob(&[&session, "/images/", &location::encode(&image.id)].concat()).await?;
                self.draft
                    .put_back(&owner, Contents { text: String::new(), images: vec![Attachment::of(&blob).await?] });
            }
            Ok(())
        });
    }

    pub fn choose_model(&'static self, model: String) {
        match self.session_id() {
            Some(id) => self.update_session(&id, &Update { model: Some(model), ..Update::default() }),
            None => self.catalog.chosen_model.set(Some(model)),
        }
    }

    pub fn choose_reasoning(&'static self, level: Reasoning) {
        match self.session_id() {
            Some(id) => self.update_session(&id, &Update { reasoning: Some(level), ..Update::default() }),
            None => self.catalog.chosen_reasoning.set(level),
        }
    }

    pub fn update_session(&'static self, id: &str, update: &Update) {
        let (path, body) = (session_path(id, ""), json(update));
        self.attempt(async move { self.change_state("PATCH", &path, body).await });
    }

    pub fn delete_session(&'static self, id: String) {
        self.attempt(async move {
            self.client.text("DELETE", &session_path(&id, ""), None).await?;
            if self.session_id().as_ref() == Some(&id) {
                self.go(Route::default());
            }
            self.sessions.remove(&id);
            self.draft.discard(&id);
            self.tell("Deleted.");
            Ok(())
        });
    }

    pub fn export(&'static self, format: &'static str, extension: &'static str) {
        let title = self.chat.with(|state| state.title.clone());
        let name: String = title.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).take(60).collect();
        let path = self.session_path(&["/export?format=", format].concat());
        self.attempt(async move {
            files::download(&self.client.blob(&path).await?, &format!("ambit-{}.{extension}", name.trim_matches('-')));
            Ok(())
        });
    }

    /// A fork with the same grant and switches, and the entries before `before`.
    pub fn fork(&'static self, before: Option<u32>) {
        self.attempt(async move {
            if let Some(id) = self.make_fork(None, before).await? {
                self.go(Route::session(&id));
            }
            Ok(())
        });
    }

    /// The one way to more tools: a fork under a new grant. Nothing is sent to the model.
    pub fn continue_with(&'static self, tool_names: Vec<String>) {
        self.attempt(async move {
            if let Some(id) = self.make_fork(Some(tool_names), None).await? {
                self.go_with_draft(&id);
            }
            Ok(())
        });
    }

    /// After a refusal: forks under the narrowest preset that has `tool` too, and takes the work up there.
    pub fn continue_with_tool(&'static self, tool: &str) {
        let (preset, active) = (ToolPreset::narrowest_with(tool), self.shown_tools());
        let mut tool_names = Choice::BuiltIn(preset).tool_names();
        tool_names.extend(active.into_iter().filter(|name| !preset.allows(name)));
        let (parent, stop) = (self.session_id(), self.session_path("/abort"));
        self.attempt(async move {
            // Otherwise two runs would do the same work in one folder.
            if self.chat.is_busy() {
                self.client.text("POST", &stop, json(&Bare::default())).await?;
            }
            if self.session_id() == parent
                && let Some(id) = self.make_fork(Some(tool_names), None).await?
            {
                self.go_with_draft(&id);
                self.until_ready(&id).await?;
                self.resume();
            }
            Ok(())
        });
    }

    /// Forks from just before a message of the user's, and puts that message in the composer.
    pub fn edit(&'static self, seq: u32, UserMessage { text, images, .. }: UserMessage) {
        self.attempt(async move {
            let paths: Vec<_> = images.iter().map(|image| self.image_path(&image.id)).collect();
            if let Some(id) = self.make_fork(None, Some(seq)).await? {
                self.go(Route::session(&id));
                self.draft.set_text(text);
                for path in paths {
                    self.attach_one(&self.client.blob(&path).await?).await?;
                }
            }
            Ok(())
        });
    }

    pub fn image_path(&self, image: &str) -> String {
        self.session_path(&["/images/", &location::encode(image)].concat())
    }

    /// `None` if another is being made.
    async fn make_fork(&self, tool_names: Option<Vec<String>>, before: Option<u32>) -> Result<Option<String>, Failure> {
        if self.chat.creating.get_value() {
            return Ok(None);
        }
        self.chat.creating.set_value(true);
        let fork = Fork { tool_names, before, request_id: Some(unique_id()) };
        let created = self.client.send::<Created>("POST", &self.session_path("/fork"), &fork).await;
        self.chat.creating.set_value(false);
        Ok(Some(created?.session_id))
    }

    fn post(&'static self, rest: &str, body: Option<String>) {
        let path = self.session_path(rest);
        self.toast.set(None);
        self.attempt(async move { self.client.text("POST", &path, body).await.map(drop) });
    }
}
