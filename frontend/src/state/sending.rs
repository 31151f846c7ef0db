//! Sending the draft. It leaves the composer at once, and comes back if the server does not take it.

use ambit_shared::api::{Created, ImageUpload, NewSession, Prompt, Reasoning};
use ambit_shared::choice::common;
use ambit_shared::limits::MESSAGE_BYTES;
use leptos::prelude::*;

use super::draft::{Attachment, Contents};
use super::{App, Route};
use crate::browser::time;
use crate::client::{Failure, json};

/// How long a message that is sent just after the page opens waits for its label and folder.
const READY_CHECKS: u32 = 100;
const READY_PAUSE_MS: i32 = 50;

impl App {
    /// With `steer`, the message joins the running turn and does not wait for its end.
    pub fn send(&'static self, steer: bool) {
        if self.draft.is_empty() || self.chat.creating.get_value() {
            return;
        }
        if self.draft.text.read_untracked().len() > MESSAGE_BYTES {
            let limit = MESSAGE_BYTES >> 20;
            return self
                .fail(format!("The message is longer than {limit} MiB. Save it in the folder, and name the file."));
        }
        let (owner, contents) = (self.draft.owner(), self.draft.take());
        let request_id = self.draft.request_id(&contents.text);
        self.toast.set(None);
        self.chat.creating.set_value(owner.is_empty());
        self.attempt(async move {
            let outcome = self.deliver(&owner, &contents, request_id, steer).await;
            self.chat.creating.set_value(false);
            match outcome {
                Ok(created) => {
                    self.draft.forget(&owner, &contents.text);
                    if let Some(created) = created.filter(|_| self.session_id().is_none()) {
                        self.go_with_draft(&created.session_id);
                    }
                    Ok(())
                }
                Err(failure) => {
                    self.draft.put_back(&owner, contents);
                    Err(Failure { message: format!("Not sent. {}", failure.message) })
                }
            }
        });
    }

    async fn deliver(
        &'static self,
        owner: &str,
        contents: &Contents,
        request_id: String,
        steer: bool,
    ) -> Result<Option<Created>, Failure> {
        // The label may change while the chat loads, and the one that was on the screen at the press still binds.
        let pressed = self.label().map(|label| label.tools);
        self.until_ready(owner).await?;
        let tools = pressed.into_iter().fold(self.shown_tools(), common);
        let (message, images) = (contents.text.clone(), contents.images.iter().filter_map(upload).collect());
        let (tool_names, request_id) = (Some(tools), Some(request_id));
        if !owner.is_empty() {
            self.follow_latest();
            let prompt = Prompt { message, images, tool_names, steer, request_id };
            return self.client.text("POST", &self.session_path("/prompt"), json(&prompt)).await.map(|_| None);
        }
        let new = NewSession {
            cwd: self.catalog.folder(),
            message: Some(message),
            images,
            tool_names,
            model: self.catalog.chosen_model.get_untracked(),
            reasoning: Some(self.catalog.chosen_reasoning.get_untracked()).filter(|level| *level != Reasoning::Auto),
            request_id,
        };
        self.client.send("POST", "agent/new", &new).await.map(Some)
    }

    pub(super) async fn until_ready(&self, owner: &str) -> Result<(), Failure> {
        for _ in 0..READY_CHECKS {
            if self.draft.owner() != owner {
                break;
            } else if !self.cwd().is_empty() {
                return Ok(());
            } else if self.chat.gone.get_untracked() {
                return Err(Failure { message: "There is no such session. Start a new chat.".to_owned() });
            } else if self.connection.offline.get_untracked() {
                break;
            }
            time::sleep(READY_PAUSE_MS).await;
        }
        Err(Failure { message: "This chat has not loaded. Check that Ambit's server is running.".to_owned() })
    }

    /// Opens a session that has just been made, and takes along what is typed so far.
    pub(super) fn go_with_draft(&'static self, id: &str) {
        let (owner, contents) = (self.draft.owner(), self.draft.take());
        self.draft.discard(&owner);
        self.go(Route::session(id));
        self.draft.put_back(id, contents);
    }
}

fn upload(image: &Attachment) -> Option<ImageUpload> {
    let (media_type, data) = image.data_url.strip_prefix("data:")?.split_once(";base64,")?;
    Some(ImageUpload { media_type: media_type.to_owned(), data: data.to_owned() })
}
