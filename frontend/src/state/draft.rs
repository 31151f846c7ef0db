//! What is typed and not yet sent. Each session, and the new chat, has its own.

use std::sync::Arc;

use ambit_shared::limits::{IMAGE_BYTES, IMAGE_TYPES, IMAGES_PER_MESSAGE};
use leptos::prelude::*;
use web_sys::Blob;

use super::App;
use crate::browser::{files, storage, unique_id};
use crate::client::Failure;

const TEXT_KEY: &str = "ambit-draft:";
/// The id of a request whose fate is unknown, a line break, and its text.
const UNSENT_KEY: &str = "ambit-unsent:";

#[derive(Clone, PartialEq, Eq)]
pub struct Attachment {
    pub id: String,
    pub data_url: Arc<str>,
}

impl Attachment {
    pub(super) async fn of(image: &Blob) -> Result<Self, Failure> {
        let unreadable = || Failure { message: "It could not be read.".to_owned() };
        Ok(Self { id: unique_id(), data_url: files::data_url(image).await.ok_or_else(unreadable)?.into() })
    }
}

#[derive(Clone, Default)]
pub(super) struct Contents {
    pub text: String,
    pub images: Vec<Attachment>,
}

#[derive(Default)]
pub struct Draft {
    pub text: RwSignal<String>,
    pub images: RwSignal<Vec<Attachment>>,
    /// The session's id, or nothing for the new chat.
    owner: StoredValue<String>,
    /// Other owners' images, which are too large for storage.
    parked: StoredValue<Vec<(String, Vec<Attachment>)>>,
    /// What storage would not take.
    memory: StoredValue<Vec<(String, String)>>,
}

impl Draft {
    pub fn is_empty(&self) -> bool {
        self.text.read().trim().is_empty() && self.images.read().is_empty()
    }

    /// Emptying the composer gives up a failed send, so the same words typed later are a new message.
    pub fn set_text(&self, text: String) {
        if text.is_empty() {
            self.store(UNSENT_KEY, &self.owner(), "");
        }
        self.store(TEXT_KEY, &self.owner(), &text);
        self.text.set(text);
    }

    pub(super) fn owner(&self) -> String {
        self.owner.get_value()
    }

    pub(super) fn open(&self, session: Option<&str>) {
        let (owner, left) = (session.unwrap_or_default(), self.take().images);
        let mut parked = self.parked.write_value();
        parked.extend((!left.is_empty()).then(|| (self.owner(), left)));
        self.images.set(parked.extract_if(.., |(other, _)| other == owner).flat_map(|(_, images)| images).collect());
        self.text.set(self.load(TEXT_KEY, owner));
        self.owner.set_value(owner.to_owned());
    }

    /// Empties the composer. The stored text stays until [`forget`](Self::forget), in case the tab closes first.
    pub(super) fn take(&self) -> Contents {
        Contents { text: std::mem::take(&mut self.text.write()), images: std::mem::take(&mut self.images.write()) }
    }

    /// Puts `contents` in front of whatever `owner`'s draft holds by now.
    pub(super) fn put_back(&self, owner: &str, Contents { mut text, images }: Contents) {
        let is_open = owner == self.owner();
        let newer = if is_open { self.text.get_untracked() } else { self.load(TEXT_KEY, owner) };
        if !newer.is_empty() && newer != text {
            text = if text.is_empty() { newer } else { [text, newer].join("\n\n") };
        }
        self.store(TEXT_KEY, owner, &text);
        if is_open {
            self.text.set(text);
            self.images.update(|newer| drop(newer.splice(..0, images)));
        } else {
            self.parked.write_value().push((owner.to_owned(), images));
        }
    }

    /// `text` has reached the server, or moved to another draft.
    pub(super) fn forget(&self, owner: &str, text: &str) {
        self.store(UNSENT_KEY, owner, "");
        if self.load(TEXT_KEY, owner) == text {
            self.store(TEXT_KEY, owner, "");
            if owner == self.owner() && *self.text.read_untracked() == text {
                self.text.set(String::new());
            }
        }
    }

    /// The same text gets the same id until it is known to have arrived, also after a reload.
    pub(super) fn request_id(&self, text: &str) -> String {
        let unsent = self.load(UNSENT_KEY, &self.owner());
        let id =
            unsent.split_once('\n').filter(|(_, sent)| *sent == text).map_or_else(unique_id, |(id, _)| id.to_owned());
        self.store(UNSENT_KEY, &self.owner(), &[&id, text].join("\n"));
        id
    }

    pub(super) fn discard(&self, owner: &str) {
        self.store(TEXT_KEY, owner, "");
        self.store(UNSENT_KEY, owner, "");
    }

    fn store(&self, prefix: &str, owner: &str, value: &str) {
        let (key, mut memory) = ([prefix, owner].concat(), self.memory.write_value());
        memory.retain(|(other, _)| *other != key);
        if !storage::put(&key, Some(value).filter(|value| !value.is_empty())) {
            memory.push((key, value.to_owned()));
        }
    }

    fn load(&self, prefix: &str, owner: &str) -> String {
        let key = [prefix, owner].concat();
        let held = self.memory.read_value().iter().find(|(other, _)| *other == key).map(|(_, value)| value.clone());
        held.or_else(|| storage::get(&key)).unwrap_or_default()
    }
}

impl App {
    pub fn attach(&'static self, files: Vec<web_sys::File>) {
        self.attempt(async move {
            for file in files {
                if let Err(problem) = self.attach_one(&file).await {
                    self.fail(format!("{} was not attached. {}", file.name(), problem.message));
                }
            }
            Ok(())
        });
    }

    pub(super) async fn attach_one(&self, image: &Blob) -> Result<(), Failure> {
        let refuse = |message| Err(Failure { message });
        if !IMAGE_TYPES.contains(&image.type_().as_str()) {
            return refuse("Only PNG, JPEG, GIF and WebP images can be. Name a project file with @.".to_owned());
        }
        if image.size() > IMAGE_BYTES as f64 {
            return refuse(format!("It is larger than {} MiB. Crop it or scale it down.", IMAGE_BYTES >> 20));
        }
        let attachment = Attachment::of(image).await?;
        if self.draft.images.read_untracked().len() >= IMAGES_PER_MESSAGE {
            return refuse(format!("One message takes {IMAGES_PER_MESSAGE} images at most."));
        }
        self.draft.images.write().push(attachment);
        Ok(())
    }
}
