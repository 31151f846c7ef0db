//! The project folder: picking one, its files, and git's changes. The server applies the secret rules and
//! the ceiling, and its refusals are shown as they come.

mod changes;
mod files;
mod folder;

use ambit_shared::view::Icon;
pub use folder::FolderDialog;
use leptos::prelude::*;

use super::button;
use super::panel::tabs;
use super::{swap, when};
use crate::browser::location::encode;
use crate::state::App;

/// The folder that the panel shows.
#[derive(Clone, Copy)]
struct Project {
    cwd: StoredValue<String>,
    /// Whatever reads it is fetched again when it counts up.
    version: RwSignal<u32>,
}

impl Project {
    /// The API path of a view of `path`. Reactive.
    fn route(self, view: &str, path: Option<&str>) -> String {
        self.version.track();
        let path = path.map_or_default(|path| ["&path=", &encode(path)].concat());
        format!("project/{view}?cwd={}{path}", encode(&self.cwd.read_value()))
    }
}

#[component]
pub fn ProjectPanel() -> impl IntoView {
    let (app, tab, version) = (App::get(), RwSignal::new(0), RwSignal::new(0));
    let refresh = move || *version.write() += 1;
    // The end of a run, and an undo, both leave an idle session with a longer log.
    Effect::new(move |seen: Option<u32>| {
        let (last, idle) = (app.transcript.last_seq.get(), !app.chat.is_busy());
        let seen = seen.unwrap_or(last);
        if idle && last != seen {
            refresh();
        }
        if idle { last } else { seen }
    });
    // While a session loads its folder is unknown, and the one before stays.
    let cwd = Memo::new(move |before: Option<&Option<String>>| {
        Some(app.cwd()).filter(|cwd| !cwd.is_empty()).or_else(|| before?.clone())
    });
    let body = move |cwd| {
        let project = Project { cwd: StoredValue::new(cwd), version };
        let files = when(move || tab.get() == 0, move || files::files(project));
        vec![files, when(move || tab.get() == 1, move || changes::changes(project))].into_any()
    };
    view! {
        <aside class="project-panel" aria-label="Project">
            <div class="project-head">
                {tabs(&["Files", "Changes"], tab)}
                {button("icon", Some(Icon::Retry), "Refresh", refresh)}
                {button("icon", Some(Icon::Close), "Close the project panel", move || app.project_panel.set(false))}
            </div>
            {swap(move || cwd.get(), String::clone, body)}
        </aside>
    }
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder.trim_end_matches('/'), name].join("/") }
}
