//! The full-text index.
//!
//! SQLite's word tokenizer takes a run of Chinese for one word, and its trigram tokenizer cannot find the
//! two-character words that are most common. So scripts without spaces are indexed a character to a token, and
//! searched as phrases.

use std::borrow::Cow;
use std::ops::Range;

use ambit_shared::api::Hit;
use ambit_shared::event::Event;
use rusqlite::{Connection, params};

use super::Key;
use super::record::from_json;

const BYTES_BEFORE_MATCH: usize = 40;
const BYTES_AFTER_MATCH: usize = 120;

pub fn text_of(event: &Event) -> Cow<'_, str> {
    match event {
        Event::User(message) => Cow::from(&message.text),
        Event::Assistant(message) => Cow::from(&message.text),
        Event::Tool(result) => Cow::from(format!("{}\n{}", result.subject, result.text)),
        Event::Compacted { summary, .. } => Cow::from(summary),
        _ => Cow::from(""),
    }
}

pub fn index(db: &Connection, row: i64, text: &str) -> rusqlite::Result<()> {
    if text.is_empty() {
        return Ok(());
    }
    // Only a title is ever indexed again.
    if Key::split(row).1 == 0 {
        db.prepare_cached("DELETE FROM search WHERE rowid = ?")?.execute([row])?;
    }
    db.prepare_cached("INSERT INTO search (rowid, text) VALUES (?, ?)")?.execute(params![row, spaced(text)]).map(drop)
}

/// For each session, the row of its last entry that holds all the words.
pub fn newest_matches(db: &Connection, words: &str) -> rusqlite::Result<Vec<i64>> {
    let mut select = db.prepare_cached("SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid")?;
    let mut newest: Vec<i64> = Vec::new();
    for row in select.query_map([expression(words)], |row| row.get(0))? {
        let row = row?;
        newest.pop_if(|last| Key::split(*last).0 == Key::split(row).0);
        newest.push(row);
    }
    Ok(newest)
}

pub fn hit(db: &Connection, row: i64, words: &str) -> rusqlite::Result<Hit> {
    let event =
        db.prepare_cached("SELECT event FROM events WHERE id = ?")?.query_row([row], |row| from_json(row, 0))?;
    let text = text_of(&event);
    let parts = words.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    let found = std::iter::once(words.trim()).chain(parts).find_map(|part| find(&text, part)).unwrap_or(0..0);
    let start = text.floor_char_boundary(found.start.saturating_sub(BYTES_BEFORE_MATCH));
    let end = text.floor_char_boundary(found.end + BYTES_AFTER_MATCH);
    let one_line = |part: Range<usize>| text[part].replace(char::is_whitespace, " ");
    Ok(Hit {
        seq: Key::split(row).1,
        before: one_line(start..found.start),
        matched: one_line(found.clone()),
        after: one_line(found.end..end),
    })
}

/// Every word is quoted, so none is FTS5 syntax. The last may be unfinished, as it is while the user types.
fn expression(words: &str) -> String {
    let words =
        words.split(|c: char| c.is_whitespace() || c == '\0').filter(|word| word.contains(char::is_alphanumeric));
    let phrases: Vec<_> = words.map(|word| format!("\"{}\"", spaced(word).replace('"', " "))).collect();
    if phrases.is_empty() { "\"\"".to_owned() } else { phrases.join(" ") + "*" }
}

fn spaced(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::from(text);
    }
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars() {
        // Thai and Lao; kana and Han; Hangul, whose words carry particles; compatibility and rare Han.
        if matches!(c as u32, 0xE00..=0xEFF | 0x3040..=0x9FFF | 0xAC00..=0xD7AF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF) {
            spaced.extend([' ', c, ' ']);
        } else {
            spaced.push(c);
        }
    }
    Cow::from(spaced)
}

/// The first place where `part` occurs, in any case.
fn find(text: &str, part: &str) -> Option<Range<usize>> {
    text.char_indices().find_map(|(start, _)| {
        let mut rest = text[start..].chars();
        let same =
            |wanted: char| rest.next().is_some_and(|c| c == wanted || c.to_lowercase().eq(wanted.to_lowercase()));
        part.chars().all(same).then(|| start..text.len() - rest.as_str().len())
    })
}
