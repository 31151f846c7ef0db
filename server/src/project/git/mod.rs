//! What differs from git's `HEAD` inside a folder.

mod repository;

use std::collections::BTreeMap;

use ambit_shared::api::{GitChanges, GitDiff, GitFile, GitStatus};

use self::repository::{OUTPUT_BYTES, Repository};
use super::{missing, off_thread, problem};
use crate::host::{self, Folder, Kind, unshown_diff};
use crate::problem::Problem;

const CHANGED_FILES: usize = 2000;
const DIFFED_BYTES: usize = 8 << 20;

pub async fn changes(folder: &Folder) -> Result<GitChanges, Problem> {
    let Some(repository) = Repository::around(folder.root()).await? else {
        return Ok(GitChanges { is_repository: false, branch: None, files: Vec::new(), more: false });
    };
    // A submodule's state is asked of a second git, which would run under the submodule's own config.
    let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all"];
    let status = repository.run(&[&status[..], &["--", &format!("./{}", repository.prefix)]].concat()).await?;
    off_thread(folder, move |folder| {
        let text = String::from_utf8_lossy(&status);
        let files = parse_status(&text, &repository.prefix).into_iter();
        let mut files = files.filter(|(path, _)| !folder.rules().is_secret(folder.root(), path.as_ref(), false));
        let shown = files.by_ref().take(CHANGED_FILES).map(|(path, status)| GitFile { path: path.to_owned(), status });
        let shown = shown.collect();
        let more = files.next().is_some() || status.len() == OUTPUT_BYTES;
        Ok(GitChanges { is_repository: true, branch: repository.branch, files: shown, more })
    })
    .await
}

/// Folds the index's and the work tree's columns into one status against `HEAD`.
fn parse_status<'a>(status: &'a str, prefix: &str) -> BTreeMap<&'a str, GitStatus> {
    let mut files = BTreeMap::new();
    for record in status.split_inclusive('\0').filter_map(|record| record.strip_suffix('\0')) {
        // An untracked folder is only listed when it is a repository of its own.
        let path = record.get(3..).and_then(|path| path.strip_prefix(prefix)).filter(|path| !path.ends_with('/'));
        let Some(path) = path else { continue };
        let status = match record.as_bytes() {
            [b'A', b'D', ..] => continue,
            [b'?', ..] if files.contains_key(path) => GitStatus::Modified,
            [b'U', ..] | [_, b'U', ..] | [b'A', b'A', ..] => GitStatus::Modified,
            [b'?' | b'A', ..] | [_, b'A', ..] => GitStatus::Added,
            [b'D', ..] | [_, b'D', ..] => GitStatus::Deleted,
            _ => GitStatus::Modified,
        };
        files.insert(path, status);
    }
    files
}

pub async fn diff(folder: &Folder, path: String) -> Result<GitDiff, Problem> {
    let named = path.clone();
    let (real, kind) = off_thread(folder, move |folder| folder.reader().find(&named).map_err(problem)).await?;
    if real != path.trim_start_matches("./") {
        return Ok(unshown_diff(&path, false, "A link"));
    }
    let repository = Repository::around(folder.root()).await?;
    let repository = repository.ok_or_else(|| Problem::invalid("This folder is not in a git repository."))?;
    let before = committed(&repository, &real).await?;
    off_thread(folder, move |folder| {
        let after = match kind {
            Some(Kind::File) => folder.reader().open(&real).and_then(|file| file.head(DIFFED_BYTES + 1)),
            _ if before.is_some() => Ok(Vec::new()),
            Some(_) => return Err(Problem::invalid(format!("{path:?} is not a file. Choose a changed file."))),
            None => return Err(missing(&path)),
        };
        let after = after.map_err(problem)?;
        if after.len().max(before.as_ref().map_or(0, Vec::len)) > DIFFED_BYTES {
            return Ok(unshown_diff(&path, before.is_none(), &format!("A file of over {} MiB", DIFFED_BYTES >> 20)));
        }
        Ok(host::diff(&path, before.as_deref(), &after))
    })
    .await
}

/// The file in `HEAD`, with the line endings that a checkout would give it.
async fn committed(repository: &Repository, path: &str) -> Result<Option<Vec<u8>>, Problem> {
    let Some(commit) = repository.commit.as_ref().filter(|_| !path.is_empty()) else { return Ok(None) };
    let path = format!("{}{path}", repository.prefix);
    let listing = repository.run(&["ls-tree", commit, "--", &path]).await?;
    if listing.split(|&byte| byte == b' ').nth(1) != Some(b"blob") {
        return Ok(None);
    }
    repository.run(&["cat-file", "--filters", &format!("{commit}:{path}")]).await.map(Some)
}
