//! Changing a session. All of one [`Commit`] is stored, or none of it.

use std::sync::Arc;

use ambit_shared::event::Event;
use rusqlite::{Connection, params};

use super::record::to_json;
use super::{Draft, Key, Logged, Pending, Record, Store, StoredImage, bulk, search};
use crate::problem::Problem;

/// To make a session: start from a [`Record`] with [`Store::next_key`], pass each event through
/// [`Record::append`] into `entries` (a `Granted` among them), and set `creation`.
#[derive(Debug, Default)]
pub struct Commit {
    pub record: Record,
    pub creation: Option<Creation>,
    pub entries: Vec<Logged>,
    pub images: Vec<StoredImage>,
    /// Replaces the queue.
    pub queue: Option<Arc<Vec<Pending>>>,
    /// The title is new, and so has to be indexed.
    pub retitled: bool,
    pub answer: Option<Answer>,
}

#[derive(Debug)]
pub struct Creation {
    /// The grant's terms, as JSON.
    pub terms: String,
    /// For a fork: the parent, and the first entry that [`Store::stage`] was not given.
    pub forked_from: Option<(Key, u32)>,
}

/// What a request with a `requestId` was answered.
#[derive(Debug, Clone)]
pub struct Answer {
    pub request: String,
    pub fingerprint: String,
    pub body: String,
}

impl Store {
    /// Gives the commit back once it is stored. Commits that are awaited together share a transaction.
    pub async fn commit(&self, commit: Commit) -> Result<Commit, Problem> {
        let commit = Arc::new(commit);
        let shared = commit.clone();
        self.database().write(move |db| store(db, &shared)).await?;
        Ok(Arc::into_inner(commit).expect("the writer drops its work before it answers"))
    }

    /// Adds to the saved part of a streaming reply. The reply's entry clears it.
    pub async fn save_draft(&self, key: Key, more: Draft) -> Result<(), Problem> {
        let insert = "INSERT INTO drafts (session, text, reasoning) VALUES (?, ?, ?)";
        let write =
            move |db: &Connection| db.prepare_cached(insert)?.execute(params![key.0, more.text, more.reasoning]);
        self.database().write(write).await.map(drop)
    }

    pub async fn clear_draft(&self, key: Key) -> Result<(), Problem> {
        self.database().write(move |db| clear_draft(db, key)).await
    }
}

fn store(db: &Connection, commit: &Commit) -> rusqlite::Result<()> {
    let key = commit.record.key;
    store_record(db, &commit.record)?;
    if let Some(creation) = &commit.creation {
        db.prepare_cached("INSERT INTO grants VALUES (?, ?)")?.execute(params![key.0, creation.terms])?;
        if let Some((parent, before)) = creation.forked_from {
            bulk::fasten(db, key)?;
            inherit(db, key, parent, before)?;
        }
    }
    if commit.retitled {
        search::index(db, key.row(0), &commit.record.title)?;
    }
    for logged in &commit.entries {
        store_entry(db, key, logged)?;
    }
    if commit.creation.is_none() {
        for logged in &commit.entries {
            settle(db, key, &logged.entry.event)?;
        }
    }
    for StoredImage { reference, bytes } in &commit.images {
        db.prepare_cached("INSERT OR IGNORE INTO images VALUES (?, ?, ?, ?)")?.execute(params![
            key.0,
            reference.id,
            reference.media_type,
            bytes
        ])?;
    }
    if let Some(queue) = &commit.queue {
        db.prepare_cached("REPLACE INTO queues VALUES (?, ?)")?.execute(params![key.0, to_json(queue)?])?;
    }
    if let Some(Answer { request, fingerprint, body }) = &commit.answer {
        db.prepare_cached("INSERT INTO answers VALUES (?, ?, ?, ?)")?.execute(params![
            request,
            key.0,
            fingerprint,
            body
        ])?;
    }
    Ok(())
}

fn store_record(db: &Connection, record: &Record) -> rusqlite::Result<()> {
    let Record { key, id, cwd, title, parent, updated_at, pinned, unread, running, active, full, progress } = record;
    let (at, active, progress) = (*updated_at as i64, to_json(active)?, to_json(progress)?);
    db.prepare_cached(
        "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT (key) DO UPDATE SET
         title = ?4, updated_at = ?6, pinned = ?7, unread = ?8, running = ?9, active = ?10, full = ?11, progress = ?12",
    )?
    .execute(params![key.0, id, cwd, title, parent, at, pinned, unread, running, active, full, progress])
    .map(drop)
}

pub(super) fn store_entry(db: &Connection, key: Key, Logged { entry, replay }: &Logged) -> rusqlite::Result<()> {
    let row = key.row(entry.seq);
    db.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?)")?.execute(params![
        row,
        entry.at as i64,
        to_json(&entry.event)?,
        replay
    ])?;
    search::index(db, row, &search::text_of(&entry.event))
}

/// What a new event means for the other tables.
fn settle(db: &Connection, key: Key, event: &Event) -> rusqlite::Result<()> {
    match event {
        Event::Assistant(_) => clear_draft(db, key),
        Event::Undone(undone) => undone.restored.iter().try_for_each(|path| {
            db.prepare_cached("UPDATE changes SET undone = 1 WHERE session = ? AND turn = ? AND path = ?")?
                .execute(params![key.0, undone.turn, path])
                .map(drop)
        }),
        _ => Ok(()),
    }
}

fn clear_draft(db: &Connection, key: Key) -> rusqlite::Result<()> {
    db.prepare_cached("DELETE FROM drafts WHERE session = ?")?.execute([key.0]).map(drop)
}

/// A file that the parent saw after the fork's point gets a digest that nothing matches: the fork's model has
/// not seen that content, and must read it before it overwrites it.
fn inherit(db: &Connection, fork: Key, parent: Key, before: u32) -> rusqlite::Result<()> {
    db.execute("INSERT INTO images SELECT ?, id, media_type, bytes FROM images WHERE session = ?", [fork.0, parent.0])?;
    let point = params![fork.0, parent.0, before];
    db.execute(
        "INSERT INTO seen SELECT ?1, path, turn, iif(turn < ?3, digest, zeroblob(32)) FROM seen WHERE session = ?2",
        point,
    )?;
    db.execute(
        "INSERT INTO changes (session, turn, path, undone, before, after)
         SELECT ?1, turn, path, undone, before, after FROM changes WHERE session = ?2 AND turn < ?3 ORDER BY id",
        point,
    )
    .map(drop)
}
