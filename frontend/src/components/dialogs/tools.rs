//! A session's switches, and the rows of tools that the preset editor shares.

use ambit_shared::tool::{BASH, EDIT_FILE, HTTP_FETCH, LIST_FILES, READ_FILE, SEARCH_FILES, WRITE_FILE};
use ambit_shared::view::{SandboxView, by_plugin};
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use crate::components::{Dialog, each, swap};
use crate::state::App;

#[component]
pub fn SwitchesDialog() -> impl IntoView {
    let app = App::get();
    let (on, set) = (
        Signal::derive(|| app.chat.switches()),
        Callback::new(|(names, on): (Vec<String>, bool)| app.switch_tools(&names, on)),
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
            {tool_rows(|app| app.chat.granted(), "switch", on, set)}
            {swap(sandbox, |sandbox| sandbox.detail.clone(), |sandbox| view! { <div><SandboxView sandbox /></div> }.into_any())}
        </Dialog>
    }
}

/// A row for each of `tools`, checked while `chosen` holds it. A plugin's rows follow one that moves them all.
pub fn tool_rows(
    tools: fn(&App) -> Vec<String>,
    role: &'static str,
    chosen: Signal<Vec<String>>,
    set: Callback<(Vec<String>, bool)>,
) -> AnyView {
    let app = App::get();
    let row = move |title: String, names: Vec<String>| {
        let (name, names) = (title.clone(), StoredValue::new(names));
        let on_change = move |event| set.run((names.get_value(), event_target::<HtmlInputElement>(&event).checked()));
        let words = move || match names.read_value().as_slice() {
            [name] => describe(app, name),
            names => format!(
                "{} of {} are on.",
                names.iter().filter(|name| chosen.read().contains(name)).count(),
                names.len()
            ),
        };
        // A plugin with any tool on must not look switched off.
        let is_on = move || names.read_value().iter().any(|name| chosen.read().contains(name));
        view! {
            <label class="tool-row">
                <span><code>{title}</code><span>{words}</span></span>
                <input type="checkbox" role=role aria-label=name prop:checked=is_on on:change=on_change />
            </label>
        }
        .into_any()
    };
    let group = move |(plugin, names): (String, Vec<String>)| {
        let all = (!plugin.is_empty() && names.len() > 1).then(|| row(["Plugin ", &plugin].concat(), names.clone()));
        let class = if all.is_some() { "tool-rows plugin" } else { "tool-rows" };
        let rows = all.into_iter().chain(names.into_iter().map(|name| row(name.clone(), vec![name])));
        view! { <div class=class>{rows.collect_view()}</div> }.into_any()
    };
    each(move || by_plugin(&tools(app)), |(_, names)| names.join(" "), group)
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
