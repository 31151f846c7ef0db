//! A mount can guard only a path that exists. This finds the protected paths that a command made, and moves them to
//! where nothing will run them.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ambit_shared::event::Effect;
use tokio_util::sync::CancellationToken;

use super::baseline::Baseline;
use super::store::Store;
use super::survey::{Finding, Survey, Surveyor};
use super::{home, is_canonical};
use crate::host::shell::job::Swept;
use crate::policy::PathRules;

const NAMED_IN_RESULT: usize = 20;

pub struct Sweep {
    surveyor: Surveyor,
    baseline: Baseline,
    /// Holds the baseline until the sweep is done, in case the server is killed first.
    note: PathBuf,
}

/// Does the sweeps that a killed server left undone, and gives their results by folder. No command may be running.
pub fn catch_up(data_dir: &Path, rules: &Arc<PathRules>) -> Vec<(PathBuf, Swept)> {
    let late = |note: PathBuf| {
        let baseline = fs::read(&note).ok().and_then(|bytes| serde_json::from_slice::<Baseline>(&bytes).ok());
        let Some(baseline) = baseline.filter(|baseline| is_canonical(&baseline.root)) else {
            let _ = fs::remove_file(note);
            return None;
        };
        let root = baseline.root.clone();
        let surveyor = Surveyor { root: root.clone(), rules: rules.clone(), home: home(), listings: Arc::default() };
        Some((root, Sweep { surveyor, baseline, note }.sparing(Baseline::clears_in_hindsight)))
    };
    Store::new(data_dir).iter().flat_map(Store::notes).filter_map(late).collect()
}

impl Sweep {
    /// `limit` is how long the command may run.
    pub fn new(Survey { surveyor, findings }: Survey, limit: Duration, store: &Store) -> io::Result<Self> {
        let (baseline, note) = (Baseline::new(&surveyor.root, &findings, limit)?, store.note(&surveyor.root));
        fs::create_dir_all(note.parent().unwrap_or(&note))?;
        fs::write(&note, serde_json::to_vec(&baseline)?)?;
        Ok(Self { surveyor, baseline, note })
    }

    /// Call it once every process of the command is gone.
    pub fn run(self) -> Swept {
        self.sparing(Baseline::holds)
    }

    fn sparing(self, spares: fn(&Baseline, &Finding) -> bool) -> Swept {
        let root = self.baseline.root.clone();
        if fs::read_dir(root.join(".")).is_err() {
            let _ = fs::set_permissions(&root, Permissions::from_mode(self.baseline.root_mode));
        }
        let mut made = self.surveyor.clone().survey(&root, None, &CancellationToken::new()).findings;
        made.retain(|found| found.guarded && found.path != root && !spares(&self.baseline, found));
        made.dedup_by(|inner, outer| inner.path.starts_with(&outer.path));
        let aside = root.join(format!("ambit-aside-{:.8}", uuid::Uuid::new_v4().to_string()));
        let shown = |path: &Path| path.strip_prefix(&root).unwrap_or(path).to_string_lossy().into_owned();
        let (mut effects, mut moved, mut stuck) = (Vec::new(), Vec::new(), Vec::new());
        for (index, Finding { path, .. }) in made.iter().enumerate() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let to = aside.join(format!("{}-{name:.50}.off", index + 1));
            match move_aside(&root, path, &aside, &to) {
                Ok(()) => {
                    effects.push(Effect::MovedAside { path: shown(path), to: shown(&to) });
                    moved.push(shown(path));
                }
                Err(error) => stuck.push(format!("{} ({error})", shown(path))),
            }
        }
        let moved = listed(&moved).map(|paths| {
            format!(
                "A sandboxed command may not leave a new or changed protected path, or a folder that cannot be checked for one. \
                 Moved aside to {}: {paths}. The user can move them back, or approve `access: \"host\"`.",
                shown(&aside)
            )
        });
        let stuck = listed(&stuck).map(|paths| {
            format!("WARNING: these protected paths are new and could not be moved. Tell the user: {paths}.")
        });
        Swept { effects, remarks: stuck.into_iter().chain(moved).collect() }
    }
}

impl Drop for Sweep {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.note);
    }
}

pub fn listed(paths: &[String]) -> Option<String> {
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
