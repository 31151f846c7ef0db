//! The file tree, and the viewer that takes its place.

use ambit_shared::api::{FileView, Tree, TreeEntry};
use ambit_shared::view::{CodeText, Icon, Tone, callout, file_path};
use leptos::prelude::*;

use super::{Project, join};
use crate::browser::dom;
use crate::components::panel::{fetched, hint};
use crate::components::{button, swap, when};
use crate::state::App;

#[derive(Clone, Copy)]
struct Browser {
    project: Project,
    /// Kept here, so that they stay open when their parent is fetched again.
    open_folders: RwSignal<Vec<String>>,
    open_file: RwSignal<Option<String>>,
}

pub(super) fn files(project: Project) -> AnyView {
    let browser = Browser { project, open_folders: RwSignal::default(), open_file: RwSignal::default() };
    view! {
        <div class="project-body" hidden=move || browser.open_file.read().is_some()>{browser.level(String::new())}</div>
        {swap(move || browser.open_file.get(), String::clone, move |path| browser.viewer(path))}
    }
    .into_any()
}

impl Browser {
    fn level(self, folder: String) -> AnyView {
        let path = folder.clone();
        let draw = move |Tree { entries, more }| {
            if entries.is_empty() {
                return hint("This folder has no files to show.");
            }
            let rows = entries.into_iter().map(|entry| self.row(&folder, entry)).collect_view();
            let more =
                more.then(|| hint("This folder holds more than can be listed. Type @ in a chat to find a file."));
            view! { <ul class="panel-list">{rows}</ul>{more} }.into_any()
        };
        fetched(move || self.project.route("tree", Some(&path)), draw)
    }

    fn row(self, folder: &str, TreeEntry { name, is_folder }: TreeEntry) -> AnyView {
        let path = StoredValue::new(join(folder, &name));
        if !is_folder {
            let open = move || self.open_file.set(Some(path.get_value()));
            return view! { <li>{button("", Some(Icon::File), name, open)}</li> }.into_any();
        }
        let is_open = move || self.open_folders.read().contains(&path.read_value());
        let toggle = move |_| {
            let (mut open, path) = (self.open_folders.write(), path.get_value());
            match open.iter().position(|folder| *folder == path) {
                Some(index) => drop(open.swap_remove(index)),
                None => open.push(path),
            }
        };
        view! {
            <li>
                <button type="button" aria-expanded=move || if is_open() { "true" } else { "false" } on:click=toggle>
                    {Icon::ChevronRight.view()}
                    <span>{name}</span>
                </button>
                {when(is_open, move || self.level(path.get_value()))}
            </li>
        }
        .into_any()
    }

    fn viewer(self, path: String) -> AnyView {
        let (app, path, opener) =
            (App::get(), StoredValue::new(path), StoredValue::new_local(document().active_element()));
        let back = move || {
            dom::give_focus_back(opener.get_value(), None);
            self.open_file.set(None);
        };
        let draw = move |FileView { text, notice }| {
            let notice = notice.map(|notice| callout(Tone::Plain, Icon::Info, notice.into_any(), None));
            if text.is_empty() {
                return notice.unwrap_or_else(|| hint("This file is empty."));
            }
            let numbers: String = (1..=text.lines().count()).map(|number| number.to_string() + "\n").collect();
            view! {
                {notice}
                <div class="file-text">
                    <pre aria-hidden="true">{numbers}</pre>
                    <CodeText code=text language=path.get_value() />
                </div>
            }
            .into_any()
        };
        dom::focus("file-viewer");
        view! {
            <div class="file-head">
                {button("icon", Some(Icon::ArrowLeft), "Back to the files", back)}
                <h2>{file_path(path.get_value())}</h2>
                {button("icon", Some(Icon::Copy), "Copy path", move || app.copy(&path.read_value()))}
            </div>
            <div id="file-viewer" class="project-body file-body" tabindex="0" role="group" aria-label=path.get_value()>
                {fetched(move || self.project.route("file", Some(&path.read_value())), draw)}
            </div>
        }
        .into_any()
    }
}
