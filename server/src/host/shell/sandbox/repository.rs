//! What a folder inside a repository needs from around it. It is found by reading files, and git is never run.

use std::fs;
use std::path::{Path, PathBuf};

/// A member of a workspace cannot be built without the folder that holds one of these.
const MANIFESTS: [&str; 4] = ["Cargo.toml", "package.json", "pyproject.toml", "go.work"];

pub struct Repository {
    /// The top of the working tree.
    pub top: PathBuf,
    /// Folders outside the session's own, to be shown read-only.
    pub needed: Vec<PathBuf>,
}

impl Repository {
    /// A repository of dotfiles in the home folder does not count as one around every project.
    pub fn around(root: &Path, home: &Path) -> Option<Self> {
        let mut above = root.ancestors().take_while(|folder| !home.starts_with(folder));
        let top = above.find(|folder| folder.join(".git/HEAD").is_file() || folder.join(".git").is_file())?;
        let has_manifest = |folder: &&Path| MANIFESTS.iter().any(|name| folder.join(name).is_file());
        let workspace =
            root.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).filter(has_manifest).last();
        let git = top.join(".git");
        let mut needed: Vec<_> = workspace.map(Path::to_owned).into_iter().chain(linked_store(&git)).collect();
        if workspace != Some(top) && !git.is_symlink() {
            needed.push(git);
        }
        needed.retain(|path| !path.starts_with(root));
        Some(Self { top: top.to_owned(), needed })
    }
}

/// Where a worktree's or a submodule's `.git` file points. The file is the project's own word, so it is believed
/// only if the other end agrees.
fn linked_store(git: &Path) -> Option<PathBuf> {
    let follow = |file: &Path, prefix: &str| {
        let text = fs::read_to_string(Some(file).filter(|file| file.is_file())?).ok()?;
        file.parent()?.join(text.strip_prefix(prefix)?.trim()).canonicalize().ok()
    };
    let store = follow(git, "gitdir:")?;
    let is_submodule = git.ancestors().skip(2).any(|outer| store.starts_with(outer.join(".git/modules")));
    if is_submodule {
        return Some(store);
    }
    let common = store.parent().filter(|parent| parent.ends_with("worktrees"))?.parent()?;
    let is_worktree = follow(&store.join("gitdir"), "")? == git && !store.starts_with(git.parent()?);
    (is_worktree && common.join("HEAD").is_file()).then(|| common.to_owned())
}
