//! The stored presets, kept in step with localStorage and so with the other tabs.

use ambit_shared::choice::{Edit, PresetBook};
use leptos::prelude::*;

use crate::browser::storage;

#[derive(Clone, Copy)]
pub struct Presets {
    pub book: RwSignal<PresetBook>,
    /// Storage is blocked or full, so choices last only as long as the tab.
    pub unsaved: RwSignal<bool>,
}

impl Presets {
    pub(super) fn new() -> Self {
        let presets = Self { book: RwSignal::new(stored_book()), unsaved: RwSignal::new(storage::is_blocked()) };
        storage::watch(move |key| match key {
            Some(key) if PresetBook::owns(&key) => presets.book.update(|book| book.apply(stored(key))),
            None if !presets.unsaved.get_untracked() => presets.book.set(stored_book()),
            _ => {}
        });
        presets
    }

    /// The only writer of presets, called only for a user's action: a tab that wrote on load could undo a newer pick.
    pub fn save(self, edit: Edit) {
        self.unsaved.set(!storage::put(&edit.0, edit.1.as_deref()));
        self.book.update(|book| book.apply(edit));
    }
}

fn stored(key: String) -> Edit {
    let value = storage::get(&key);
    (key, value)
}

fn stored_book() -> PresetBook {
    let mut book = PresetBook::default();
    storage::keys().into_iter().filter(|key| PresetBook::owns(key)).for_each(|key| book.apply(stored(key)));
    book
}
