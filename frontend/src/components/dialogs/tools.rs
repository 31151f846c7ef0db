//! A session's switches, and the row for one tool that the preset editor shares.

use ambit_shared::tool::{BASH, EDIT_FILE, HTTP_FETCH, LIST_FILES, READ_FILE, SEARCH_FILES, WRITE_FILE};
use ambit_shared::view::SandboxView;
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use crate::components::{Dialog, each, swap};
use crate::state::App;

#[component]
pub fn SwitchesDialog() -> impl IntoView {
    let app = App::get();
    let (on, set) = (
        Signal::derive(|| app.chat.switches()),
        Callback::new(|(name, on): (String, bool)| app.switch_tool(&name, on)),
    );
    let words = || match app.chat.granted().is_empty() {
        true => "This session was granted no tools. Pick a wider preset to continue in a new one.",
        false => {
            "A switch binds the very next tool call, in every tab. For a tool that is not here, pick a wider preset."
        }
    };
    let sandbox = || {
        app.catalog.tools.get().map(|list| list.sandbox).filter(|_| app.chat.granted().iter().any(|name| name == BASH))
    };
    view! {
        <Dialog title="Tool switches">
            <p class="muted">{words}</p>
            <div class="tool-rows">
                {each(|| app.chat.granted(), String::clone, move |name| tool_row(name, "switch", on, set))}
            </div>
            {swap(sandbox, |sandbox| sandbox.detail.clone(), |sandbox| view! { <div><SandboxView sandbox /></div> }.into_any())}
        </Dialog>
    }
}

/// Checked while `chosen` holds `name`.
pub fn tool_row(
    name: String,
    role: &'static str,
    chosen: Signal<Vec<String>>,
    set: Callback<(String, bool)>,
) -> AnyView {
    let (app, name) = (App::get(), StoredValue::new(name));
    let on_change = move |event| set.run((name.get_value(), event_target::<HtmlInputElement>(&event).checked()));
    view! {
        <label class="tool-row">
            <span>
                <code>{name.get_value()}</code>
                <span>{move || describe(app, &name.read_value())}</span>
            </span>
            <input type="checkbox" role=role aria-label=name.get_value() prop:checked=move || chosen.read().contains(&name.read_value()) on:change=on_change />
        </label>
    }
    .into_any()
}

/// The built-in tools' own descriptions are written for a model, and are not there offline.
fn describe(app: &App, name: &str) -> String {
    let words = match name {
        READ_FILE => "Reads a file in the folder.",
        LIST_FILES => "Lists the folder’s files.",
        SEARCH_FILES => "Searches inside the folder’s files.",
        WRITE_FILE => "Creates or replaces a file in the folder.",
        EDIT_FILE => "Changes part of a file in the folder.",
        HTTP_FETCH => "Fetches a web page. Asks once for each site.",
        BASH => "Runs shell commands.",
        _ => {
            let list = app.catalog.tools.read();
            return match list.iter().flat_map(|list| &list.tools).find(|tool| tool.name == name) {
                Some(tool) if tool.read_only_hint => ["Its plugin calls it read-only. ", &tool.description].concat(),
                Some(tool) => tool.description.clone(),
                None => "A plugin’s tool.".to_owned(),
            };
        }
    };
    words.to_owned()
}
