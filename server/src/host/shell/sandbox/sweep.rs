//! A mount can guard only a path that exists. This finds the protected paths that a command made, and moves them to
//! where nothing will run them.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use ambit_shared::event::Effect;
use tokio_util::sync::CancellationToken;

use super::survey::{Finding, Survey, Surveyor};
use crate::host::Supervisor;

const NAMED_IN_RESULT: usize = 20;

/// A name in a particular folder, wherever that folder now lies. The command cannot replace what was mounted under
/// that name, so a file that the user saves meanwhile is still the same one; a look-alike in a new folder is not.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    folder: (u64, u64),
    name: OsString,
    /// No mount holds a link in place, so where it leads is part of what it is.
    link: Option<(PathBuf, Option<PathBuf>)>,
}

impl Identity {
    fn of(finding: &Finding) -> Option<Self> {
        let folder = fs::metadata(finding.path.parent()?).ok()?;
        let link =
            if finding.is_link { Some((fs::read_link(&finding.path).ok()?, finding.target.clone())) } else { None };
        Some(Self { folder: (folder.dev(), folder.ino()), name: finding.path.file_name()?.to_owned(), link })
    }
}

pub struct Sweep {
    surveyor: Surveyor,
    known: HashSet<Identity>,
    root_permissions: Permissions,
}

impl Sweep {
    pub fn new(Survey { surveyor, findings }: Survey) -> io::Result<Self> {
        let root_permissions = fs::metadata(&surveyor.root)?.permissions();
        Ok(Self { surveyor, known: findings.iter().filter_map(Identity::of).collect(), root_permissions })
    }

    /// Call it once every process of the command is gone. Returns what to tell the model and the user.
    pub fn run(self, session: &dyn Supervisor) -> Vec<String> {
        let root = self.surveyor.root.clone();
        if fs::read_dir(root.join(".")).is_err() {
            let _ = fs::set_permissions(&root, self.root_permissions);
        }
        let mut made = self.surveyor.survey(&root, None, &CancellationToken::new()).findings;
        made.retain(|found| found.guarded && found.path != root);
        made.retain(|found| !Identity::of(found).is_some_and(|identity| self.known.contains(&identity)));
        made.dedup_by(|inner, outer| inner.path.starts_with(&outer.path));
        let aside = root.join(format!("ambit-aside-{:.8}", uuid::Uuid::new_v4().to_string()));
        let shown = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_string_lossy().into_owned();
        let (mut moved, mut stuck) = (Vec::new(), Vec::new());
        for (index, Finding { path, .. }) in made.iter().enumerate() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let to = aside.join(format!("{}-{name:.50}.off", index + 1));
            match move_aside(&root, path, &aside, &to) {
                Ok(()) => {
                    session.record(Effect::MovedAside { path: shown(path), to: shown(&to) });
                    moved.push(shown(path));
                }
                Err(error) => stuck.push(format!("{} ({error})", shown(path))),
            }
        }
        let moved = listed(&moved).map(|paths| {
            format!(
                "A sandboxed command may not create a protected path, or a folder that cannot be checked for one. \
                 Moved aside to {}: {paths}. The user can move them back, or approve `access: \"host\"`.",
                shown(&aside)
            )
        });
        let stuck = listed(&stuck).map(|paths| {
            format!("WARNING: these protected paths are new and could not be moved. Tell the user: {paths}.")
        });
        stuck.into_iter().chain(moved).collect()
    }
}

fn listed(paths: &[String]) -> Option<String> {
    let named: Vec<_> = paths.iter().take(NAMED_IN_RESULT).map(|path| format!("{path:.200}")).collect();
    match paths.len() - named.len() {
        _ if paths.is_empty() => None,
        0 => Some(named.join(", ")),
        more => Some(format!("{}, and {more} more", named.join(", "))),
    }
}

fn move_aside(root: &Path, path: &Path, aside: &Path, to: &Path) -> io::Result<()> {
    let _root = Unlocked::new(root);
    let _parent = path.parent().and_then(Unlocked::new);
    // Moving a folder rewrites its `..`. It stays unlocked where it goes, so that the user can look into it.
    let _itself = Unlocked::new(path);
    if !aside.exists() {
        fs::create_dir(aside)?;
        // On a full disk the move matters, and this does not.
        let _ = fs::write(aside.join(".gitignore"), "*\n");
    }
    fs::rename(path, to)
}

/// Gives the owner back the rights to a folder that a command took away, until it is dropped.
struct Unlocked<'a>(&'a Path, Permissions);

impl<'a> Unlocked<'a> {
    fn new(folder: &'a Path) -> Option<Self> {
        let before =
            fs::symlink_metadata(folder).ok().filter(|found| found.is_dir() && found.mode() & 0o700 != 0o700)?;
        fs::set_permissions(folder, Permissions::from_mode(before.mode() | 0o700)).ok()?;
        Some(Self(folder, before.permissions()))
    }
}

impl Drop for Unlocked<'_> {
    fn drop(&mut self) {
        let _ = fs::set_permissions(self.0, self.1.clone());
    }
}
