//! Reading across sessions.

use ambit_shared::api::Hit;
use rusqlite::{Connection, Row, params};

use super::record::to_json;
use super::{Key, Record, Store, search};
use crate::problem::Problem;

pub struct ListQuery {
    /// Words to search for. Blank lists every session.
    pub words: String,
    pub pinned_only: bool,
    pub offset: u32,
    pub limit: u32,
}

pub struct Listed {
    /// Without its `progress`.
    pub record: Record,
    pub hit: Option<Hit>,
}

impl Store {
    /// Newest first.
    pub async fn list(&self, query: ListQuery) -> Result<Vec<Listed>, Problem> {
        self.database()
            .read(move |db| if query.words.trim().is_empty() { all(db, &query) } else { found(db, &query) })
            .await
    }

    /// The folders of the latest sessions, newest first.
    pub async fn recent_folders(&self) -> Result<Vec<String>, Problem> {
        self.texts(
            "SELECT cwd FROM (SELECT cwd, updated_at FROM sessions ORDER BY updated_at DESC LIMIT 500)
             GROUP BY cwd ORDER BY max(updated_at) DESC LIMIT 12",
        )
        .await
    }

    /// The ids of sessions whose run has not ended.
    pub async fn running(&self) -> Result<Vec<String>, Problem> {
        self.texts("SELECT id FROM sessions WHERE running").await
    }

    async fn texts(&self, select: &'static str) -> Result<Vec<String>, Problem> {
        self.database().read(move |db| db.prepare_cached(select)?.query_map([], |row| row.get(0))?.collect()).await
    }
}

/// The end of a `SELECT` from `sessions`, whose first two parameters are the limit and the offset.
fn page(query: &ListQuery) -> String {
    let filter = if query.pinned_only { "WHERE pinned" } else { "" };
    format!("{filter} ORDER BY updated_at DESC, key DESC LIMIT ?1 OFFSET ?2")
}

fn all(db: &Connection, query: &ListQuery) -> rusqlite::Result<Vec<Listed>> {
    db.prepare_cached(&format!("SELECT {} FROM sessions {}", Record::COLUMNS, page(query)))?
        .query_map([query.limit, query.offset], |row| Ok(Listed { record: Record::from_row(row)?, hit: None }))?
        .collect()
}

fn found(db: &Connection, query: &ListQuery) -> rusqlite::Result<Vec<Listed>> {
    let matches = to_json(&search::newest_matches(db, &query.words)?)?;
    let select = format!(
        "SELECT {}, hit FROM (SELECT value AS hit FROM json_each(?3)) CROSS JOIN sessions ON key = hit >> 32 {}",
        Record::COLUMNS,
        page(query)
    );
    let listed = |row: &Row| {
        let hit: i64 = row.get(11)?;
        let in_title = Key::split(hit).1 == 0;
        let hit = if in_title { None } else { Some(search::hit(db, hit, &query.words)?) };
        Ok(Listed { record: Record::from_row(row)?, hit })
    };
    db.prepare_cached(&select)?.query_map(params![query.limit, query.offset, matches], listed)?.collect()
}
