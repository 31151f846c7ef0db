//! Reading one session.

use ambit_shared::api::SessionLink;
use ambit_shared::event::{Entry, ImageRef};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::record::from_json;
use super::{Answer, Key, Logged, Pending, Record, Store, StoredImage};
use crate::problem::Problem;

pub struct Loaded {
    pub record: Record,
    /// The grant's terms, as JSON.
    pub terms: String,
    pub queue: Vec<Pending>,
}

/// A reply that is still streaming, or a piece of one.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub text: String,
    pub reasoning: String,
}

/// The entries after `after`, up to and including `through`.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub after: u32,
    pub through: u32,
}

impl Store {
    pub async fn load(&self, id: &str) -> Result<Option<Loaded>, Problem> {
        let id = id.to_owned();
        let select = format!(
            "SELECT {}, progress, terms, coalesce(messages, '[]') FROM sessions
             JOIN grants ON grants.session = key LEFT JOIN queues ON queues.session = key WHERE id = ?",
            Record::COLUMNS
        );
        let loaded = |row: &Row| {
            let record = Record { progress: from_json(row, 11)?, ..Record::from_row(row)? };
            Ok(Loaded { record, terms: row.get(12)?, queue: from_json(row, 13)? })
        };
        self.database().read(move |db| db.prepare_cached(&select)?.query_row([id], loaded).optional()).await
    }

    pub async fn entries(&self, key: Key, span: Span) -> Result<Vec<Logged>, Problem> {
        if span.after >= span.through {
            return Ok(Vec::new());
        }
        let logged = |row: &Row| {
            let (seq, at) = (Key::split(row.get(0)?).1, row.get::<_, i64>(1)? as u64);
            Ok(Logged { entry: Entry { seq, at, event: from_json(row, 2)? }, replay: row.get(3)? })
        };
        let select = "SELECT id, at, event, replay FROM events WHERE id > ? AND id <= ? ORDER BY id";
        let rows = [key.row(span.after), key.row(span.through)];
        self.database().read(move |db| db.prepare_cached(select)?.query_map(rows, logged)?.collect()).await
    }

    pub async fn draft(&self, key: Key) -> Result<Draft, Problem> {
        let select = "SELECT coalesce(group_concat(text, '' ORDER BY id), ''),
                             coalesce(group_concat(reasoning, '' ORDER BY id), '') FROM drafts WHERE session = ?";
        let draft = |row: &Row| Ok(Draft { text: row.get(0)?, reasoning: row.get(1)? });
        self.database().read(move |db| db.query_row(select, [key.0], draft)).await
    }

    pub async fn image(&self, key: Key, id: &str) -> Result<Option<StoredImage>, Problem> {
        let id = id.to_owned();
        let select = "SELECT id, media_type, bytes FROM images WHERE session = ? AND id = ?";
        let image = |row: &Row| {
            Ok(StoredImage { reference: ImageRef { id: row.get(0)?, media_type: row.get(1)? }, bytes: row.get(2)? })
        };
        self.database().read(move |db| db.query_row(select, params![key.0, id], image).optional()).await
    }

    /// A session's parent, and its forks.
    pub async fn relatives(&self, id: &str) -> Result<(Option<SessionLink>, Vec<SessionLink>), Problem> {
        let id = id.to_owned();
        let link = |row: &Row| Ok(SessionLink { session_id: row.get(0)?, title: row.get(1)? });
        let read = move |db: &Connection| {
            let mut parent = db.prepare_cached(
                "SELECT id, title FROM sessions WHERE id = (SELECT parent FROM sessions WHERE id = ?)",
            )?;
            let mut forks = db.prepare_cached("SELECT id, title FROM sessions WHERE parent = ? ORDER BY key")?;
            Ok((parent.query_row([&id], link).optional()?, forks.query_map([&id], link)?.collect::<Result<_, _>>()?))
        };
        self.database().read(read).await
    }

    pub async fn answer(&self, request: &str) -> Result<Option<Answer>, Problem> {
        let request = request.to_owned();
        let select = "SELECT request, fingerprint, body FROM answers WHERE request = ?";
        let answer = |row: &Row| Ok(Answer { request: row.get(0)?, fingerprint: row.get(1)?, body: row.get(2)? });
        self.database().read(move |db| db.prepare_cached(select)?.query_row([request], answer).optional()).await
    }
}
