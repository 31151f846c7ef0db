//! The files that differ from git's last commit, each opening to its diff.

use ambit_shared::api::{GitChanges, GitDiff, GitFile, GitStatus};
use ambit_shared::view::{Diff, Icon, Tone, counted, file_path, fold, tag};
use leptos::prelude::*;

use super::Project;
use crate::components::panel::{fetched, hint};

pub(super) fn changes(project: Project) -> AnyView {
    let draw = move |GitChanges { is_repository, branch, files, more }| {
        if !is_repository {
            return hint("This folder is not in a git repository. Each turn still lists its own changes in the chat.");
        }
        let count = if files.is_empty() { "No changes".to_owned() } else { counted(files.len(), "changed file") };
        view! {
            <p class="git-head">
                {branch.map(|branch| view! { {Icon::Branch.view()}<strong>{branch}</strong> })}
                <span class="muted">{count}" since the last commit"</span>
            </p>
            {files.into_iter().map(|file| changed(project, file)).collect_view()}
            {more.then(|| hint("More files have changed than can be listed. “git status” shows them all."))}
        }
        .into_any()
    };
    view! { <div class="project-body git">{fetched(move || project.route("changes", None), draw)}</div> }.into_any()
}

fn changed(project: Project, GitFile { path, status }: GitFile) -> AnyView {
    let status = match status {
        GitStatus::Added => tag(Tone::Success, "added"),
        GitStatus::Modified => tag(Tone::Warning, "modified"),
        GitStatus::Deleted => tag(Tone::Danger, "deleted"),
    };
    let summary = view! { {file_path(path.clone())}{status} }.into_any();
    fold(false, summary, move || {
        let path = path.clone();
        fetched(
            move || project.route("diff", Some(&path)),
            |GitDiff { diff, .. }| match diff.is_empty() {
                true => hint("No line differs."),
                false => view! { <Diff diff /> }.into_any(),
            },
        )
    })
}
