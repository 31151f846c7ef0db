//! Copying and deleting a log. There is one writer, so a long log goes in slices, between other sessions' writes.
//! Its key is listed as loose meanwhile: no session shows its rows, and the next start clears what a crash left.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::{Connection, OptionalExtension};

use super::commit::store_entry;
use super::{Key, Logged, Store};
use crate::problem::Problem;

const COPY_SLICE: Duration = Duration::from_millis(10);
const ENTRIES_PER_SWEEP: u32 = 500;

impl Store {
    /// Stores entries of a fork ahead of the commit that makes it.
    pub async fn stage(&self, key: Key, entries: Vec<Logged>) -> Result<(), Problem> {
        let (entries, mut stored) = (Arc::new(entries), 0);
        while stored < entries.len() {
            let entries = entries.clone();
            stored += self.database().write(move |db| stage_slice(db, key, &entries[stored..])).await?;
        }
        Ok(())
    }

    /// The session is gone at once, and [`Self::sweep`] clears its log. Its forks stay, and lose their link to it.
    pub async fn delete(&self, key: Key) -> Result<(), Problem> {
        let unlink = "UPDATE sessions SET parent = NULL WHERE parent = (SELECT id FROM sessions WHERE key = ?)";
        let delete = move |db: &Connection| {
            db.execute(unlink, [key.0])?;
            db.execute("DELETE FROM sessions WHERE key = ?", [key.0])?;
            loosen(db, key)
        };
        self.database().write(delete).await
    }

    /// Clears the log of a deleted session, or of a fork that failed. What it cannot clear is left to the next start.
    pub async fn sweep(&self, key: Key) {
        while let Ok(true) = self.database().write(move |db| sweep_slice(db, key)).await {}
    }

    /// Sweeps what earlier processes left loose.
    pub async fn sweep_leftovers(&self) -> Result<(), Problem> {
        let newest = self.0.last_key_at_open;
        let loose = move |db: &Connection| {
            db.prepare("SELECT key FROM loose WHERE key <= ?")?
                .query_map([newest], |row| row.get(0).map(Key))?
                .collect()
        };
        let keys: Vec<Key> = self.database().read(loose).await?;
        for key in keys {
            self.sweep(key).await;
        }
        Ok(())
    }
}

/// Gives how many of `entries` it has stored, which is at least one.
fn stage_slice(db: &Connection, key: Key, entries: &[Logged]) -> rusqlite::Result<usize> {
    loosen(db, key)?;
    let (started, mut stored) = (Instant::now(), 0);
    for logged in entries {
        store_entry(db, key, logged)?;
        stored += 1;
        if started.elapsed() > COPY_SLICE {
            break;
        }
    }
    Ok(stored)
}

/// Gives whether there is more to clear.
fn sweep_slice(db: &Connection, key: Key) -> rusqlite::Result<bool> {
    let (first, last) = (key.row(0), key.row(u32::MAX));
    let select = "SELECT id FROM events WHERE id BETWEEN ? AND ? ORDER BY id LIMIT 1 OFFSET ?";
    let slice_end: Option<i64> = db.query_row(select, (first, last, ENTRIES_PER_SWEEP), |row| row.get(0)).optional()?;
    let rows = [first, slice_end.unwrap_or(last)];
    db.execute("DELETE FROM search WHERE rowid BETWEEN ? AND ?", rows)?;
    db.execute("DELETE FROM events WHERE id BETWEEN ? AND ?", rows)?;
    if slice_end.is_none() {
        fasten(db, key)?;
    }
    Ok(slice_end.is_some())
}

fn loosen(db: &Connection, key: Key) -> rusqlite::Result<()> {
    db.prepare_cached("INSERT OR IGNORE INTO loose VALUES (?)")?.execute([key.0]).map(drop)
}

/// Whatever rows `key` has are now to be kept.
pub(super) fn fasten(db: &Connection, key: Key) -> rusqlite::Result<()> {
    db.prepare_cached("DELETE FROM loose WHERE key = ?")?.execute([key.0]).map(drop)
}
