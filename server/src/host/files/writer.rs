//! The handle that changes files inside a folder: atomically, durably, and one writer at a time.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use ambit_shared::event::Effect;
use cap_fs_ext::{DirExt, MetadataExt};
use cap_std::fs::{Dir, Metadata};
use cap_tempfile::TempFile;
use parking_lot::{Mutex, MutexGuard};

use super::folder::{Intent, descend, explain, open_regular, spell, split};
use super::{Folder, WRITABLE_BYTES, diff};
use crate::host::{Supervisor, check_not_stopped};
use crate::policy::Failure;

/// A file's path picks its lock. They are the process's, since sessions with different folders can share a file.
static LOCKS: [Mutex<()>; 256] = [const { Mutex::new(()) }; 256];

/// All of its methods block.
#[derive(Clone)]
pub struct Writer(pub(super) Folder);

impl Writer {
    /// Makes or replaces a whole file, unless it has changed since the session read it. `content` is given the old
    /// bytes. The answer is whether the file is new.
    pub fn write(
        &self,
        path: &str,
        session: &dyn Supervisor,
        content: impl FnOnce(Option<&[u8]>) -> Vec<u8>,
    ) -> Result<bool, Failure> {
        let target = self.hold(path)?;
        if target.unseen_change(session)?.is_some() {
            return Err(Failure::refused(
                "changed since it was read",
                format!("Refused: {path} has changed since you read it. Read it again, then redo your change."),
            ));
        }
        target.commit(&content(target.bytes()), session)?;
        Ok(target.old.is_none())
    }

    /// Replaces an existing file's bytes by what `change` makes of them.
    pub fn edit(
        &self,
        path: &str,
        session: &dyn Supervisor,
        change: impl FnOnce(&[u8]) -> Result<Vec<u8>, Failure>,
    ) -> Result<(), Failure> {
        let target = self.hold(path)?;
        let before = target.bytes().ok_or_else(|| explain(path, &ErrorKind::NotFound.into()))?;
        let outdated = target.unseen_change(session)?;
        target.commit(&change(before)?, session)?;
        // An edit does not show the model what else has changed, so a whole write must still be refused.
        outdated.map_or(Ok(()), |seen| session.note_read(&target.path, seen))
    }

    /// Puts `before` back (`None` removes the file) if the file still holds `expected`. The answer is `false` for a
    /// conflict, which leaves it untouched.
    pub fn restore(&self, path: &str, expected: &[u8], before: Option<&[u8]>) -> Result<bool, Failure> {
        self.0.open()?;
        // What was a writable file and now is not, or is a link to another, has been changed by someone else.
        let Some(target) = self.hold(path).ok().filter(|target| target.path == path) else { return Ok(false) };
        if target.bytes() == before {
            return Ok(true);
        }
        if target.bytes() != Some(expected) {
            return Ok(false);
        }
        target.put(before).map(|()| true).map_err(|error| explain(path, &error))
    }

    fn hold(&self, path: &str) -> Result<Target, Failure> {
        let relative = self.0.locate(path, Intent::Write)?;
        if path.ends_with('/') {
            return Err(explain(path, &ErrorKind::IsADirectory.into()));
        }
        let key = self.0.root().join(&relative).to_string_lossy().to_lowercase();
        let lock = LOCKS[usize::from(blake3::hash(key.as_bytes()).as_bytes()[0])].lock();
        let root = self.0.open()?;
        let old = match load(&root, &relative) {
            Ok(old) => Some(old),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(explain(path, &error)),
        };
        Ok(Target { path: spell(&relative), relative, root, old, _lock: lock })
    }
}

/// A file that no other writer touches while this lives.
struct Target {
    path: String,
    relative: PathBuf,
    root: Dir,
    old: Option<(Vec<u8>, Metadata)>,
    _lock: MutexGuard<'static, ()>,
}

impl Target {
    fn bytes(&self) -> Option<&[u8]> {
        self.old.as_ref().map(|(bytes, _)| bytes.as_slice())
    }

    /// What the session last saw, if the file now holds something else.
    fn unseen_change(&self, session: &dyn Supervisor) -> Result<Option<blake3::Hash>, Failure> {
        let Some(bytes) = self.bytes() else { return Ok(None) };
        Ok(session.seen(&self.path)?.filter(|seen| *seen != blake3::hash(bytes)))
    }

    fn commit(&self, after: &[u8], session: &dyn Supervisor) -> Result<(), Failure> {
        if after.len() > WRITABLE_BYTES {
            return Err(explain(&self.path, &too_large()));
        }
        if self.bytes() == Some(after) {
            return Ok(());
        }
        check_not_stopped(session.cancel())?;
        session.keep(&self.path, self.bytes())?;
        self.put(Some(after)).map_err(|error| explain(&self.path, &error))?;
        let noted = session.note_written(&self.path, after);
        session.record(Effect::FileChanged(diff(&self.path, self.bytes(), after)));
        noted
    }

    fn put(&self, content: Option<&[u8]>) -> io::Result<()> {
        let (parent, name) = split(&self.relative);
        let dir = parent.iter().try_fold(self.root.try_clone()?, |dir, name| enter_or_make(&dir, name))?;
        match content {
            Some(content) => {
                let mut new = TempFile::new(&dir)?;
                if let Some((_, metadata)) = &self.old {
                    keep_owner(new.as_file(), metadata);
                    new.as_file().set_permissions(metadata.permissions())?;
                }
                new.write_all(content)?;
                new.as_file().sync_all()?;
                new.replace(name)?;
            }
            None => dir.remove_file(name)?,
        }
        sync(&dir);
        Ok(())
    }
}

/// Reads a file that is about to be replaced, and fails if it must not be.
fn load(root: &Dir, relative: &Path) -> io::Result<(Vec<u8>, Metadata)> {
    let (parent, name) = split(relative);
    let (file, len) = open_regular(&descend(root.try_clone()?, parent)?, name)?;
    let metadata = Metadata::from_file(&file)?;
    if len > WRITABLE_BYTES as u64 {
        return Err(too_large());
    }
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is marked read-only. Ask the user to make it writable"));
    }
    // Replacing it would part the links, and writing in place would change a file that may lie anywhere.
    if metadata.nlink() > 1 {
        return Err(io::Error::other("it has other hard links, so changing it is refused. Ask the user to change it"));
    }
    let mut bytes = Vec::with_capacity(len as usize);
    file.take(WRITABLE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > WRITABLE_BYTES { Err(too_large()) } else { Ok((bytes, metadata)) }
}

fn too_large() -> io::Error {
    io::Error::other(format!("the file tools change files of at most {} MiB", WRITABLE_BYTES >> 20))
}

fn enter_or_make(dir: &Dir, name: &OsStr) -> io::Result<Dir> {
    match dir.create_dir(name) {
        Ok(()) => sync(dir),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        Err(error) => return Err(error),
    }
    dir.open_dir_nofollow(name)
}

/// Makes a change of the folder's names durable where the file system can. The change itself has happened by now,
/// so a failure here must not report it as undone.
fn sync(dir: &Dir) {
    let _ = dir.open(".").and_then(|dir| dir.sync_all());
}

/// Only root may give a file away; anyone else's new file is their own, as with an editor.
#[cfg(unix)]
fn keep_owner(file: &cap_std::fs::File, old: &Metadata) {
    use cap_fs_ext::OsMetadataExt;
    let _ = std::os::unix::fs::fchown(file, None, Some(old.gid()));
    let _ = std::os::unix::fs::fchown(file, Some(old.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_: &cap_std::fs::File, _: &Metadata) {}
