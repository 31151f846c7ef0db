//! Sessions on disk: an append-only log of events for each, in SQLite. Only this module names SQLite.

mod bulk;
mod commit;
mod database;
mod journal;
mod list;
mod read;
mod record;
mod search;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use anyhow::{Context, bail};

pub use commit::{Answer, Commit, Creation};
use database::Database;
pub use journal::KeptChange;
pub use list::{ListQuery, Listed};
pub use read::{Draft, Loaded, Span};
pub use record::{Key, Logged, Pending, Progress, Record, StoredImage};

#[derive(Clone)]
pub struct Store(Arc<Inner>);

struct Inner {
    database: Database,
    last_key: AtomicI64,
    last_key_at_open: i64,
    /// Held until the process ends, however it ends.
    _lock: File,
}

impl Store {
    /// Opens the data folder for this process alone, making it and migrating its database as needed.
    pub fn open(data_dir: &Path) -> anyhow::Result<Self> {
        let lock = lock(data_dir)?;
        let path = data_dir.join("ambit.db");
        let (database, last_key) = Database::open(&path).with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Self(Arc::new(Inner {
            database,
            last_key: AtomicI64::new(last_key),
            last_key_at_open: last_key,
            _lock: lock,
        })))
    }

    /// The key for a session that is about to be made.
    pub fn next_key(&self) -> Key {
        Key(self.0.last_key.fetch_add(1, Ordering::Relaxed) + 1)
    }

    /// A commit outlives a crash of the process at once, and a power cut once this has returned.
    pub async fn sync(&self) -> Result<(), crate::problem::Problem> {
        self.database().sync().await
    }

    fn database(&self) -> &Database {
        &self.0.database
    }
}

fn lock(data_dir: &Path) -> anyhow::Result<File> {
    let shown = data_dir.display();
    let mut folder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(data_dir).with_context(|| format!("cannot make the data folder {shown}"))?;
    let file =
        private_file(&data_dir.join("lock")).with_context(|| format!("cannot write in the data folder {shown}"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!("another Ambit is already using the data folder {shown}. Stop it, or choose another with --data-dir")
        }
        Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock the data folder {shown}")),
    }
}

/// Opens a file to read and write, making it for its owner alone if it is missing.
pub fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}
