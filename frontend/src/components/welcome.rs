//! The new chat: its folder, and what its preset will allow.

use ambit_shared::preset::ToolPreset;
use ambit_shared::tool::{self, BASH, EDIT_FILE, HTTP_FETCH, LIST_FILES, READ_FILE, SEARCH_FILES, WRITE_FILE};
use ambit_shared::view::{Icon, preset_class, tools_in_brief};
use leptos::prelude::*;

use super::controls::folder_name;
use super::swap;
use crate::state::{App, Overlay};

/// An ability, and the tools of which any one gives it.
const ABILITIES: [(Icon, &str, &[&str]); 4] = [
    (Icon::Eye, "Read files", &[READ_FILE, LIST_FILES, SEARCH_FILES]),
    (Icon::Pencil, "Edit files", &[WRITE_FILE, EDIT_FILE]),
    (Icon::Globe, "Fetch sites", &[HTTP_FETCH]),
    (Icon::Terminal, "Run commands", &[BASH]),
];

#[component]
pub fn Welcome() -> impl IntoView {
    let app = App::get();
    let ability = move |(icon, name, tools): (Icon, &'static str, &'static [&'static str])| {
        let allowed =
            move || app.label().is_some_and(|label| tools.iter().any(|name| tool::covers(&label.tools, name)));
        view! {
            <li class:allowed=allowed>
                {icon.view()}
                <strong>{name}</strong>
                <span>{move || if allowed() { "On" } else { "Off" }}</span>
            </li>
        }
    };
    let plugins = |tools| {
        view! { <li class="allowed plugins">{Icon::Plug.view()}<strong>"Use plugins"</strong><span>{tools}</span></li> }
            .into_any()
    };
    let folder = move || app.catalog.folder();
    view! {
        <div class="welcome">
            <h2>"What shall we work on?"</h2>
            <p class="muted">"The agent can never do more than the label below says."</p>
            <button class="folder-field" on:click=move |_| app.show(Overlay::Folder)>
                {Icon::Folder.view()}
                <span class="folder-names">
                    <strong class="clip">{move || folder_name(&folder())}</strong>
                    <span class="path"><bdi dir="ltr">{folder}</bdi></span>
                </span>
                <span class="folder-change">"Change folder"</span>
            </button>
            <ul class=move || ["abilities ", preset_class(app.label().and_then(|label| label.preset()))].concat()>
                {ABILITIES.into_iter().map(ability).collect_view()}
                {swap(|| plugin_tools(app), String::clone, plugins)}
            </ul>
        </div>
    }
}

/// The label's plugin tools in words, if it has any.
fn plugin_tools(app: &App) -> Option<String> {
    let label = app.label()?;
    let mut tools = if label.preset() == Some(ToolPreset::Full) { app.catalog.tool_names() } else { label.tools };
    tools.retain(|name| !tool::BUILT_IN.contains(&name.as_str()));
    (!tools.is_empty()).then(|| tools_in_brief(&tools))
}
