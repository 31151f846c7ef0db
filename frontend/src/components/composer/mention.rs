//! Completing a path after `@`.

use ambit_shared::api::Completions;
use ambit_shared::view::Icon;
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use crate::browser::{location, time};
use crate::components::listbox::{Listbox, Suggestion};
use crate::state::App;

const PAUSE_MS: i32 = 60;

#[derive(Clone, Copy)]
pub struct Mention {
    app: &'static App,
    field: NodeRef<Textarea>,
    pub list: Listbox,
    /// What follows the `@` that is being completed.
    query: StoredValue<Option<String>>,
}

impl Mention {
    pub fn new(app: &'static App, field: NodeRef<Textarea>) -> Self {
        Self { app, field, list: Listbox::new("paths"), query: StoredValue::new(None) }
    }

    pub fn view(self) -> AnyView {
        self.list.view("Files", Callback::new(move |index| self.accept(index)))
    }

    pub fn suggest(self) {
        let Some((query, _)) = self.at_caret() else { return self.close() };
        self.query.set_value(Some(query.clone()));
        leptos::task::spawn_local(async move {
            let is_current = || self.query.try_get_value().flatten().as_ref() == Some(&query);
            time::sleep(PAUSE_MS).await;
            if !is_current() {
                return;
            }
            let path =
                format!("project/complete?cwd={}&q={}", location::encode(&self.app.cwd()), location::encode(&query));
            // Without suggestions the path can still be typed, so a failure needs no words.
            let paths = self.app.client.get(&path).await.map_or_default(|found: Completions| found.paths);
            if is_current() {
                self.list.set(paths.into_iter().map(suggestion).collect());
            }
        });
    }

    pub fn close(self) {
        if self.query.try_update_value(Option::take).flatten().is_some() {
            self.list.set(Vec::new());
        }
    }

    /// Whether the key was meant for the list.
    pub fn takes(self, event: &KeyboardEvent) -> bool {
        // A path that is typed out in full needs no completing, so Enter then sends.
        let completes = self.list.text(self.list.active()) != self.at_caret().map(|(query, _)| query);
        match event.key().as_str() {
            _ if !self.list.is_open() => return false,
            "Escape" => self.close(),
            "Enter" | "Tab" if completes => self.accept(self.list.active()),
            _ => return self.list.move_by_key(event),
        }
        event.prevent_default();
        true
    }

    fn accept(self, index: usize) {
        if let (Some(field), Some(path), Some((query, caret))) =
            (self.field.get_untracked(), self.list.text(index), self.at_caret())
        {
            let (start, path) = (caret - utf16_length(&query), if is_folder(&path) { path } else { path + " " });
            _ = field.set_range_text_with_start_and_end(&path, start, caret);
            _ = field.set_selection_range(start + utf16_length(&path), start + utf16_length(&path));
            self.app.draft.set_text(field.value());
        }
        self.close();
        self.suggest();
    }

    /// The word before the caret if it starts with `@`, without that; and the caret.
    fn at_caret(self) -> Option<(String, u32)> {
        let field = self.field.get_untracked()?;
        let caret = field.selection_start().ok()??;
        let before = String::from_utf16_lossy(&field.value().encode_utf16().take(caret as usize).collect::<Vec<_>>());
        Some((before.rsplit(char::is_whitespace).next()?.strip_prefix('@')?.to_owned(), caret))
    }
}

fn is_folder(path: &str) -> bool {
    path.ends_with('/')
}

fn suggestion(text: String) -> Suggestion {
    Suggestion { icon: if is_folder(&text) { Icon::Folder } else { Icon::File }, text, hint: String::new() }
}

fn utf16_length(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}
