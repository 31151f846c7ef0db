//! What is stored of a session besides its log. The serde shapes here are part of the stored format.

use ambit_shared::api::Reasoning;
use ambit_shared::event::{Decision, Entry, Event, ImageRef, Scope, Usage, UserMessage};
use rusqlite::Row;
use rusqlite::types::Type;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const TITLE_FROM_MESSAGE_CHARS: usize = 80;

/// A session's number in this database.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Key(pub(super) i64);

impl Key {
    pub(super) fn row(self, seq: u32) -> i64 {
        self.0 << 32 | i64::from(seq)
    }

    pub(super) fn split(row: i64) -> (Self, u32) {
        (Self(row >> 32), row as u32)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Record {
    pub key: Key,
    pub id: String,
    pub cwd: String,
    pub title: String,
    pub parent: Option<String>,
    pub updated_at: u64,
    pub pinned: bool,
    pub unread: bool,
    /// A run has begun and not ended. Found set with no run in memory, it was interrupted.
    pub running: bool,
    /// The tools that are switched on, before any ceiling.
    pub active: Vec<String>,
    /// Whether those are every tool that existed when the session was made.
    pub full: bool,
    pub progress: Progress,
}

/// The part of a record that the session list does not need.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress {
    pub last_seq: u32,
    /// Empty until it is known.
    pub model: String,
    pub reasoning: Reasoning,
    pub standing: Vec<Scope>,
    pub usage: Usage,
    pub context_tokens: u64,
    /// The model needs no entry up to and including this one: a summary stands for them.
    pub compacted_through: u32,
    /// The log holds a message from the user.
    pub prompted: bool,
    pub halted: bool,
    /// The entry at which the latest run began.
    pub turn: u32,
    /// What the latest run was narrowed to.
    pub run_tools: Option<Vec<String>>,
}

impl Record {
    /// Numbers `event` as the session's next entry, and brings the record up to date with it.
    pub fn append(&mut self, at: u64, event: Event) -> Entry {
        let progress = &mut self.progress;
        progress.last_seq += 1;
        match &event {
            Event::Granted(granted) => {
                self.active.clone_from(&granted.active);
                self.updated_at = at;
                progress.standing.clear();
                progress.usage = Usage::default();
            }
            Event::User(message) => {
                self.updated_at = at;
                (progress.prompted, progress.halted) = (true, false);
                if self.title.is_empty() {
                    self.title = title_of(message);
                }
            }
            Event::Assistant(message) => {
                self.updated_at = at;
                progress.halted = message.halt.is_some();
                if let Some(usage) = message.usage {
                    progress.usage = progress.usage.plus(usage);
                    progress.context_tokens = usage.tokens();
                }
            }
            Event::Switched { tools } => self.active.clone_from(tools),
            Event::Decided(decided) if decided.decision == Decision::Session => {
                progress.standing.push(decided.approval.scope.clone());
            }
            Event::Withdrawn { scope } => progress.standing.retain(|standing| standing != scope),
            Event::Compacted { through, .. } => (progress.compacted_through, progress.context_tokens) = (*through, 0),
            _ => {}
        }
        Entry { seq: progress.last_seq, at, event }
    }

    pub(super) const COLUMNS: &str = "key, id, cwd, title, parent, updated_at, pinned, unread, running, active, full";

    /// Reads [`Self::COLUMNS`], and leaves `progress` empty.
    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            key: Key(row.get(0)?),
            id: row.get(1)?,
            cwd: row.get(2)?,
            title: row.get(3)?,
            parent: row.get(4)?,
            updated_at: row.get::<_, i64>(5)? as u64,
            pinned: row.get(6)?,
            unread: row.get(7)?,
            running: row.get(8)?,
            active: from_json(row, 9)?,
            full: row.get(10)?,
            progress: Progress::default(),
        })
    }
}

fn title_of(message: &UserMessage) -> String {
    let line = message.text.trim_start().lines().next().unwrap_or("Image").trim_end();
    match line.char_indices().nth(TITLE_FROM_MESSAGE_CHARS) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line.to_owned(),
    }
}

/// An entry, with what a provider wants back along with it. That part never leaves the server.
#[derive(Debug, Clone)]
pub struct Logged {
    pub entry: Entry,
    pub replay: Option<String>,
}

/// A message that waits for a run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pending {
    pub id: String,
    pub steer: bool,
    pub message: UserMessage,
}

#[derive(Debug, Clone)]
pub struct StoredImage {
    pub reference: ImageRef,
    pub bytes: Vec<u8>,
}

impl StoredImage {
    pub fn new(media_type: String, bytes: Vec<u8>) -> Self {
        Self { reference: ImageRef { id: blake3::hash(&bytes).to_hex()[..32].to_owned(), media_type }, bytes }
    }
}

pub(super) fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub(super) fn from_json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}
