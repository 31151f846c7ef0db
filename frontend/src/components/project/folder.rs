//! Picks the folder of a new chat: a recent one, a typed path, or by walking.

use ambit_shared::api::FolderList;
use ambit_shared::view::Icon;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::join;
use crate::browser::{dom, location};
use crate::components::Dialog;
use crate::components::button;
use crate::components::panel::{fetched, hint, problem_in, text_field};
use crate::state::App;

const RECENT_FOLDERS: usize = 5;

#[derive(Clone, Copy)]
struct Picker {
    app: &'static App,
    typed: RwSignal<String>,
    /// The folder whose contents are listed.
    listed: RwSignal<String>,
    error: RwSignal<Option<String>>,
}

#[component]
pub fn FolderDialog() -> impl IntoView {
    let app = App::get();
    let start = untrack(|| app.catalog.folder());
    let picker =
        Picker { app, typed: RwSignal::new(start.clone()), listed: RwSignal::new(start), error: RwSignal::default() };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        picker.pick(&picker.typed.read_untracked());
    };
    let (recent, roots) = app.catalog.info.get_untracked().map_or_default(|info| (info.recent_folders, info.roots));
    view! {
        <Dialog title="Choose a folder" class="folder-picker">
            <form class="folder-path" on:submit=submit>
                {text_field("Path", "text", picker.typed)}
                <button class="primary">"Use this folder"</button>
            </form>
            {problem_in(picker.error)}
            <div id="folder-list" class="folder-list" tabindex="-1">
                {fetched(move || route(&picker.listed.read()), move |list| picker.contents(list))}
            </div>
            {shortcuts("Recent", recent.into_iter().take(RECENT_FOLDERS).collect(), picker, Picker::pick)}
            {shortcuts("This server allows only these", roots, picker, Picker::enter)}
        </Dialog>
    }
}

fn route(path: &str) -> String {
    ["folders?path=", &location::encode(path.trim())].concat()
}

fn shortcuts(title: &'static str, paths: Vec<String>, picker: Picker, press: fn(Picker, &str)) -> Option<AnyView> {
    let rows: Vec<_> = paths.into_iter().map(|path| row(Icon::Folder, path.clone(), path, picker, press)).collect();
    (!rows.is_empty()).then(|| view! { <h3>{title}</h3><ul class="panel-list">{rows}</ul> }.into_any())
}

fn row(icon: Icon, label: String, path: String, picker: Picker, press: fn(Picker, &str)) -> AnyView {
    view! { <li>{button("", Some(icon), label, move || press(picker, &path))}</li> }.into_any()
}

impl Picker {
    /// The server resolves the path first, so that a folder's default preset is found however it was spelt.
    fn pick(self, path: &str) {
        let (app, route) = (self.app, route(path));
        app.attempt(async move {
            match app.client.get::<FolderList>(&route).await {
                Ok(list) => {
                    app.catalog.chosen_folder.set(Some(list.path));
                    app.close_overlay();
                }
                Err(failure) => drop(self.error.try_set(Some(failure.message))),
            }
            Ok(())
        });
    }

    fn enter(self, path: &str) {
        self.typed.set(path.to_owned());
        self.listed.set(path.to_owned());
        self.error.set(None);
        dom::focus("folder-list");
    }

    fn contents(self, FolderList { path, parent, folders, more }: FolderList) -> AnyView {
        let note = match (folders.is_empty(), more) {
            (true, _) => Some(hint("There are no folders inside this one.")),
            (_, true) => Some(hint("There are more folders than can be listed. Type the path of yours.")),
            _ => None,
        };
        let up = parent.map(|parent| row(Icon::ArrowUp, "Up one folder".to_owned(), parent, self, Self::enter));
        let inside =
            folders.into_iter().map(|name| row(Icon::Folder, name.clone(), join(&path, &name), self, Self::enter));
        view! { <ul class="panel-list">{up.into_iter().chain(inside).collect_view()}</ul>{note} }.into_any()
    }
}
