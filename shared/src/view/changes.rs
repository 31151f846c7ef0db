//! What a turn changed, and undoing it.

use leptos::prelude::*;

use super::controls::{action_button, counted};
use super::{Action, Diff, DiffStat, Icon, file_path, fold};
use crate::event::FileChange;

pub(super) fn changes(turn: u32, files: Vec<FileChange>) -> AnyView {
    let total = |count: fn(&FileChange) -> u32| files.iter().map(count).fold(0, u32::saturating_add);
    let (added, removed) = (total(|file| file.added), total(|file| file.removed));
    view! {
        <div class="changes">
            <div class="changes-head">
                <strong>{format!("{} changed", counted(files.len(), "file"))}</strong>
                <DiffStat added removed />
                {action_button("small", Icon::Undo, "Undo turn", Action::Undo { turn, path: None })}
            </div>
            {files.into_iter().map(|file| changed_file(turn, file)).collect_view()}
            <p class="changes-foot">"Undo covers the file tools only. A shell command’s changes are not covered."</p>
        </div>
    }
    .into_any()
}

fn changed_file(turn: u32, FileChange { path, created, added, removed, diff }: FileChange) -> AnyView {
    let undo = action_button("icon", Icon::Undo, "Undo", Action::Undo { turn, path: Some(path.clone()) });
    let summary = view! {
        {Icon::File.view()}
        {file_path(path)}
        {created.then(|| view! { <span class="tag">"new"</span> })}
        <DiffStat added removed />
    };
    let body = move || view! { <Diff diff=diff.clone() /> }.into_any();
    view! { <div class="changes-file">{fold(false, summary.into_any(), body)}{undo}</div> }.into_any()
}
