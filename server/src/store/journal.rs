//! What a session has seen of files, and the bytes that its writes replaced.

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{Key, Store};
use crate::problem::Problem;

/// What one turn did to one file.
pub struct KeptChange {
    /// `None` if the turn made the file.
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
    /// Something else changed the file between two of the turn's writes, and `before` lacks that change.
    pub interleaved: bool,
}

impl Store {
    pub async fn seen(&self, key: Key, path: String) -> Result<Option<[u8; 32]>, Problem> {
        let select = "SELECT digest FROM seen WHERE session = ? AND path = ?";
        let read = move |db: &Connection| {
            db.prepare_cached(select)?.query_row(params![key.0, path], |row| row.get(0)).optional()
        };
        self.database().read(read).await
    }

    pub async fn note_seen(&self, key: Key, turn: u32, path: String, digest: [u8; 32]) -> Result<(), Problem> {
        let replace = "REPLACE INTO seen VALUES (?, ?, ?, ?)";
        let write = move |db: &Connection| db.prepare_cached(replace)?.execute(params![key.0, path, turn, digest]);
        self.database().write(write).await.map(drop)
    }

    /// Keeps `before`, unless it is what the turn's last write to the file left there.
    pub async fn keep(&self, key: Key, turn: u32, path: String, before: Option<Vec<u8>>) -> Result<(), Problem> {
        let insert = "INSERT INTO changes (session, turn, path, before) SELECT ?1, ?2, ?3, ?4 WHERE NOT EXISTS (
            SELECT 1 FROM changes
            WHERE id = (SELECT max(id) FROM changes WHERE session = ?1 AND turn = ?2 AND path = ?3) AND after = ?4)";
        let write = move |db: &Connection| db.prepare_cached(insert)?.execute(params![key.0, turn, path, before]);
        if self.database().write(write).await? > 0 {
            self.sync().await?;
        }
        Ok(())
    }

    pub async fn note_written(&self, key: Key, turn: u32, path: String, after: Vec<u8>) -> Result<(), Problem> {
        let update = "UPDATE changes SET after = ?4
            WHERE id = (SELECT max(id) FROM changes WHERE session = ?1 AND turn = ?2 AND path = ?3)";
        let write = move |db: &Connection| db.prepare_cached(update)?.execute(params![key.0, turn, path, after]);
        self.database().write(write).await.map(drop)
    }

    /// The last turn with a change that has not been undone: to `path`, if that is given.
    pub async fn last_changing_turn(&self, key: Key, path: Option<String>) -> Result<Option<u32>, Problem> {
        let select = "SELECT max(turn) FROM changes
            WHERE session = ?1 AND path = coalesce(?2, path) AND NOT undone AND after IS NOT NULL";
        self.database().read(move |db| db.query_row(select, params![key.0, path], |row| row.get(0))).await
    }

    /// The files whose change in `turn` has not been undone.
    pub async fn changed_paths(&self, key: Key, turn: u32) -> Result<Vec<String>, Problem> {
        let select = "SELECT DISTINCT path FROM changes
            WHERE session = ? AND turn = ? AND NOT undone AND after IS NOT NULL ORDER BY path";
        let read = move |db: &Connection| {
            db.prepare_cached(select)?.query_map(params![key.0, turn], |row| row.get(0))?.collect()
        };
        self.database().read(read).await
    }

    /// `path` is one of [`Self::changed_paths`].
    pub async fn change(&self, key: Key, turn: u32, path: String) -> Result<KeptChange, Problem> {
        let select = "SELECT first.before, last.after, first.id <> last.id FROM (
                SELECT min(id) AS first_id, max(id) AS last_id FROM changes
                WHERE session = ? AND turn = ? AND path = ? AND after IS NOT NULL
            ) JOIN changes AS first ON first.id = first_id JOIN changes AS last ON last.id = last_id";
        let change = |row: &Row| Ok(KeptChange { before: row.get(0)?, after: row.get(1)?, interleaved: row.get(2)? });
        self.database().read(move |db| db.prepare_cached(select)?.query_row(params![key.0, turn, path], change)).await
    }
}
