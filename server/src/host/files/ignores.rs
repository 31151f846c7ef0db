//! The `.gitignore` files in force in one folder.
//!
//! The `ignore` crate's own walker opens them by path, so it follows links out of the folder and hangs on a pipe.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use cap_std::fs::Dir;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::folder::{descend, open_regular, split};
use super::text::without_mark;

const IGNORE_FILE_BYTES: u64 = 1 << 20;

/// Paths here are absolute, with `/` between names.
#[derive(Clone, Default)]
pub(super) struct Ignores(Option<Arc<Level>>);

struct Level {
    patterns: Gitignore,
    /// How much of a path names the folder that the patterns are relative to.
    prefix: usize,
    outer: Ignores,
}

impl Ignores {
    /// What the folders above `start` say, from its repository's top or else from `root`. Whoever names an ignored
    /// folder wants to see inside it, so the rules that ignore it are dropped.
    pub fn above(root: &Path, start: &Path) -> Self {
        let top = start.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
        let folders: Vec<_> = start.ancestors().take_while(|folder| folder.starts_with(top)).collect();
        folders.windows(2).rev().fold(Self::default(), |outer, pair| {
            let Ok(dir) = Dir::open_ambient_dir(pair[1], cap_std::ambient_authority()) else { return outer };
            let ignores = outer.inside(&dir, &prefix_of(pair[1]), |name| dir.exists(name));
            if ignores.covers(prefix_of(pair[0]).trim_end_matches('/'), true) { Self::default() } else { ignores }
        })
    }

    /// Adds the rules of `dir`, whose path is `prefix` and which `has` a name or not.
    pub fn inside(mut self, dir: &Dir, prefix: &str, has: impl Fn(&str) -> bool) -> Self {
        if has(".git") {
            self = Self::default().with_file(dir, ".git/info/exclude", prefix);
        }
        if has(".gitignore") { self.with_file(dir, ".gitignore", prefix) } else { self }
    }

    pub fn covers(&self, path: &str, is_dir: bool) -> bool {
        let levels = std::iter::successors(self.0.as_deref(), |level| level.outer.0.as_deref());
        let mut verdicts = levels.map(|level| level.patterns.matched(&path[level.prefix..], is_dir));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn with_file(self, dir: &Dir, file: &str, prefix: &str) -> Self {
        match load(dir, file) {
            Some(patterns) => Self(Some(Arc::new(Level { patterns, prefix: prefix.len(), outer: self }))),
            None => self,
        }
    }
}

/// A folder's path with one `/` at its end.
pub(super) fn prefix_of(folder: &Path) -> String {
    let path = folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("{}/", path.trim_end_matches('/'))
}

/// Like git, this passes over a file that it cannot read and a line that is no pattern.
fn load(dir: &Dir, file: &str) -> Option<Gitignore> {
    let (parent, name) = split(file.as_ref());
    let (file, _) = open_regular(&descend(dir.try_clone().ok()?, parent).ok()?, name).ok()?;
    let mut bytes = Vec::new();
    file.take(IGNORE_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    let mut builder = GitignoreBuilder::new(".");
    for line in without_mark(&String::from_utf8_lossy(&bytes)).lines() {
        let _ = builder.add_line(None, line);
    }
    builder.build().ok().filter(|patterns| !patterns.is_empty())
}
