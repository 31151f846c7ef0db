//! The protected paths that a folder held before a command, in a form that outlives the server.

use std::collections::HashSet;
use std::fmt::Debug;
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::survey::Finding;

/// For a command to start and to be killed, on top of its time limit.
const SLACK: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    pub root: PathBuf,
    pub root_mode: u32,
    started: SystemTime,
    over_by: SystemTime,
    /// Digests of each finding, by its place and by its path.
    known: HashSet<String>,
}

impl Baseline {
    pub fn new(root: &Path, findings: &[Finding], limit: Duration) -> io::Result<Self> {
        let digests =
            |found: &Finding| [digest(found, place(found), found.stamp), digest(found, &found.path, found.stamp)];
        let known = findings.iter().filter(|found| found.guarded).flat_map(digests).collect();
        let (root_mode, started) = (fs::metadata(root)?.mode(), SystemTime::now());
        Ok(Self { root: root.to_owned(), root_mode, started, over_by: started + limit + SLACK, known })
    }

    pub fn holds(&self, found: &Finding) -> bool {
        place(found).is_some_and(|place| self.knows(found, Some(place)))
    }

    /// For a sweep that comes late. The user may have made paths since, and a restart can renumber a disk's folders.
    pub fn clears_in_hindsight(&self, found: &Finding) -> bool {
        let Ok(metadata) = fs::symlink_metadata(&found.path) else { return true };
        let changed = || UNIX_EPOCH + Duration::from_secs(metadata.ctime().unsigned_abs());
        let born = metadata.created().unwrap_or_else(|_| changed());
        self.holds(found) || born > self.over_by || (born < self.started && self.knows(found, &found.path))
    }

    /// One that had no stamp was mounted read-only, whatever stamp it has now.
    fn knows(&self, found: &Finding, by: impl Debug) -> bool {
        [None, found.stamp].into_iter().any(|stamp| self.known.contains(&digest(found, &by, stamp)))
    }
}

/// A name in a particular folder, wherever that folder now lies. The command cannot replace what was mounted under
/// that name, so a file that the user saves meanwhile is still the same one; a look-alike in a new folder is not.
fn place(found: &Finding) -> Option<impl Debug> {
    let folder = fs::metadata(found.path.parent()?).ok()?;
    Some((folder.dev(), folder.ino(), found.path.file_name()?))
}

/// No mount holds a link in place, so where it leads is part of what it is.
fn digest(found: &Finding, by: impl Debug, stamp: Option<blake3::Hash>) -> String {
    let link = found.is_link.then(|| (fs::read_link(&found.path).ok(), &found.target));
    blake3::hash(format!("{by:?} {link:?} {stamp:?}").as_bytes()).to_hex().to_string()
}
