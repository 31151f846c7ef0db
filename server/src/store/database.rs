//! The connections: one thread that writes, committing whatever has queued up as one transaction, and a few readers.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use anyhow::ensure;
use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use tokio::sync::{Semaphore, oneshot};

use crate::problem::{Problem, ProblemKind};

/// The database's `user_version` is the number of these that it has had. A released one is never edited.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];
const READERS: usize = 4;
const WRITES_PER_TRANSACTION: usize = 256;

pub struct Database {
    path: PathBuf,
    writes: Option<mpsc::Sender<Box<dyn Write>>>,
    writer: Option<std::thread::JoinHandle<()>>,
    idle_readers: Arc<Mutex<Vec<Connection>>>,
    reader_permits: Semaphore,
    wal: Arc<File>,
}

impl Database {
    /// Also gives the highest session key in use.
    pub fn open(path: &Path) -> anyhow::Result<(Self, i64)> {
        super::private_file(path)?;
        let connection = Connection::open(path)?;
        let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let known = MIGRATIONS.len();
        ensure!(
            version as usize <= known,
            "a newer Ambit wrote it (format {version}; this one knows up to {known}). Upgrade Ambit; nothing was changed"
        );
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
             PRAGMA journal_size_limit = 16777216;",
        )?;
        connection.set_prepared_statement_cache_capacity(32);
        if let missing @ [_, ..] = &MIGRATIONS[version as usize..] {
            connection.execute_batch(&format!("BEGIN; {} PRAGMA user_version = {known}; COMMIT;", missing.concat()))?;
        }
        let highest = "SELECT max((SELECT coalesce(max(key), 0) FROM sessions), coalesce(max(key), 0)) FROM loose";
        let last_key = connection.query_row(highest, [], |row| row.get(0))?;
        // SQLite takes no locks on this file, so a descriptor of our own cannot release any.
        let wal = Arc::new(File::options().append(true).open(path.with_extension("db-wal"))?);

        let (writes, queue) = mpsc::channel();
        let writer = std::thread::Builder::new().name("store".into()).spawn(move || write_all(connection, &queue))?;
        let database = Self {
            path: path.to_owned(),
            writes: Some(writes),
            writer: Some(writer),
            idle_readers: Arc::default(),
            reader_permits: Semaphore::new(READERS),
            wal,
        };
        Ok((database, last_key))
    }

    /// Runs `work` in a transaction, after every write asked for before it. It may be run twice, with the first
    /// try rolled back. The future needs no runtime.
    pub fn write<T, F>(&self, work: F) -> impl Future<Output = Result<T, Problem>> + use<T, F>
    where
        T: Send + 'static,
        F: Fn(&Connection) -> rusqlite::Result<T> + Send + 'static,
    {
        let (reply, outcome) = oneshot::channel();
        if let Some(writes) = &self.writes {
            // A dead writer drops `reply`, which is reported below.
            let _ = writes.send(Box::new(Job { work, value: None, reply }));
        }
        async { outcome.await.unwrap_or_else(|_| Err(Problem::internal("the database is closed"))) }
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let _permit = self.reader_permits.acquire().await.map_err(Problem::internal)?;
        let (path, idle) = (self.path.clone(), self.idle_readers.clone());
        let read = move || {
            let reused = idle.lock().pop();
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let mut connection = reused.map_or_else(|| Connection::open_with_flags(path, flags), Ok)?;
            let value = connection.transaction().and_then(|one_view| work(&one_view));
            let mut idle = idle.lock();
            if idle.len() < READERS {
                idle.push(connection);
            }
            value
        };
        tokio::task::spawn_blocking(read).await?.map_err(|error| problem(&error))
    }

    /// In WAL mode, `synchronous = FULL` differs from `NORMAL` only by syncing the WAL after each commit. Doing
    /// that here lets the next commit, and a request to the model, go ahead while the disk catches up.
    pub async fn sync(&self) -> Result<(), Problem> {
        let wal = self.wal.clone();
        tokio::task::spawn_blocking(move || wal.sync_data()).await?.map_err(Problem::internal)
    }
}

impl Drop for Database {
    /// The writer closes last, and so folds the WAL into the database.
    fn drop(&mut self) {
        self.idle_readers.lock().clear();
        self.writes = None;
        if let Some(writer) = self.writer.take() {
            let _ = writer.join();
        }
    }
}

trait Write: Send {
    fn run(&mut self, connection: &Connection) -> rusqlite::Result<()>;
    fn finish(self: Box<Self>, committed: Result<(), Problem>);
}

struct Job<T, F> {
    work: F,
    value: Option<T>,
    reply: oneshot::Sender<Result<T, Problem>>,
}

impl<T: Send, F: Fn(&Connection) -> rusqlite::Result<T> + Send> Write for Job<T, F> {
    fn run(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        self.value = Some((self.work)(connection)?);
        Ok(())
    }

    fn finish(self: Box<Self>, committed: Result<(), Problem>) {
        let Self { work, value, reply } = *self;
        // Whoever waits may want back what `work` shares with it.
        drop(work);
        let _ = reply.send(committed.map(|()| value.expect("a committed job has run")));
    }
}

fn write_all(mut connection: Connection, queue: &mpsc::Receiver<Box<dyn Write>>) {
    while let Ok(first) = queue.recv() {
        let mut batch: Vec<_> = std::iter::once(first).chain(queue.try_iter()).take(WRITES_PER_TRANSACTION).collect();
        let together = batch.len() > 1 && transact(&mut connection, &mut batch).is_ok();
        // One write that fails must not fail those that happened to queue beside it.
        for mut job in batch {
            let outcome = if together { Ok(()) } else { transact(&mut connection, std::slice::from_mut(&mut job)) };
            job.finish(outcome.map_err(|error| problem(&error)));
        }
    }
}

fn transact(connection: &mut Connection, jobs: &mut [Box<dyn Write>]) -> rusqlite::Result<()> {
    let transaction = connection.transaction()?;
    jobs.iter_mut().try_for_each(|job| job.run(&transaction))?;
    transaction.commit()
}

fn problem(error: &rusqlite::Error) -> Problem {
    tracing::error!(%error, "the database failed");
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Problem::new(
            ProblemKind::DiskFull,
            format!(
                "That was not saved: the disk with Ambit's data is full or failing ({error}). Free some space and try again."
            ),
        ),
        _ => Problem::internal(format_args!("its database failed ({error})")),
    }
}
