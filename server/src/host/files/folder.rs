//! Turns a path that a model or a page names into a place inside the folder that the rules allow.
//!
//! Links are resolved by name first, so that the rules see where a path really leads. That path is then opened one
//! name at a time without following any link, so whatever is swapped in between makes the call fail.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, FileType, OpenOptions};

use super::{Reader, Writer};
use crate::policy::{Failure, PathRules, expand_home};

const PATH_BYTES: usize = 4096;
const LINKS_PER_PATH: usize = 40;

#[derive(Clone)]
pub struct Folder {
    root: Arc<Path>,
    rules: Arc<PathRules>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Read,
    Write,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device.
    Special,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

impl Folder {
    /// `root` is absolute and holds no links.
    pub fn new(root: PathBuf, rules: Arc<PathRules>) -> Self {
        Self { root: root.into(), rules }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn rules(&self) -> &Arc<PathRules> {
        &self.rules
    }

    pub fn reader(&self) -> Reader {
        Reader(self.clone())
    }

    pub fn writer(&self) -> Writer {
        Writer(self.clone())
    }

    /// Where `path` really leads, relative to the folder. It need not exist.
    pub(super) fn locate(&self, path: &str, intent: Intent) -> Result<PathBuf, Failure> {
        if path.len() > PATH_BYTES || path.contains('\0') {
            return Err(Failure::Failed(format!("A path has at most {PATH_BYTES} bytes and no NUL character.")));
        }
        let (mut here, mut rest, mut links) = (self.root.to_path_buf(), expand_home(path), 0);
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { break };
            let mut next = parts.as_path().to_owned();
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(here.pop()),
                Component::RootDir => here = self.top().to_owned(),
                // Merely looking at another drive or a network share would reach outside.
                Component::Prefix(drive) if !self.is_on(drive.as_os_str()) => return Err(self.outside(path)),
                Component::Prefix(_) => {}
                Component::Normal(name) if cfg!(windows) && is_windows_alias(name) => return Err(self.outside(path)),
                Component::Normal(name) => {
                    here.push(name);
                    if let Ok(target) = here.read_link() {
                        links += 1;
                        if links > LINKS_PER_PATH {
                            return Err(Failure::Failed(format!("{path} is a loop of links.")));
                        }
                        // A link called `.env` is secret, whatever its target is called.
                        let below = next.components().take_while(|part| matches!(part, Component::Normal(_)));
                        self.check(path, &here.components().chain(below).collect::<PathBuf>(), intent)?;
                        here.pop();
                        next = target.join(next);
                    }
                }
            }
            rest = next;
        }
        let relative = here.strip_prefix(&self.root).map_err(|_| self.outside(path))?;
        self.check(path, &here, intent)?;
        Ok(relative.to_owned())
    }

    fn check(&self, path: &str, absolute: &Path, intent: Intent) -> Result<(), Failure> {
        let Ok(relative) = absolute.strip_prefix(&self.root) else { return Ok(()) };
        let is_dir = absolute.is_dir();
        if self.rules.is_secret(&self.root, relative, is_dir) {
            let advice = "It cannot be read, searched or written. Ask the user for what you need from it.";
            return Err(Failure::refused("secret file", format!("Refused: {path} is secret. {advice}")));
        }
        if intent == Intent::Write && self.rules.is_protected(&self.root, relative, is_dir) {
            let advice = "What is written there can later run as code. Ask the user to make this change.";
            return Err(Failure::refused("protected path", format!("Refused: {path} is protected. {advice}")));
        }
        Ok(())
    }

    fn outside(&self, path: &str) -> Failure {
        let message =
            format!("Refused: {path} leads outside the folder {}. Use a path inside it.", self.root.display());
        Failure::refused("outside the folder", message)
    }

    fn top(&self) -> &Path {
        self.root.ancestors().last().unwrap_or(&self.root)
    }

    fn is_on(&self, drive: &OsStr) -> bool {
        let plain = |text: &OsStr| text.to_string_lossy().trim_matches(['\\', '?']).to_lowercase();
        plain(drive) == plain(self.top().as_os_str())
    }

    /// Opened anew for each call and from the top of the disk, so a folder that has become a link is noticed.
    pub(super) fn open(&self) -> Result<Dir, Failure> {
        let below = self.root.strip_prefix(self.top()).unwrap_or(&self.root);
        let top = Dir::open_ambient_dir(self.top(), cap_std::ambient_authority());
        top.and_then(|top| descend(top, below)).map_err(|error| {
            let root = self.root.display();
            Failure::Failed(format!(
                "The folder {root} is missing or has been replaced ({error}). Restore it, or start a chat in another."
            ))
        })
    }
}

/// Windows takes `.env.`, `.env::$DATA` and `ENV~1` for `.env`.
fn is_windows_alias(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.ends_with(['.', ' '])
        || name.contains(':')
        || name.split('~').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

pub(super) fn descend(from: Dir, path: &Path) -> io::Result<Dir> {
    path.iter().try_fold(from, |dir, name| dir.open_dir_nofollow(name))
}

/// A located path's folder and last name. The session's folder itself is `.` in itself.
pub(super) fn split(relative: &Path) -> (&Path, &OsStr) {
    (relative.parent().unwrap_or(relative), relative.file_name().unwrap_or(".".as_ref()))
}

/// Opens a regular file. Anything else is refused unopened, since even opening a pipe or device has effects.
pub(super) fn open_regular(dir: &Dir, name: &OsStr) -> io::Result<(File, u64)> {
    match dir.symlink_metadata(name)?.file_type().into() {
        Kind::File => open_listed(dir, name),
        Kind::Folder => Err(ErrorKind::IsADirectory.into()),
        Kind::Link | Kind::Special => Err(not_regular()),
    }
}

/// Opens what was a regular file a moment ago, and gives its length.
pub(super) fn open_listed(dir: &Dir, name: &OsStr) -> io::Result<(File, u64)> {
    let file = dir.open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))?.into_std();
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata.len())) } else { Err(not_regular()) }
}

fn not_regular() -> io::Error {
    io::Error::other("it is not a regular file, but a pipe, socket or device")
}

/// A relative path as models, the journal and the page spell it.
pub(super) fn spell(relative: &Path) -> String {
    relative.iter().map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/")
}

pub(super) fn explain(path: &str, error: &io::Error) -> Failure {
    Failure::Failed(match error.kind() {
        ErrorKind::NotFound => format!("{path} does not exist. Check the path against the folder's files."),
        ErrorKind::IsADirectory => format!("{path} is a folder. Name a file inside it."),
        ErrorKind::NotADirectory => format!("Cannot use {path}: a part of that path is a file, not a folder."),
        _ => format!("Cannot use {path}: {error}."),
    })
}
