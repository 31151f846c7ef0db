//! Every command, and the latest sessions, by typing.

use ambit_shared::view::Icon;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use crate::browser::dom;
use crate::components::Dialog;
use crate::components::commands::{COMMANDS, Command};
use crate::components::controls::{folder_name, title_or_untitled};
use crate::components::listbox::{Listbox, Suggestion};
use crate::components::sidebar::focus_search;
use crate::state::{App, Route};

const SESSIONS_SHOWN: usize = 8;

#[derive(Clone)]
enum Target {
    Command(&'static Command),
    Session(String),
    Search(String),
}

#[component]
pub fn Palette() -> impl IntoView {
    let app = App::get();
    let (list, targets) = (Listbox::new("commands"), StoredValue::new(Vec::new()));
    let filter = move |query: &str| {
        let (found, suggestions) = matches(app, query).into_iter().unzip();
        targets.set_value(found);
        list.set(suggestions);
    };
    filter("");
    let run = move |index: usize| {
        let Some(target) = targets.read_value().get(index).cloned() else { return };
        app.close_overlay();
        match target {
            Target::Command(command) => (command.run)(app),
            Target::Session(id) => app.go(Route::session(&id)),
            Target::Search(query) => {
                app.search(query);
                focus_search(app);
            }
        }
    };
    let on_key = move |event: KeyboardEvent| {
        if !dom::is_composing(&event) && !list.move_by_key(&event) && event.key() == "Enter" {
            event.prevent_default();
            run(list.active());
        }
    };
    view! {
        <Dialog title="Commands" class="palette">
            <input
                role="combobox"
                aria-label="Command"
                aria-expanded="true"
                aria-controls=list.id
                aria-activedescendant=move || list.active_id()
                autocomplete="off"
                placeholder="Type a command, or a session’s title"
                on:input=move |event| filter(event_target_value(&event).trim())
                on:keydown=on_key
            />
            {list.view("Matches", Callback::new(run))}
        </Dialog>
    }
}

fn matches(app: &App, query: &str) -> Vec<(Target, Suggestion)> {
    let fold = |text: &str| String::from(js_sys::JsString::from(text).to_lower_case());
    let words = fold(query);
    let fits = |text: &str| words.split_whitespace().all(|word| fold(text).contains(word));
    let mut found = Vec::new();
    let mut add = |target, icon, text, hint| found.push((target, Suggestion { icon, text, hint }));
    for command in COMMANDS.iter().filter(|command| (command.applies)(app) && fits(command.label)) {
        add(Target::Command(command), command.icon, command.label.to_owned(), command.hint());
    }
    let recent = app.sessions.recent.read_untracked();
    for row in recent.iter().flat_map(|list| &list.sessions).filter(|row| fits(&row.title)).take(SESSIONS_SHOWN) {
        add(Target::Session(row.session_id.clone()), Icon::Chat, title_or_untitled(&row.title), folder_name(&row.cwd));
    }
    if !query.is_empty() {
        add(
            Target::Search(query.to_owned()),
            Icon::Search,
            format!("Search all sessions for “{query}”"),
            String::new(),
        );
    }
    found
}
