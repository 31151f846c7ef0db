//! Suggestions that are chosen with the arrow keys while the focus stays in a field.

use ambit_shared::view::Icon;
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::prelude::*;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::each;
use crate::browser::dom;

#[derive(Clone)]
pub struct Suggestion {
    pub icon: Icon,
    pub text: String,
    pub hint: String,
}

#[derive(Clone, Copy)]
pub struct Listbox {
    pub id: &'static str,
    items: RwSignal<Vec<Suggestion>>,
    active: RwSignal<usize>,
}

impl Listbox {
    pub fn new(id: &'static str) -> Self {
        Self { id, items: RwSignal::default(), active: RwSignal::default() }
    }

    pub fn set(self, items: Vec<Suggestion>) {
        self.items.set(items);
        self.active.set(0);
    }

    pub fn is_open(self) -> bool {
        !self.items.read().is_empty()
    }

    pub fn active(self) -> usize {
        self.active.get_untracked()
    }

    pub fn text(self, index: usize) -> Option<String> {
        self.items.read_untracked().get(index).map(|item| item.text.clone())
    }

    /// For the field's `aria-activedescendant`.
    pub fn active_id(self) -> Option<String> {
        self.is_open().then(|| self.option_id(self.active.get()))
    }

    /// Whether the key was an arrow, and so is dealt with.
    pub fn move_by_key(self, event: &KeyboardEvent) -> bool {
        let count = self.items.read_untracked().len();
        let step = match event.key().as_str() {
            "ArrowDown" if count > 0 => 1,
            "ArrowUp" if count > 0 => count - 1,
            _ => return false,
        };
        event.prevent_default();
        self.active.set((self.active() + step) % count);
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        if let Some(option) = dom::by_id(&self.option_id(self.active())) {
            option.scroll_into_view_with_scroll_into_view_options(&options);
        }
        true
    }

    pub fn view(self, label: &'static str, pick: Callback<usize>) -> AnyView {
        let option = move |(index, Suggestion { icon, text, hint })| {
            let selected = move || if self.active.get() == index { "true" } else { "false" };
            view! {
                <li role="option" id=self.option_id(index) aria-selected=selected on:click=move |_| pick.run(index)>
                    {icon.view()}
                    <span class="clip">{text}</span>
                    <span class="hint">{hint}</span>
                </li>
            }
            .into_any()
        };
        let items = move || self.items.get().into_iter().enumerate().collect();
        let keep_focus = |press: MouseEvent| press.prevent_default();
        view! {
            <ul class="listbox" id=self.id role="listbox" tabindex="0" aria-label=label hidden=move || !self.is_open() on:mousedown=keep_focus>
                {each(items, |(index, item): &(usize, Suggestion)| format!("{index} {}", item.text), option)}
            </ul>
        }
        .into_any()
    }

    fn option_id(self, index: usize) -> String {
        format!("{}-{index}", self.id)
    }
}
