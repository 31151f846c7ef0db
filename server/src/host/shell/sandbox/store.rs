//! The shell's part of the data folder: a cache for each project, and a note of each sweep that is still owed.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const CACHE_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);
const CACHES: &str = "caches";
const OWED: &str = "unswept";
const DISCARDED: &str = "old";

pub struct Store(PathBuf);

impl Store {
    pub fn new(data_dir: &Path) -> io::Result<Self> {
        Ok(Self(std::path::absolute(data_dir)?.join("shell")))
    }

    /// Call it before any command runs.
    pub fn prepare(&self) -> io::Result<()> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.0)?;
        self.prune();
        fs::write(self.empty_file(), "")
    }

    /// Stands in for a secret file. With /dev/null there, git would refuse to diff the tree.
    pub fn empty_file(&self) -> PathBuf {
        self.0.join("empty")
    }

    /// Makes the project's cache if need be, and marks it as in use.
    pub fn cache(&self, root: &Path) -> io::Result<PathBuf> {
        let cache = self.0.join(CACHES).join(key(root));
        fs::create_dir_all(&cache)?;
        File::open(&cache)?.set_modified(SystemTime::now())?;
        Ok(cache)
    }

    /// One is enough for a project, since commands that write take turns.
    pub fn note(&self, root: &Path) -> PathBuf {
        self.0.join(OWED).join(key(root))
    }

    pub fn notes(&self) -> Vec<PathBuf> {
        children(&self.0.join(OWED)).collect()
    }

    /// Deleting takes long, so a stale cache is first renamed out of every command's way.
    fn prune(&self) {
        let is_stale = |cache: &PathBuf| {
            let used = fs::metadata(cache).and_then(|metadata| metadata.modified());
            used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > CACHE_LIFE))
        };
        let caches = self.0.join(CACHES);
        for stale in children(&caches).filter(is_stale) {
            let _ = fs::rename(&stale, stale.with_extension(DISCARDED));
        }
        std::thread::spawn(move || {
            for discarded in children(&caches).filter(|path| path.extension() == Some(DISCARDED.as_ref())) {
                unlock(&discarded);
                let _ = fs::remove_dir_all(discarded);
            }
        });
    }
}

fn key(root: &Path) -> String {
    blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex()[..16].to_owned()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Go makes the folders of its downloads read-only.
fn unlock(top: &Path) {
    let mut paths = vec![top.to_owned()];
    while let Some(path) = paths.pop() {
        if fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.is_dir()) {
            let _ = fs::set_permissions(&path, Permissions::from_mode(0o700));
            paths.extend(children(&path));
        }
    }
}
